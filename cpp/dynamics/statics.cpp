#include "dynamics/statics.hpp"

#include "dynamics/port_solver.hpp"

namespace rotordyn {

using Eigen::VectorXd;

std::optional<VectorXd> static_forces(const ForceLaws& laws, double speed, const VectorXd& guess,
                                      const VectorXd& unloaded,
                                      const Eigen::MatrixXd& flexibility) {
  Step still{0, speed, 1, 0, guess, guess};
  PortSolver<Eigen::Dynamic> solver(laws, still, flexibility);
  if (!solver.solve(unloaded.data())) return std::nullopt;
  return solver.force();
}

}  // namespace rotordyn
