// SIMD packs. The transforms keep one frame, row or column in each lane.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <numbers>
#include <span>
#include <vector>
#include <xsimd/xsimd.hpp>

namespace rotordyn::signal {

using Index = std::ptrdiff_t;
using Complex = std::complex<double>;
inline constexpr double kPi = std::numbers::pi;

template <class T>
using Pack = xsimd::batch<T>;

template <class T>
inline constexpr Index kLanes = Pack<T>::size;

/// One complex number in each lane.
template <class T>
struct ComplexPack {
  Pack<T> re, im;

  static ComplexPack zero() { return {T(0), T(0)}; }
  static ComplexPack load(const T* re, const T* im) {
    return {Pack<T>::load_unaligned(re), Pack<T>::load_unaligned(im)};
  }
  /// exp(2 pi i turns)
  [[gnu::always_inline]] static ComplexPack turn(Pack<T> turns) {
    const auto [sin, cos] = xsimd::sincos((turns - xsimd::nearbyint(turns)) * T(2 * kPi));
    return {cos, sin};
  }
  ComplexPack operator+(ComplexPack b) const { return {re + b.re, im + b.im}; }
  ComplexPack operator-(ComplexPack b) const { return {re - b.re, im - b.im}; }
  ComplexPack operator*(Pack<T> b) const { return {re * b, im * b}; }
  ComplexPack operator*(ComplexPack b) const {
    return {re * b.re - im * b.im, re * b.im + im * b.re};
  }
  ComplexPack& operator+=(ComplexPack b) { return *this = *this + b; }
  ComplexPack conj() const { return {re, -im}; }
  Pack<T> norm() const { return re * re + im * im; }
  std::complex<T> sum() const { return {xsimd::reduce_add(re), xsimd::reduce_add(im)}; }
  std::complex<T> get(Index lane) const;
};

template <class T>
ComplexPack<T> select(xsimd::batch_bool<T> mask, ComplexPack<T> a, ComplexPack<T> b) {
  return {xsimd::select(mask, a.re, b.re), xsimd::select(mask, a.im, b.im)};
}

template <class T>
T& lane_of(Pack<T>& pack, Index lane) {
  return reinterpret_cast<T*>(&pack)[lane];
}

template <class T>
T lane_of(const Pack<T>& pack, Index lane) {
  return reinterpret_cast<const T*>(&pack)[lane];
}

template <class T>
std::complex<T> ComplexPack<T>::get(Index lane) const {
  return {lane_of(re, lane), lane_of(im, lane)};
}

template <class T>
void set_lane(ComplexPack<T>& pack, Index lane, Complex value) {
  lane_of(pack.re, lane) = T(value.real());
  lane_of(pack.im, lane) = T(value.imag());
}

/// 0, 1, 2, ... across the lanes.
template <class T>
Pack<T> lane_numbers() {
  T numbers[kLanes<T>];
  for (Index lane = 0; lane < kLanes<T>; ++lane) numbers[lane] = T(lane);
  return Pack<T>::load_unaligned(numbers);
}

/// Loads `count` values, or a whole pack if there are more; the other lanes are zero.
template <class T>
Pack<T> load(const T* from, Index count) {
  if (count >= kLanes<T>) return Pack<T>::load_unaligned(from);
  T some[kLanes<T>] = {};
  for (Index lane = 0; lane < count; ++lane) some[lane] = from[lane];
  return Pack<T>::load_unaligned(some);
}

/// Stores the first `count` lanes, or all if there are fewer.
template <class T>
inline void store(Pack<T> pack, T* to, Index count) {
  if (count >= kLanes<T>) return pack.store_unaligned(to);
  T all[kLanes<T>];
  pack.store_unaligned(all);
  for (Index lane = 0; lane < count; ++lane) to[lane] = all[lane];
}

template <class T>
inline void store(ComplexPack<T> pack, std::complex<T>* to, Index count) {
  T* parts = reinterpret_cast<T*>(to);
  store(xsimd::zip_lo(pack.re, pack.im), parts, 2 * count);
  if (2 * count > kLanes<T>) {
    store(xsimd::zip_hi(pack.re, pack.im), parts + kLanes<T>, 2 * count - kLanes<T>);
  }
}

/// Asks for the cache line that will soon be needed.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address, 1, 2);
#endif
}

/// Writes each lane of the packs `pack(0)` to `pack(count - 1)` along its own row.
template <class T, class Packs>
void store_rows(Packs pack, Index count, std::span<T* const> rows) {
  constexpr Index lanes = kLanes<T>;
  Index at = 0;
  if (std::ssize(rows) == lanes) {
    for (; at + 2 * lanes <= count; at += 2 * lanes) {  // a cache line at a time
      Pack<T> block[2 * lanes];
      for (Index i = 0; i < 2 * lanes; ++i) block[i] = pack(at + i);
      xsimd::transpose(block, block + lanes);
      xsimd::transpose(block + lanes, block + 2 * lanes);
      for (Index lane = 0; lane < lanes; ++lane) {
        prefetch(rows[lane] + std::min(at + 16 * lanes, count - 1));
        block[lane].store_unaligned(rows[lane] + at);
        block[lanes + lane].store_unaligned(rows[lane] + at + lanes);
      }
    }
  }
  for (; at < count; ++at) {
    T values[lanes];
    pack(at).store_unaligned(values);
    for (Index lane = 0; lane < std::ssize(rows); ++lane) rows[lane][at] = values[lane];
  }
}

/// exp(2 pi i turns)
inline Complex turn(double turns) { return std::polar(1.0, 2 * kPi * (turns - std::rint(turns))); }

inline Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

inline Index modulo(Index a, Index b) { return (a % b + b) % b; }

/// Reorders `values`.
template <class T>
T median(std::vector<T>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// The power of two that brings the largest value near 1, so that squares stay in range.
template <class T>
T unit_scale(const T* values, Index count) {
  const Index whole = count - count % kLanes<T>;
  auto peak = xsimd::abs(load(values + whole, count - whole));
  for (Index i = 0; i < whole; i += kLanes<T>) {
    peak = xsimd::max(peak, xsimd::abs(Pack<T>::load_unaligned(values + i)));
  }
  int exponent = 0;
  std::frexp(xsimd::reduce_max(peak), &exponent);
  constexpr int limit = std::numeric_limits<T>::max_exponent - 28;
  return std::ldexp(T(1), std::clamp(-exponent, -limit, limit));
}

}  // namespace rotordyn::signal
