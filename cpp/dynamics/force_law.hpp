// Local forces that depend on the motion. A new fault or bearing is one more of these.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

namespace rotordyn {

inline constexpr double kAnyCorrection = std::numeric_limits<double>::infinity();

/// One time step as the laws see it. Ports are the few displacements at which they act.
///
/// For a static solve, `rate` is zero and `start` equals `end`.
struct Step {
  double rate;            ///< steps per second
  double speed;           ///< of the shaft at mid-step, in rad/s
  double cos, sin;        ///< of the shaft's angle at mid-step
  Eigen::VectorXd start;  ///< the ports at the start of the step
  Eigen::VectorXd end;    ///< the ports at its end: a guess, until `commit`

  /// The x and y that begin at `port`.
  Eigen::Vector2d middle(Eigen::Index port) const {
    return (start.segment<2>(port) + end.segment<2>(port)) / 2;
  }
  Eigen::Vector2d velocity(Eigen::Index port) const {
    return (end.segment<2>(port) - start.segment<2>(port)) * rate;
  }
};

/// The mean force over a step at each port, and its derivative by `Step::end`.
struct PortForces {
  Eigen::VectorXd force;
  Eigen::MatrixXd jacobian;
  double stride = kAnyCorrection;  ///< a law may shorten the longest correction to be tried
  bool idle = false;  ///< no law acts, so the step needs no solve; a law that acts must clear it

  /// A force in x and y, and its derivatives by the end's x and y.
  void add(Eigen::Index port, const Eigen::Vector2d& f, const Eigen::Vector2d& by_x,
           const Eigen::Vector2d& by_y) {
    idle = false;
    double *total = &force[port], *first = &jacobian(port, port), *second = first + jacobian.rows();
    Eigen::Vector2d::Map(total) += f;
    Eigen::Vector2d::Map(first) += by_x;
    Eigen::Vector2d::Map(second) += by_y;
  }
};

/// All the laws of one kind. No method may allocate.
class ForceLaw {
 public:
  virtual ~ForceLaw() = default;

  /// May improve on `step.end` at its own ports, where they come moving on as in the last step.
  virtual void predict(Step&) {}

  /// Adds the forces. Returns how far a port may move from `step.end` before their
  /// linearisation has to be renewed.
  virtual double add_forces(const Step& step, PortForces& forces) = 0;

  /// Advances the law's own state over the accepted step.
  virtual void commit(const Step&) {}

  /// False once a committed step has left the range of the law.
  virtual bool intact() const { return true; }

  virtual Eigen::Index n_states() const { return 0; }

  /// Writes `n_states` numbers that sum up the steps since the last call, and returns their end.
  virtual double* report(double* states) { return states; }
};

using ForceLaws = std::vector<std::shared_ptr<ForceLaw>>;

/// Laws that are evaluated one after another. A `Law` with a state has `commit` and `report`.
template <class Law>
class Group final : public ForceLaw {
  static constexpr bool kHasState = requires(Law law) { law.report(); };

 public:
  explicit Group(std::vector<Law> laws) : laws_(std::move(laws)) {}

  double add_forces(const Step& step, PortForces& forces) override {
    double trust = kAnyCorrection;
    for (Law& law : laws_) trust = std::min(trust, law.add_forces(step, forces));
    return trust;
  }
  void commit([[maybe_unused]] const Step& step) override {
    if constexpr (kHasState) {
      for (Law& law : laws_) law.commit(step);
    }
  }
  Eigen::Index n_states() const override { return kHasState ? laws_.size() : 0; }
  double* report(double* states) override {
    if constexpr (kHasState) {
      for (Law& law : laws_) *states++ = law.report();
    }
    return states;
  }

 private:
  std::vector<Law> laws_;
};

}  // namespace rotordyn
