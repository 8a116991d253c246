#include "signal/wigner_ville.hpp"

#include <optional>

#include "signal/interrupt.hpp"
#include "signal/lag_dft.hpp"

namespace rotordyn::signal {
namespace {

/// The samples under a column; the outer two may lie partly outside it.
struct Column {
  Index first, last;
  double head, tail;

  Column() = default;
  Column(Index column, Index columns, Index samples)
      : first(column * samples / columns), last(((column + 1) * samples - 1) / columns) {
    const double width = double(samples) / double(columns);
    head =
        first == last ? width : double((first + 1) * columns - column * samples) / double(columns);
    tail = double((column + 1) * samples - last * columns) / double(columns);
  }
};

/// A stretch of the record, forwards and backwards, so that consecutive lags fill a pack.
template <class T>
class LagProducts {
 public:
  LagProducts(Record<T> z, T scale, Index stride, Index first, Index last)
      : stride_(stride), first_(first), size_(last - first), values_(4 * size_) {
    for (Index n = std::max<Index>(first, 0); n < std::min(last, z.samples); ++n) {
      for (const Index part : {0, 1}) {
        const T value = z.data[2 * n + part] * scale;
        values_[part * size_ + n - first] = value;
        values_[(3 + part) * size_ - 1 - (n - first)] = part ? -value : value;
      }
    }
  }

  ComplexPack<T> sum(const Column& column, Index lag) const {
    auto total = at(column.first, lag) * T(column.head);
    if (column.first == column.last) return total;
    for (Index n = column.first + 1; n < column.last; ++n) total += at(n, lag);
    return total + at(column.last, lag) * T(column.tail);
  }

  /// One lag of the points from `point` on, in place of several lags of one column.
  ComplexPack<T> across(Index point, Index lag) const {
    const T *ahead = &values_[point - first_ + lag], *behind = ahead - 2 * lag;
    return ComplexPack<T>::load(ahead, ahead + size_) *
           ComplexPack<T>::load(behind, behind + size_).conj();
  }

 private:
  ComplexPack<T> at(Index sample, Index lag) const {
    const Index n = sample * stride_ - first_;
    const T *ahead = &values_[n + lag], *behind = &values_[3 * size_ - 1 - n + lag];
    return ComplexPack<T>::load(ahead, ahead + size_) *
           ComplexPack<T>::load(behind, behind + size_);
  }

  Index stride_, first_, size_;
  std::vector<T> values_;
};

}  // namespace

// The lag product is Hermitian, so its DFT is real and two packs of columns share one FFT.
template <class T>
void wigner_ville(Record<T> z, bool two_sided, std::span<const double> lag_window, Range columns,
                  Plane<T> out) {
  constexpr Index lanes = kLanes<T>;
  const Index stride = two_sided ? 2 : 1, samples = ceil_div(z.samples, stride);
  const Index lags = std::ssize(lag_window), times = out.rows, bins = out.columns;
  const Index from = Column(columns.first, times, samples).first * stride - lags - lanes;
  const Index to = Column(columns.last - 1, times, samples).last * stride + lags + 2 * lanes;
  const T scale = z.scale(from, to), unscale = 1 / scale;
  const T gain = T(times) / T(samples) * unscale;
  const LagProducts<T> products(z, scale, stride, from, to);
  const Index step = is_slow_length(bins) ? std::max<Index>(lags / 6, 64) : lags;
  std::optional<LagDft<T>> dft;
  const auto set = [&](Index lag, ComplexPack<T> left, ComplexPack<T> right) {
    const ComplexPack<T> real{left.re, right.re}, imaginary{-right.im, left.im};
    dft->set(lag, real + imaginary, real - imaginary);
  };

  for (Index column = columns.first; column < columns.last; column += 2 * lanes) {
    const Index count = columns.last - column;
    Column spans[2 * lanes];
    for (Index i = 0; i < 2 * lanes; ++i) {
      spans[i] = Column(column + std::min(i, count - 1), times, samples);
    }
    // Towards the ends of the record, fewer lags lie inside it.
    const Index inside =
        std::min(spans[2 * lanes - 1].last * stride, z.samples - 1 - spans[0].first * stride);
    const Index used = std::min(lags, inside + 1),
                planned = std::min(lags, ceil_div(used, step) * step);
    if (!dft || dft->lags() != planned) dft.emplace(bins, lag_window.first(planned));

    if (times == z.samples && !two_sided) {
      for (Index lag = 0; lag < used; ++lag) {
        set(lag, products.across(column, lag), products.across(column + lanes, lag));
      }
    } else {
      for (Index lag = 0; lag < used; lag += lanes) {
        count_work(spans[2 * lanes - 1].last - spans[0].first);
        Pack<T> re[2 * lanes], im[2 * lanes];
        for (Index i = 0; i < 2 * lanes; ++i) {
          const auto sum = products.sum(spans[i], lag);
          re[i] = sum.re;
          im[i] = sum.im;
        }
        for (Pack<T>* block : {re, im, re + lanes, im + lanes})
          xsimd::transpose(block, block + lanes);
        for (Index i = 0; i < std::min(lanes, used - lag); ++i) {
          set(lag + i, {re[i], im[i]}, {re[lanes + i], im[lanes + i]});
        }
      }
    }

    const ComplexPack<T>* spectrum = (*dft)(used);
    for (Index half = 0; half * lanes < std::min(count, 2 * lanes); ++half) {
      const Index filled = std::min(lanes, count - half * lanes);
      T* rows[lanes];
      for (Index i = 0; i < filled; ++i) rows[i] = out.real_row(column + half * lanes + i);
      const Pack<T>* packs = &spectrum->re + half;
      const auto write = [&](Index first, Index size) {
        store_rows<T>([=](Index k) { return packs[2 * (first + k)] * gain * unscale; }, size,
                      std::span(rows, filled));
        for (Index i = 0; i < filled; ++i) rows[i] += size;
      };
      const Index negative = two_sided ? bins / 2 : 0;
      write(bins - negative, negative);
      write(0, bins - negative);
    }
  }
}

template void wigner_ville(Record<float>, bool, std::span<const double>, Range, Plane<float>);
template void wigner_ville(Record<double>, bool, std::span<const double>, Range, Plane<double>);

}  // namespace rotordyn::signal
