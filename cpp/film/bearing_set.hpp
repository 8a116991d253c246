// Bearings whose films are solved together: the coupling of a ring's films, its speed, and heat.
#pragma once

#include "film/reynolds.hpp"

namespace rotordyn::film {

class BearingSet {
 public:
  explicit BearingSet(std::vector<Bearing> bearings);

  int size() const { return static_cast<int>(bearings_.size()); }
  const Bearing& bearing(int index) const { return bearings_[index]; }

  /// Solves every film for `states`, with the flows through holes and the dents as last expected.
  /// Only a `thorough` evaluation renews the slopes, and the losses that drive the slow states.
  void evaluate(double speed, bool thorough);

  /// Moves ring speeds and angles, temperatures, holes and dents on by a step from the last
  /// evaluation. The time constants of ring speeds and temperatures are at most `memory`.
  void advance(double step, double memory);

  /// Evaluates until holes and dents agree with the pressures; false if they never do. The dents
  /// are steady in the housing, or grow at `dent_rate` times their change since `hold_liners`.
  bool settle(double speed, double dent_rate = 0);
  void hold_liners();

  const FilmLoads& loads(int bearing, int film) const { return loads_[bearing][film]; }
  /// About -d force / d end, for a step that is evaluated at its middle. Of the stiffness it has
  /// the parts that come free: the wedge's and the asperities'.
  PortMatrix resistance(int bearing, int film, double steps_per_second) const;
  /// What balancing a ring's holes adds to the force and to -d force / d velocity, in x and y of
  /// the inner film and then of the outer.
  std::pair<Eigen::Vector4d, Eigen::Matrix4d> hole_response(int bearing) const;
  Eigen::MatrixXd pressure(int bearing, int film) const;

  std::vector<BearingState> states;
  Checkpoint checkpoint = [] {};

 private:
  struct Place {
    Reynolds* batch;
    int lane;
  };

  /// A Newton step towards a hole that gives one film as much as it takes from the other. Vectors
  /// hold x and y of the inner film, then of the outer.
  struct HoleBalance {
    double rise;                  ///< of the pressure
    Eigen::Vector4d by_velocity;  ///< d rise / d velocity
    Eigen::Vector4d push;         ///< d force / d rise
  };

  /// The reduced pressure at a hole's outer end, and its change in a step.
  struct Hole {
    double pressure = 0, trend = 0;
    HoleBalance balance;
  };

  void solve(double speed, bool steady, bool slopes);
  FilmLoads collect(int bearing, int film) const;
  /// What a tilting ring's spin makes of its outer film's tilt velocity, as a damping.
  double gyroscopic(int bearing, int film) const;
  /// The pressure in a film at a hole.
  double end_pressure(int bearing, int film, int hole) const;
  HoleBalance hole_balance(int bearing, int hole) const;

  std::vector<Bearing> bearings_;
  std::vector<std::unique_ptr<Reynolds>> batches_;
  std::vector<std::array<Place, 2>> places_;
  std::vector<std::vector<Hole>> holes_;
  std::vector<std::array<FilmLoads, 2>> loads_;
  double speed_ = 0;
};

/// The torque that speeds up a ring, which is `driving - resisting * ring_speed`.
struct RingTorque {
  double driving, resisting;
};

inline RingTorque ring_torque(const FilmLoads& inner, const FilmLoads& outer, double speed) {
  return {inner.drag * speed - inner.pressure_torque - outer.pressure_torque,
          inner.drag + outer.drag};
}

/// The heat that leaves a film, with its side flow and through its walls, per kelvin of heating.
inline double cooling(const Film& film, const FilmLoads& loads) {
  constexpr double kLeast = 1e-9;  // W/K; a film at rest stays at the supply temperature
  return film.oil.density * film.oil.specific_heat * loads.side_flow + film.wall_conductance +
         kLeast;
}

}  // namespace rotordyn::film
