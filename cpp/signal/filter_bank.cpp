#include "signal/filter_bank.hpp"

namespace rotordyn::signal {
namespace {

/// Gaussians are cut at this many standard deviations: 4e-6 or 6e-13 of their peak.
template <class T>
constexpr double kReach = sizeof(T) == 4 ? 5 : 7.5;

constexpr double kShortReach = 190;  // samples; filters within it share the smallest blocks
constexpr double kShortBlock = 2200;
constexpr double kSpacing = 1.5;  // sigmas between points, at which power ripples by 2.5 %
constexpr Index kCarrier = 128;

/// Multiplies a stretch of bins by `response` and sums them modulo `length`, from index `at`.
template <class T>
void fold(const std::complex<T>* bins, std::span<const Pack<T>> response, Index at, Index length,
          ComplexPack<T>* to) {
  const Index count = std::ssize(response);
  const auto term = [&](Index k) {
    return ComplexPack<T>{bins[k].real(), bins[k].imag()} * response[k];
  };
  for (Index k = 0; k < std::max(count, length);) {
    const Index limit = k >= count ? length : k < length ? std::min(count, length) : count;
    const Index run = std::min(limit - k, length - at);
    if (k >= count) {
      for (Index i = 0; i < run; ++i) to[at + i] = ComplexPack<T>::zero();
    } else if (k < length) {
      for (Index i = 0; i < run; ++i) to[at + i] = term(k + i);
    } else {
      for (Index i = 0; i < run; ++i) to[at + i] += term(k + i);
    }
    k += run;
    at = (at + run) % length;
  }
}

/// The summed power of the `count` points around `middle`; those on a cell's edges count half.
template <class T>
[[gnu::always_inline]] inline Pack<T> cell_power(const ComplexPack<T>* points, Index length,
                                                 Index middle, Index count) {
  auto sum = points[middle].norm();
  for (Index i = 1; 2 * i <= count; ++i) {
    const auto pair = points[middle + i].norm() + points[(middle ? middle : length) - i].norm();
    sum += 2 * i == count ? pair * T(0.5) : pair;
  }
  return sum;
}

}  // namespace

template <class T>
FilterBank<T>::FilterBank(Index samples, Index columns, std::span<const double> frequencies,
                          std::span<const double> sigmas, double gain, Output output)
    : samples_(samples),
      columns_(columns),
      width_(double(samples) / double(columns)),
      output_(output) {
  std::vector<Row> rows;
  for (Index r = 0; r < std::ssize(frequencies); ++r)
    rows.push_back({r, frequencies[r], sigmas[r]});
  std::ranges::stable_sort(rows, std::greater(), &Row::sigma);

  // With many columns the rows' FFTs dominate, and more stages repay their own transforms.
  const double ratio = width_ < 4 ? 3 : 16;
  for (auto first = rows.begin(), last = first; first != rows.end(); first = last) {
    const double widest = first->sigma;
    const auto joins = [&](double sigma) {
      const bool fills_a_pack = (last - first) % kLanes<T> != 0 && sigma > widest / 64;
      return sigma > widest / ratio || fills_a_pack || kReach<T> * widest < kShortReach;
    };
    while (last != rows.end() && joins(last->sigma)) ++last;
    std::ranges::stable_sort(first, last, {}, &Row::frequency);
    add_stage({first, last}, gain);
  }
}

template <class T>
void FilterBank<T>::add_stage(std::span<const Row> rows, double gain) {
  const double reach = kReach<T> * std::ranges::max(rows, {}, &Row::sigma).sigma + 1;
  const double block = std::max(8 * reach, kShortBlock), n = double(samples_);
  const Index per_column = Index(std::ceil(width_ * 32 / block)) | 1;  // odd: one is in the middle
  const double cell = width_ / double(per_column);
  const bool whole = n + reach < 2 * block;
  const Index period = fast_length(Index(std::ceil((whole ? n + reach : block) / cell)));
  const Index valid =
      whole ? columns_ * per_column : period - Index(std::ceil(2 * (reach + 1) / cell));
  const double lead = whole ? 0.5 * cell - 0.5 : reach + 0.5 * cell;
  const Index length = whole ? samples_ : Index(double(valid) * cell + 2 * reach) + 2;

  const Index first = groups();
  Range bins{std::numeric_limits<Index>::max(), std::numeric_limits<Index>::min()};
  for (Index r = 0; r < std::ssize(rows); r += kLanes<T>) {
    add_group(rows.subspan(r, std::min(kLanes<T>, std::ssize(rows) - r)), cell, period, gain);
    const auto& group = groups_.back();
    bins = {std::min(bins.first, group.first_bin),
            std::max(bins.last, group.first_bin + std::ssize(group.response))};
  }
  stages_.push_back({per_column,
                     cell,
                     period,
                     valid,
                     lead,
                     {first, groups()},
                     Zoom<T>(length, bins, double(period) * cell, lead)});
}

template <class T>
void FilterBank<T>::add_group(std::span<const Row> rows, double cell, Index period, double gain) {
  const double samples = double(period) * cell;
  const double narrowest = std::ranges::min(rows, {}, &Row::sigma).sigma;
  const bool averaged = output_ == Output::kMagnitude && width_ > 1;
  const Index per_cell =
      averaged ? fast_length(Index(std::ceil(cell / (kSpacing * narrowest))), period) : 1;
  Group group{{}, {}, per_cell, 0, {}, {}, Fft<T>(period * per_cell)};

  double low = std::numeric_limits<double>::max(), high = -low;
  for (const auto& row : rows) {
    group.rows.push_back(row.number);
    group.frequencies.push_back(row.frequency);
    low = std::min(low, row.frequency - kReach<T> / (2 * kPi * row.sigma));
    high = std::max(high, row.frequency + kReach<T> / (2 * kPi * row.sigma));
  }
  group.first_bin = Index(std::floor(low * samples));
  group.response.resize(Index(high * samples + 1 - double(group.first_bin)));

  // Offsets are split into whole bins and a fraction, which single precision keeps exactly.
  Pack<T> centres(T(0)), fractions(T(0)), slopes(T(0)), gains(T(0));
  for (Index lane = 0; lane < std::ssize(rows); ++lane) {
    const double centre = rows[lane].frequency * samples - double(group.first_bin);
    lane_of(centres, lane) = T(centre);
    lane_of(fractions, lane) = T(centre - lane_of(centres, lane));
    lane_of(slopes, lane) = T(2 * kPi * rows[lane].sigma / samples);
    lane_of(gains, lane) = T(gain / samples);
  }
  for (Index k = 0; k < std::ssize(group.response); ++k) {
    const auto away = xsimd::abs((T(k) - centres - fractions) * slopes);
    const auto near = xsimd::min(away, Pack<T>(T(kReach<T> + 1)));
    group.response[k] =
        xsimd::select(away == near, gains * xsimd::exp(T(-0.5) * near * near), Pack<T>(T(0)));
  }

  if (output_ == Output::kDemodulated) {
    group.carrier.resize(kCarrier, ComplexPack<T>::zero());
    for (Index lane = 0; lane < std::ssize(rows); ++lane) {
      const Complex step = turn(rows[lane].frequency * width_);
      Complex phase = 1;
      for (auto& value : group.carrier) set_lane(value, lane, phase), phase *= step;
    }
  }
  groups_.push_back(std::move(group));
}

template <class T>
void FilterBank<T>::operator()(Record<T> x, Range groups, Plane<T> out) const {
  const T scale = x.scale(0, x.samples);
  for (const auto& stage : stages_) {
    const Range shared{std::max(groups.first, stage.groups.first),
                       std::min(groups.last, stage.groups.last)};
    if (shared.first < shared.last) run_stage(stage, x, scale, shared, out);
  }
}

// Spectra and points are conjugates of the true ones, so that every FFT runs forward.
template <class T>
void FilterBank<T>::run_stage(const Stage& stage, Record<T> x, T scale, Range groups,
                              Plane<T> out) const {
  const Index per_column = stage.per_column, cells = columns_ * per_column;
  Index finest = 1;
  for (Index g = groups.first; g < groups.last; ++g) finest = std::max(finest, groups_[g].per_cell);
  const auto buffer = std::make_unique_for_overwrite<ComplexPack<T>[]>(stage.period * finest);
  ComplexPack<T>* const points = buffer.get();
  std::vector<Pack<T>> powers(out.is_complex ? 0 : stage.valid / per_column + 1);
  std::vector<Pack<T>> pending(groups.last - groups.first, T(0));  // power of unfinished columns
  typename Zoom<T>::Spectrum spectrum;
  const T unscale = 1 / scale;

  for (Index first = 0; first < cells; first += stage.valid) {
    const Index count = std::min(stage.valid, cells - first);
    const double start = (double(first) + 0.5) * stage.cell - 0.5 - stage.lead;
    stage.zoom(x, scale, Index(std::floor(start)), start - std::floor(start), spectrum);

    for (Index g = groups.first; g < groups.last; ++g) {
      const Group& group = groups_[g];
      const Index per_cell = group.per_cell, length = stage.period * per_cell;
      fold<T>(&spectrum.values[group.first_bin - stage.zoom.bins().first], group.response,
              modulo(group.first_bin, length), length, points);
      group.fft(points);

      Index column = first / per_column, done = 0;
      if (out.is_complex) {
        const Index middle = modulo(per_column / 2 - first, per_column);
        column = (first + middle) / per_column;
        done = ceil_div(count - middle, per_column);
        for (Index j = 0; per_column > 1 && j < done; ++j)
          points[j] = points[middle + j * per_column];
        if (output_ == Output::kDemodulated) demodulate(group, column, std::span(points, done));
      } else if (per_column * per_cell == 1) {
        for (; done < count; ++done) powers[done] = points[done].norm();
      } else if (per_column == 1) {
        for (; done < count; ++done)
          powers[done] = cell_power(points, length, done * per_cell, per_cell);
      } else {
        auto sum = pending[g - groups.first];
        for (Index j = 0, left = per_column - first % per_column; j < count; ++j) {
          sum += cell_power(points, length, j * per_cell, per_cell);
          if (--left > 0) continue;
          powers[done++] = sum;
          sum = T(0);
          left = per_column;
        }
        pending[g - groups.first] = sum;
      }

      const Index parts = out.is_complex ? 2 : 1;
      T* rows[kLanes<T>];
      for (Index lane = 0; lane < std::ssize(group.rows); ++lane) {
        rows[lane] = out.data + (group.rows[lane] * out.columns + column) * parts;
      }
      const std::span filled(rows, group.rows.size());
      if (out.is_complex) {
        const auto conjugate = [=, packs = &points->re](Index i) {
          return packs[i] * (i % 2 ? -unscale : unscale);
        };
        store_rows<T>(conjugate, 2 * done, filled);
      } else {
        const Pack<T> gain(unscale / std::sqrt(T(per_column * per_cell)));
        store_rows<T>([=, sums = powers.data()](Index i) { return xsimd::sqrt(sums[i]) * gain; },
                      done, filled);
      }
    }
  }
}

template <class T>
void FilterBank<T>::demodulate(const Group& group, Index column,
                               std::span<ComplexPack<T>> values) const {
  for (Index first = 0; first < std::ssize(values); first += kCarrier) {
    const double time = (double(column + first) + 0.5) * width_ - 0.5;
    auto phase = ComplexPack<T>::zero();
    for (Index lane = 0; lane < std::ssize(group.rows); ++lane) {
      set_lane(phase, lane, turn(group.frequencies[lane] * time));
    }
    for (Index j = 0; j < std::min(kCarrier, std::ssize(values) - first); ++j) {
      values[first + j] = values[first + j] * (phase * group.carrier[j]);
    }
  }
}

template class FilterBank<float>;
template class FilterBank<double>;

}  // namespace rotordyn::signal
