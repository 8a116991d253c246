// A breathing crack: a softening that depends on the direction of bending in the turning shaft.
#pragma once

#include <cmath>

#include "dynamics/force_law.hpp"

namespace rotordyn {

/// The port is the change of slope across the crack. In the shaft's frame, let (u, v) be the
/// opposite of that, which points to the side in tension, with u towards the crack's mouth.
struct Crack {
  Eigen::Index port;
  Eigen::Vector2d mouth;  ///< its direction at shaft angle zero
  /// The lost stiffness as ((uu + vv) / 2, (uu - vv) / 2, uv), for v >= 0, at even steps of
  /// u / (|u| + |v|) from -1 to 1.
  Eigen::Matrix<double, 3, Eigen::Dynamic> softening;

  double add_forces(const Step& step, PortForces& forces) const {
    const Eigen::Vector2d start = step.start.segment<2>(port), end = step.end.segment<2>(port);
    const Eigen::Vector2d bend = step.middle(port), change = end - start;
    const Symmetric lost = lost_stiffness(step, bend);
    Eigen::Vector2d force = lost * bend;
    const double size = bend.lpNorm<1>(), jump = change.lpNorm<1>();
    const bool smooth = jump <= 0.05 * size;
    if (!smooth) [[unlikely]] {
      // The crack may open or shut within this step. Make the force's work equal the change of
      // energy (a discrete gradient), or ringing that the step cannot follow would grow.
      const auto energy = [&](const Eigen::Vector2d& b) {
        return b.dot(lost_stiffness(step, b) * b) / 2;
      };
      force += (energy(end) - energy(start) - force.dot(change)) / change.squaredNorm() * change;
    }
    forces.add(port, force, {lost.xx / 2, lost.xy / 2}, {lost.xy / 2, lost.yy / 2});
    return smooth ? 1e-2 * size : 1e-3 * jump;
  }

 private:
  struct Symmetric {
    double xx, xy, yy;
    Eigen::Vector2d operator*(const Eigen::Vector2d& v) const {
      return {xx * v.x() + xy * v.y(), xy * v.x() + yy * v.y()};
    }
  };

  [[gnu::always_inline]] Symmetric lost_stiffness(const Step& step,
                                                  const Eigen::Vector2d& bend) const {
    const double c = step.cos * mouth.x() - step.sin * mouth.y();
    const double s = step.sin * mouth.x() + step.cos * mouth.y();
    const double u = -c * bend.x() - s * bend.y(), v = s * bend.x() - c * bend.y();
    const double size = std::abs(u) + std::abs(v);
    if (!(size > 0 && std::isfinite(size))) return {0, 0, 0};

    const double half_cells = 0.5 * (softening.cols() - 1),
                 place = u * half_cells / size + half_cells;
    const Eigen::Index cell = std::min(static_cast<Eigen::Index>(place), softening.cols() - 2);
    const double *low = &softening(0, cell), *high = low + 3, share = place - cell;
    const double mean = low[0] + share * (high[0] - low[0]);
    const double excess = low[1] + share * (high[1] - low[1]);
    const double cross = std::copysign(1.0, v) * (low[2] + share * (high[2] - low[2]));
    // What is not round in a symmetric matrix turns by twice the angle.
    const double c2 = c * c - s * s, s2 = 2 * c * s;
    const double xx = c2 * excess - s2 * cross, xy = s2 * excess + c2 * cross;
    return {mean + xx, xy, mean - xx};
  }
};

}  // namespace rotordyn
