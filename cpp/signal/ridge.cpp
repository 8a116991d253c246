#include "signal/ridge.hpp"

#include <cstdint>

#include "signal/interrupt.hpp"

namespace rotordyn::signal {

void best_path(const float* scores, Index rows, float penalty, Index max_jump,
               std::span<Index> path) {
  constexpr Index lanes = kLanes<float>;
  const Index times = std::ssize(path);
  std::vector<float> padded(rows + 2 * max_jump + lanes, -std::numeric_limits<float>::infinity());
  std::vector<float> next(rows + lanes), jumps(rows + lanes);
  std::vector<std::int8_t> came_from(times * rows);
  float* const totals = &padded[max_jump];
  std::copy_n(scores, rows, totals);

  for (Index t = 1; t < times; ++t) {
    count_work(rows + rows * max_jump / lanes);
    for (Index row = 0; row < rows; row += lanes) {
      Pack<float> best = Pack<float>::load_unaligned(totals + row), jump(0.0f);
      for (Index size = 1; size <= max_jump; ++size) {
        for (const Index step : {-size, size}) {
          const auto total =
              Pack<float>::load_unaligned(totals + row + step) - penalty * float(size * size);
          jump = xsimd::select(total > best, Pack<float>(float(step)), jump);
          best = xsimd::max(best, total);
        }
      }
      best.store_unaligned(&next[row]);
      jump.store_unaligned(&jumps[row]);
    }
    const float leader = *std::max_element(next.begin(), next.begin() + rows);  // keeps precision
    for (Index row = 0; row < rows; ++row)
      totals[row] = next[row] - leader + scores[t * rows + row];
    for (Index row = 0; row < rows; ++row) came_from[t * rows + row] = std::int8_t(jumps[row]);
  }

  path[times - 1] = std::max_element(totals, totals + rows) - totals;
  for (Index t = times - 1; t > 0; --t) path[t - 1] = path[t] + came_from[t * rows + path[t]];
}

}  // namespace rotordyn::signal
