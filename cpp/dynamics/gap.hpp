// A point that moves in a circular clearance over one step.
#pragma once

#include <cmath>

#include "dynamics/force_law.hpp"

namespace rotordyn {

/// A spring that pushes with `-stiffness * depth * normal` does exactly the work that its energy
/// loses over the step. So impacts gain no energy, however stiff they are.
struct Gap {
  Gap(const Eigen::Vector2d& start, const Eigen::Vector2d& end, double clearance) {
    const Eigen::Array2d squares(start.squaredNorm(), end.squaredNorm());
    const double room = clearance * clearance;
    touches = squares[0] > room || squares[1] > room;
    if (!touches) {
      smallest = 1e-9 * clearance;
      trust = room > 0 ? (room - squares[1]) / (2 * clearance) : 0;  // just under the distance
      return;
    }
    const Eigen::Array2d radii = squares.sqrt();
    const double r0 = radii[0], r1 = radii[1];
    const double d0 = r0 - clearance, d1 = r1 - clearance;
    smallest = 1e-9 * r1;
    trust = std::abs(d1);
    const double inside0 = std::max(d0, 0.0), inside1 = std::max(d1, 0.0);
    if (d0 >= 0 && d1 >= 0) {
      depth = (d0 + d1) / 2;
      depth_slope = 0.5;
    } else {
      depth = (inside1 * inside1 - inside0 * inside0) / (2 * (d1 - d0));
      depth_slope = (inside1 - depth) / (d1 - d0);
      trust = std::min(trust, 1e-2 * std::abs(d1 - d0));
    }
    trust = std::min(trust, 1e-3 * r1);
    advance = inside1 - inside0;
    advance_slope = d1 > 0;
    normal_slope = 1 / (r0 + r1);
    normal = (start + end) * normal_slope;
    tangent = {-normal.y(), normal.x()};
  }

  /// Adds a force, given its derivatives as the end moves along the normal and along the tangent.
  void add(PortForces& forces, Eigen::Index port, const Eigen::Vector2d& force,
           const Eigen::Vector2d& along, const Eigen::Vector2d& across) const {
    forces.add(port, force, along * normal.x() + across * tangent.x(),
               along * normal.y() + across * tangent.y());
  }

  bool touches;
  double trust, smallest;                 // corrections that keep the linearisation; its floor
  double depth = 0, depth_slope = 0;      // mean penetration; slopes are by the end's radius
  double advance = 0, advance_slope = 0;  // growth of the penetration
  double normal_slope = 0;
  Eigen::Vector2d normal{0, 0}, tangent{0, 0};
};

}  // namespace rotordyn
