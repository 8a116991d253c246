// Single passes over a record's memory.
#pragma once

#include <Eigen/Core>

#include "signal/interrupt.hpp"
#include "signal/lanes.hpp"

namespace rotordyn::signal {

/// Calls `job` on each block of `x`. A block stays in the first-level cache.
template <class T, class Job>
void for_blocks(const T* x, Index count, Job job) {
  constexpr Index kBlock = 1024;
  for (Index done = 0; done < count; done += kBlock) {
    count_work(kBlock / 8);
    job(Eigen::ArrayX<T>::Map(x + done, std::min(kBlock, count - done)));
  }
}

template <class T>
bool all_finite(const T* x, Index count) {
  T zero = 0;
  for_blocks(x, count, [&](const auto& block) { zero += (block * T(0)).sum(); });
  return zero == 0;
}

/// The peak about the mean, the peak to peak, the RMS about the mean, and the mean. The last is
/// finite only if every sample is.
template <class T>
std::array<double, 4> levels(const T* x, Index samples) {
  T lowest = x[0], highest = x[0];
  double count = 0, mean = 0, squares = 0;
  for_blocks(x, samples, [&](const auto& block) {
    lowest = std::min(lowest, block.minCoeff());
    highest = std::max(highest, block.maxCoeff());
    // Sums are taken from the first sample, so that a large mean costs no digits.
    Pack<double> sums(0.0), powers(0.0);
    const Index whole = block.size() - block.size() % kLanes<double>;
    const double origin = block[0], size = double(block.size());
    for (Index i = 0; i < whole; i += kLanes<double>) {
      const auto away = Pack<double>::load_unaligned(block.data() + i) - origin;
      sums += away, powers += away * away;
    }
    double sum = xsimd::reduce_add(sums), power = xsimd::reduce_add(powers);
    for (Index i = whole; i < block.size(); ++i) {
      sum += block[i] - origin, power += (block[i] - origin) * (block[i] - origin);
    }
    const double shift = origin + sum / size - mean, share = size / (count + size);
    squares += std::max(power - sum * sum / size, 0.0) + count * share * shift * shift;
    mean += share * shift, count += size;
  });
  return {std::max(highest - mean, mean - lowest), double(highest) - lowest,
          std::sqrt(squares / count), mean};
}

}  // namespace rotordyn::signal
