// The two-dimensional Reynolds equation, with wedge and squeeze terms, for a batch of films.
#pragma once

#include <memory>

#include "dynamics/checkpoint.hpp"
#include "film/film.hpp"
#include "film/lanes.hpp"

namespace rotordyn::film {

/// Vectors are in the axes of the housing, however the grid is turned. Pressures are reduced.
struct Motion {
  Lanes position[kPorts]{}, velocity[kPorts]{};
  Lanes faster[kPorts]{};  ///< what a time step added to the velocity after the solve
  Lanes inner_speed{}, outer_speed{};
  Lanes grid_angle{}, grid_speed{};
  Lanes viscosity{1.0};
  Lanes hole_pressure[kMaxHoles]{};
};

struct Loads {
  Lanes force[kPorts];
  Lanes damping[kPorts][kPorts];            ///< -d force / d velocity, at a fixed cavity
  Lanes contact_stiffness[kPorts][kPorts];  ///< -d force / d position, of the asperities alone
  Lanes asperity_load;
  Lanes drag, dry_drag;  ///< torque per unit of sliding speed, of the oil and of the asperities
  Lanes side_flow;
  Lanes hole_flow[kMaxHoles];         ///< into the film
  Lanes hole_conductance[kMaxHoles];  ///< d flow / d pressure, while its neighbours' fall
  Lanes hole_pumping[2][kMaxHoles];   ///< d flow / d velocity, which is also d force / d pressure
};

/// Films that can share a register.
bool same_layout(const Film& a, const Film& b);

class Reynolds {
 public:
  /// For up to kLanes films of the same layout.
  static std::unique_ptr<Reynolds> make(std::vector<Film> films);
  virtual ~Reynolds() = default;

  /// Solves for `motion` and sets the forces and hole flows. The cavity starts from the last
  /// solution's, and moves until it is within the `tolerance` of move_cavity.
  virtual void solve(double tolerance, const Checkpoint& checkpoint) = 0;

  /// Sets the oil's drag and side flow, for the last solution.
  virtual void find_losses() = 0;
  /// Sets the damping and the slopes of the holes' flows, for the last solution.
  virtual void find_slopes() = 0;

  /// Whether a force has doubled since the slopes were found, as when oil thickens under pressure.
  virtual bool outgrew_slopes() const = 0;

  /// Liners are dented by the pressure that is expected. This extrapolates it over a time step.
  virtual void advance_liners(double step) = 0;
  /// Expects the last solution again, to iterate to a steady dent, and returns the largest change
  /// in clearances. The dent is taken to grow at `rate` times its change since `hold_liners`.
  virtual double relax_liners(double speed, double rate) = 0;
  virtual void hold_liners() = 0;

  /// One film's pressure, (columns, nodes).
  virtual Eigen::MatrixXd pressure(int film) const = 0;

  Motion motion;
  Loads loads;
};

}  // namespace rotordyn::film
