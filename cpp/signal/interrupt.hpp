// Lets a long job be stopped from outside.
#pragma once

#include <cstddef>

namespace rotordyn::signal {

/// Called by each working thread every few hundredths of a second. It may throw to end the job.
inline void (*on_progress)() = [] {};

/// Notes work that takes a few nanoseconds for each of `steps`.
inline void count_work(std::ptrdiff_t steps) {
  thread_local std::ptrdiff_t done = 0;
  if ((done += steps) < 1 << 22) return;
  done = 0;
  on_progress();
}

}  // namespace rotordyn::signal
