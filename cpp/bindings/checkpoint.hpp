// A Python function as the checkpoint of a computation that runs without the GIL.
#pragma once

#include <chrono>

#include "bindings/bindings.hpp"
#include "dynamics/checkpoint.hpp"

namespace rotordyn {

/// Calls `function`, which must outlive the result, at most twenty times a second. Running any
/// Python also raises a pending Ctrl-C.
inline Checkpoint calling(py::handle function) {
  using Clock = std::chrono::steady_clock;
  return [function, last = Clock::now()]() mutable {
    if (Clock::now() - last < std::chrono::milliseconds(50)) return;
    const py::gil_scoped_acquire acquire;
    function();
    last = Clock::now();
  };
}

}  // namespace rotordyn
