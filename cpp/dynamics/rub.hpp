// Contact of the rotor with a fixed stator ring.
#pragma once

#include <utility>

#include "dynamics/gap.hpp"

namespace rotordyn {

struct Rub {
  Eigen::Index port;
  Eigen::Vector2d centre;
  double clearance, stiffness, damping, friction, radius;
  // The normal force as last linearised, about the guess `about`, and its peak since a report.
  double push = 0, peak_push = 0;
  Eigen::Vector2d push_gradient{0, 0}, about{0, 0};

  double add_forces(const Step& step, PortForces& forces) {
    about = step.end.segment<2>(port);
    const Gap gap(step.start.segment<2>(port) - centre, about - centre, clearance);
    push = stiffness * gap.depth + damping * gap.advance * step.rate;
    if (!gap.touches) return std::max(gap.trust, gap.smallest);
    const double push_slope = stiffness * gap.depth_slope + damping * step.rate * gap.advance_slope;
    double trust = std::min(gap.trust, std::abs(push) / push_slope);
    if (push > 0) {
      push_gradient = push_slope * gap.normal;
      // Below the creep speed friction grows linearly, which stands in for sticking.
      const double surface = step.speed * radius, creep = 1e-3 * surface + 1e-5;
      const double sliding = surface + gap.tangent.dot(step.velocity(port));
      const bool creeps = std::abs(sliding) < creep;
      const double drag = creeps ? friction * sliding / creep : std::copysign(friction, sliding);
      const Eigen::Vector2d along = gap.normal + drag * gap.tangent;
      Eigen::Vector2d across = push * gap.normal_slope * (gap.tangent - drag * gap.normal);
      if (creeps) across += push * friction * step.rate / creep * gap.tangent;
      gap.add(forces, port, -push * along, -push_slope * along, -across);
      trust = std::min(trust, std::abs(std::abs(sliding) - creep) / step.rate);
    }
    return std::max(trust, gap.smallest);
  }

  void commit(const Step& step) {
    if (push <= 0) return;
    peak_push = std::max(peak_push, push + push_gradient.dot(step.end.segment<2>(port) - about));
  }
  double report() { return std::exchange(peak_push, 0); }
};

}  // namespace rotordyn
