#include "signal/fft.hpp"

#include <bit>

#include "signal/interrupt.hpp"

#define POCKETFFT_CACHE_SIZE 16
#define POCKETFFT_NO_MULTITHREADING
#include <pythonic/numpy/fft/pocketfft.hpp>

namespace rotordyn::signal {

namespace pocket = pocketfft::detail;

namespace {

/// Whether pocketfft would take only radix-8 steps over the power of two in `length`. Their
/// strides fall on one cache set, which doubles the time; two transforms of half the length do not.
bool is_halved(Index length) {
  const int twos = std::countr_zero(std::size_t(length));
  return twos >= 9 && twos % 3 == 0;
}

/// In passes over one element. An odd number of passes ends with a copy.
double cost(Index length) {
  if (is_halved(length)) return 2 * cost(length / 2) + 1.2 * double(length);
  constexpr std::pair<Index, double> kRadices[] = {{8, 1.4}, {4, 1},   {2, 0.8},
                                                   {3, 0.9}, {5, 1.2}, {7, 1.6}};
  Index rest = length, passes = 0;
  double total = 0;
  for (const auto& [radix, weight] : kRadices) {
    for (; rest % radix == 0; rest /= radix) ++passes, total += weight;
  }
  return double(length) * (total + 0.8 * double(passes % 2) + (rest > 1 ? double(rest) : 0));
}

}  // namespace

Index fast_length(Index n, Index factor) {
  const auto next = [](Index m) { return Index(pocket::util::good_size_cmplx(std::size_t(m))); };
  Index best = next(n);
  for (Index m = best, tried = 0; m < n + n / 4 + 2 && tried < 40; m = next(m + 1), ++tried) {
    if (cost(m * factor) < cost(best * factor)) best = m;
  }
  return best;
}

bool is_slow_length(Index length) {
  return pocket::util::largest_prime_factor(std::size_t(length)) > 50;
}

template <class T>
Fft<T>::Fft(Index length) : length_(length) {
  if (is_halved(length)) {
    const pocket::sincos_2pibyn<T> roots(length);
    length /= 2;
    for (Index i = 0; i < length; ++i) twiddles_.emplace_back(roots[i].r, -roots[i].i);
  }
  plan_ = pocket::get_plan<pocket::pocketfft_c<T>>(std::size_t(length));
}

template <class T>
void Fft<T>::operator()(ComplexPack<T>* data) const {
  using Native = pocket::cmplx<pocket::vtype_t<T>>;
  static_assert(sizeof(Native) == sizeof(ComplexPack<T>));
  const auto transform = [this](ComplexPack<T>* values) {
    static_cast<const pocket::pocketfft_c<T>*>(plan_.get())
        ->exec(reinterpret_cast<Native*>(values), T(1), true);
  };
  count_work(length_);
  const Index half = std::ssize(twiddles_);
  if (half == 0) return transform(data);

  const auto even = std::make_unique_for_overwrite<ComplexPack<T>[]>(half);
  ComplexPack<T>* const odd = data + half;
  for (Index i = 0; i < half; ++i) {
    even[i] = data[i] + odd[i];
    odd[i] = (data[i] - odd[i]) * ComplexPack<T>{twiddles_[i].real(), twiddles_[i].imag()};
  }
  transform(odd);
  transform(even.get());
  for (Index i = 0; i < half; ++i) data[2 * i] = even[i], data[2 * i + 1] = odd[i];
}

template <class T>
SpreadFft<T>::SpreadFft(Index length)
    : twiddles_(kLanes<T> * fast_length(ceil_div(length, kLanes<T> * kLanes<T>), kLanes<T>)),
      fft_(packs()) {
  const pocket::sincos_2pibyn<T> roots(this->length());
  const auto root = [&](Index i) { return std::complex<T>(roots[i].r, -roots[i].i); };
  for (Index lane = 0; lane < kLanes<T>; ++lane) {
    roots_[lane] = root(lane * packs());
    for (Index k = 0; k < packs(); ++k) set_lane(twiddles_[k], lane, root(k * lane));
  }
}

// The lanes hold the interleaved subsequences; a DFT across them joins their transforms.
template <class T>
void SpreadFft<T>::operator()(ComplexPack<T>* from, ComplexPack<T>* to) const {
  constexpr Index lanes = kLanes<T>;
  fft_(from);
  const Index blocks = packs() / lanes;
  for (Index block = 0; block < blocks; ++block) {
    Pack<T> re[lanes], im[lanes];
    for (Index i = 0; i < lanes; ++i) {
      const auto turned = from[block * lanes + i] * twiddles_[block * lanes + i];
      re[i] = turned.re;
      im[i] = turned.im;
    }
    xsimd::transpose(re, re + lanes);
    xsimd::transpose(im, im + lanes);
    for (Index part = 0; part < lanes / 2; ++part) {
      auto even = ComplexPack<T>::zero(), odd = even;
      for (Index lane = 0; lane < lanes; ++lane) {
        const auto root = roots_[part * lane % lanes];
        (lane % 2 ? odd : even) +=
            ComplexPack<T>{re[lane], im[lane]} * ComplexPack<T>{root.real(), root.imag()};
      }
      to[part * blocks + block] = even + odd;
      to[(part + lanes / 2) * blocks + block] = even - odd;
    }
  }
}

template class Fft<float>;
template class Fft<double>;
template class SpreadFft<float>;
template class SpreadFft<double>;

}  // namespace rotordyn::signal
