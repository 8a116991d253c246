// The few planar shapes in which the reduced model moves.
#pragma once

#include "dynamics/checkpoint.hpp"
#include "rotor/shaft.hpp"

namespace rotordyn {

/// Shapes of unit modal mass that diagonalise the stiffness of the grounded shaft.
struct Basis {
  Eigen::MatrixXd shapes;       ///< one to a column
  Eigen::VectorXd frequencies;  ///< rising, in rad/s
  double cutoff;                ///< the lowest natural frequency that is left out, or infinity
};

/// Spans the lowest modes and the exact static deflection under each column of `loads`.
///
/// `springs` holds a grounding stiffness for each coordinate. Every mode below `frequency` is
/// kept, but no fewer than `min_modes` and no more than `max_modes`.
Basis reduce(const Shaft& shaft, const Eigen::VectorXd& springs, const Eigen::MatrixXd& loads,
             double frequency, Eigen::Index min_modes, Eigen::Index max_modes,
             const Checkpoint& checkpoint);

}  // namespace rotordyn
