// Linear interpolation over the shaft speed.
#pragma once

#include <algorithm>
#include <vector>

namespace rotordyn {

/// Where a speed lies among rising `speeds`. Beyond the ends, the end holds.
struct Bracket {
  Bracket(const std::vector<double>& speeds, double speed) {
    if (speeds.size() < 2) return;
    upper = std::upper_bound(speeds.begin() + 1, speeds.end() - 1, speed) - speeds.begin();
    lower = upper - 1;
    share = std::clamp((speed - speeds[lower]) / (speeds[upper] - speeds[lower]), 0.0, 1.0);
  }

  auto blend(const auto& at_lower, const auto& at_upper) const {
    return at_lower + share * (at_upper - at_lower);
  }

  std::size_t lower = 0, upper = 0;
  double share = 0;
};

}  // namespace rotordyn
