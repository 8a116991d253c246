// The one time stepper: a reduced linear structure plus local force laws.
//
// Forces are held at their mean over each step, and the structure's answer to them is exact. Their
// work is then exactly force times displacement, so laws that make no energy stay stable at any
// stiffness and any step. The error is of second order in the step, and only through the laws.
#pragma once

#include <cmath>

#include "dynamics/checkpoint.hpp"
#include "dynamics/excitation.hpp"
#include "dynamics/force_law.hpp"
#include "dynamics/modal_state.hpp"

namespace rotordyn {

using RowsView = Eigen::Ref<Rows, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

class Stepper {
 public:
  enum class Failure { kNone, kTooLarge, kNoSolution, kBroken };
  struct Outcome {
    Eigen::Index intervals;  ///< how many were completed
    Failure failure;
  };

  /// Starts at rest in `state`, which puts the ports at `ports`. A run fails once a port or a
  /// sensor has passed `limit`.
  Stepper(Eigen::VectorXd state, const Eigen::VectorXd& ports, ForceLaws laws,
          Excitation excitation, double limit, Checkpoint checkpoint);

  /// Sets the steps per second. The other arguments are those of `ModalState::set_steps`.
  void set_rate(double rate, std::vector<double> speeds, std::vector<Transition> transitions,
                std::vector<Link> links, std::size_t index);

  /// Brings the excitation in smoothly over the next `steps` steps.
  void fade_in(double steps) {
    faded_ = 0;
    scaled_for_ = NAN;
    fade_rate_ = 1 / steps;
  }

  /// Takes `substeps` steps from each of `speeds`, in rad/s, to the next. `readings` gets the
  /// sensors after each step, and `states` the laws' reports for each interval; either may have no
  /// rows.
  Outcome advance(const Eigen::Ref<const Eigen::VectorXd>& speeds, Eigen::Index substeps,
                  RowsView readings, RowsView states);

  Eigen::VectorXd& state() { return structure_.state; }
  double angle = 0;  ///< of the shaft, from 0 to 2 pi

 private:
  template <int Ports>
  Outcome run(const Eigen::Ref<const Eigen::VectorXd>& speeds, Eigen::Index substeps,
              RowsView& readings, RowsView& states);
  /// Turns the shaft through `count` steps, from a `substep` of the interval at `speeds`.
  void turn(const double* speeds, Eigen::Index substeps, Eigen::Index substep, Eigen::Index count);
  Failure diagnose() const;

  ModalState structure_;
  ForceLaws laws_;
  Excitation excitation_;
  double limit_;
  Checkpoint checkpoint_;

  Step step_;
  // What depends only on the shaft is found for a batch of steps, away from the wait for the laws.
  static constexpr Eigen::Index kBatch = 128;
  Rows loads_;
  std::array<double, kBatch> turning_speeds_;
  Eigen::VectorXd reports_;
  double step_time_ = 0, faded_ = 1, fade_rate_ = 0;
  double scaled_for_ = NAN;  ///< the constant speed for which the excitation is scaled in full
};

}  // namespace rotordyn
