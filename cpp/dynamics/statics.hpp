// The force laws on a structure that stands still.
#pragma once

#include <optional>

#include "dynamics/force_law.hpp"

namespace rotordyn {

/// The laws' forces at shaft angle zero, while the shaft's surface moves at `speed`. Nothing, if
/// none are found from the ports' `guess`.
std::optional<Eigen::VectorXd> static_forces(const ForceLaws& laws, double speed,
                                             const Eigen::VectorXd& guess,
                                             const Eigen::VectorXd& unloaded,
                                             const Eigen::MatrixXd& flexibility);

}  // namespace rotordyn
