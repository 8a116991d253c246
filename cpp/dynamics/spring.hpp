// A linear spring and damper to the ground.
#pragma once

#include "dynamics/force_law.hpp"

namespace rotordyn {

/// With a negative stiffness it cancels an anchor that keeps the linear structure from floating.
struct Spring {
  Eigen::Index port;
  double stiffness, damping;

  double add_forces(const Step& step, PortForces& forces) const {
    const double slope = -(stiffness / 2 + damping * step.rate);
    forces.add(port, -stiffness * step.middle(port) - damping * step.velocity(port), {slope, 0},
               {0, slope});
    return kAnyCorrection;
  }
};

}  // namespace rotordyn
