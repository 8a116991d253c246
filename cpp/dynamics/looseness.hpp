// The springs of a bearing that has radial play in its seat.
#pragma once

#include "dynamics/gap.hpp"
#include "dynamics/speed_table.hpp"

namespace rotordyn {

struct Looseness {
  Eigen::Index port;
  double clearance;
  std::vector<double> speeds;
  std::vector<Eigen::Matrix2d> stiffness;  ///< at each speed

  double add_forces(const Step& step, PortForces& forces) const {
    const Gap gap(step.start.segment<2>(port), step.end.segment<2>(port), clearance);
    if (gap.touches) {
      const Bracket at(speeds, step.speed);
      const Eigen::Matrix2d &lower = stiffness[at.lower], &upper = stiffness[at.upper];
      const Eigen::Vector2d by_x = -at.blend(lower.col(0), upper.col(0)),
                            by_y = -at.blend(lower.col(1), upper.col(1));
      const Eigen::Vector2d along = by_x * gap.normal.x() + by_y * gap.normal.y();
      const Eigen::Vector2d across = by_x * gap.tangent.x() + by_y * gap.tangent.y();
      gap.add(forces, port, gap.depth * along, gap.depth_slope * along,
              gap.depth * gap.normal_slope * across);
    }
    return std::max(gap.trust, gap.smallest);
  }
};

}  // namespace rotordyn
