// Forward DFTs, without scaling. pocketfft does the work, and only fft.cpp includes it.
#pragma once

#include <memory>

#include "signal/lanes.hpp"

namespace rotordyn::signal {

/// The number, at least `n`, that gives the cheapest transform when multiplied by `factor`.
Index fast_length(Index n, Index factor = 1);

/// Whether a large prime factor makes a transform slower than a fast one of twice the length.
bool is_slow_length(Index length);

/// One transform in each lane, in place. It counts its work, so a loop of them can be interrupted.
template <class T>
class Fft {
 public:
  explicit Fft(Index length);
  void operator()(ComplexPack<T>* data) const;

 private:
  Index length_;
  std::vector<std::complex<T>> twiddles_;  // if the plan is for half the length
  std::shared_ptr<const void> plan_;
};

/// One transform spread over the lanes: element i is in lane i % kLanes of pack i / kLanes.
template <class T>
class SpreadFft {
 public:
  /// Rounds `length` up to one that is fast.
  explicit SpreadFft(Index length);
  Index packs() const { return std::ssize(twiddles_); }
  Index length() const { return packs() * kLanes<T>; }
  /// Overwrites `from` as well.
  void operator()(ComplexPack<T>* from, ComplexPack<T>* to) const;

 private:
  std::vector<ComplexPack<T>> twiddles_;
  Fft<T> fft_;
  std::complex<T> roots_[kLanes<T>];
};

}  // namespace rotordyn::signal
