// All the film bearings of a rotor, as one force law of the time stepper.
#pragma once

#include "dynamics/force_law.hpp"
#include "film/bearing_set.hpp"

namespace rotordyn::film {

/// The ports of the films follow one another from `first_port`.
///
/// The reports are each bearing's thinnest film, each ring's speed ratio, each film's temperature
/// and each film's largest asperity load.
class FilmLaw final : public ForceLaw {
 public:
  FilmLaw(std::vector<Bearing> bearings, std::vector<BearingState> states, double speed,
          Eigen::Index first_port, Checkpoint checkpoint);

  void predict(Step& step) override;
  double add_forces(const Step& step, PortForces& forces) override;
  void commit(const Step& step) override;
  bool intact() const override { return intact_; }
  Eigen::Index n_states() const override;
  double* report(double* states) override;

  /// Caps the time constants of ring speeds and temperatures, in seconds, while a run settles.
  double memory = INFINITY;

 private:
  struct Track {
    int bearing, film;
    Eigen::Index port;
    double sigma;                               ///< in metres
    PortVector last_move = PortVector::Zero();  ///< over the step before the last
    double thinnest = INFINITY, asperity_load = 0;
  };

  const Film& film_of(const Track& track) const {
    return set_.bearing(track.bearing).films[track.film];
  }
  /// Puts the films at the middle of the step.
  void follow(const Step& step);
  template <int Ports>
  double add_film(const Track& track, const Step& step, PortForces& forces) const;
  void add_holes(const Track& inner, const Step& step, PortForces& forces) const;

  BearingSet set_;
  std::vector<Track> tracks_;
  double speed_;
  int evaluations_ = 0;  ///< in this step
  int slopes_age_;       ///< in steps
  bool intact_ = true;
};

}  // namespace rotordyn::film
