#include "dynamics/stepper.hpp"

#include <cmath>
#include <thread>

#include "dynamics/port_solver.hpp"

namespace rotordyn {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

/// In the checked build, aborts if Eigen allocates during its lifetime.
struct NoAllocation {
#ifdef EIGEN_RUNTIME_NO_MALLOC
  NoAllocation() { allow(false); }
  ~NoAllocation() { allow(true); }
  // Eigen's flag is global, so worker threads leave it alone.
  static inline const std::thread::id loader = std::this_thread::get_id();
  static void allow(bool yes) {
    if (std::this_thread::get_id() == loader) Eigen::internal::set_is_malloc_allowed(yes);
  }
#endif
};

/// Rises from 0 to 1 with three vanishing derivatives at each end.
double smooth(double t) { return t * t * t * t * (35 + t * (-84 + t * (70 - 20 * t))); }

double turned(double angle, double by) {
  constexpr double kTurn = 2 * std::numbers::pi;
  angle += by;
  if (angle >= kTurn) [[unlikely]]
    return std::fmod(angle, kTurn);
  return angle;
}

}  // namespace

Stepper::Stepper(VectorXd state, const VectorXd& ports, ForceLaws laws, Excitation excitation,
                 double limit, Checkpoint checkpoint)
    : laws_(std::move(laws)),
      excitation_(std::move(excitation)),
      limit_(limit),
      checkpoint_(std::move(checkpoint)),
      step_{0, 0, 1, 0, ports, ports},
      loads_(kBatch, excitation_.width()) {
  structure_.state = std::move(state);
  Index n_states = 0;
  for (const auto& law : laws_) n_states += law->n_states();
  reports_.resize(n_states);
}

void Stepper::set_rate(double rate, std::vector<double> speeds, std::vector<Transition> transitions,
                       std::vector<Link> links, std::size_t index) {
  step_.rate = rate;
  step_time_ = 1 / rate;
  structure_.set_steps(std::move(speeds), std::move(transitions), std::move(links), index);
}

Stepper::Outcome Stepper::advance(const Eigen::Ref<const VectorXd>& speeds, Index substeps,
                                  RowsView readings, RowsView states) {
  switch (step_.end.size()) {
    case 2:
      return run<2>(speeds, substeps, readings, states);
    case 4:
      return run<4>(speeds, substeps, readings, states);
    case 6:
      return run<6>(speeds, substeps, readings, states);
    case 8:
      return run<8>(speeds, substeps, readings, states);
    default:
      return run<Eigen::Dynamic>(speeds, substeps, readings, states);
  }
}

[[gnu::noinline, gnu::flatten]] void Stepper::turn(const double* speeds, Index substeps,
                                                   Index substep, Index count) {
  const double share = 1.0 / substeps, step_time = step_time_;
  double now = angle;
  for (Index row = 0; row < count; ++speeds, substep = 0) {
    const double change = (speeds[1] - speeds[0]) * share;
    for (; substep < substeps && row < count; ++substep, ++row) {
      const double speed = turning_speeds_[row] = speeds[0] + (substep + 0.5) * change;
      if (change != 0 || speed != scaled_for_) {
        excitation_.scale(speed, change * step_.rate, faded_ < 1 ? smooth(faded_) : 1);
        scaled_for_ = faded_ >= 1 && change == 0 ? speed : NAN;
        faded_ += fade_rate_;
      }
      excitation_.evaluate(turned(now, speed * step_time / 2), &loads_(row, 0));
      now = turned(now, speed * step_time);
    }
  }
  angle = now;
}

template <int Ports>
[[gnu::flatten]] Stepper::Outcome Stepper::run(const Eigen::Ref<const VectorXd>& speeds,
                                               Index substeps, RowsView& readings,
                                               RowsView& states) {
  using Vector = typename PortSolver<Ports>::Vector;
  PortSolver<Ports> solver(laws_, step_, structure_.pushes.flexibility);
  const Index n = solver.size(), intervals = speeds.size() - 1, sensors = readings.rows();
  Eigen::Map<Vector> start(step_.start.data(), n), end(step_.end.data(), n);
  Eigen::Map<Vector> pending(structure_.inputs.data(), n);
  const double* outputs = structure_.outputs.data();
  const double* feedthrough = structure_.pushes.feedthrough.data();
  Vector ahead = Vector::Zero(n);
  [[maybe_unused]] const NoAllocation guard;

  for (Index k = 0, steps = 0; k < intervals; ++k) {
    structure_.use_speed((speeds[k] + speeds[k + 1]) / 2);
    for (Index i = 0; i < substeps; ++i, ++steps) {
      const Index row = steps & (kBatch - 1);
      if (row == 0) [[unlikely]] {
        if (const Failure cause = diagnose(); cause != Failure::kNone) return {k, cause};
        checkpoint_();
        turn(speeds.data() + k, substeps, i, std::min(kBatch, intervals * substeps - steps));
      }
      const double* loads = &loads_(row, 0);
      for (Index j = 0; j < excitation_.channels(); j += 2) {
        Eigen::Vector2d::Map(pending.data() + n + j) = Eigen::Vector2d::Map(loads + j);
      }
      structure_.step(n + excitation_.channels(), n + sensors);
      if (n > 0) {
        step_.speed = turning_speeds_[row];
        step_.cos = loads[excitation_.channels()];
        step_.sin = loads[excitation_.channels() + 1];
        ahead = 2 * end - start;
        start = end;
        end = ahead;
        for (const auto& law : laws_) law->predict(step_);
        if (!solver.solve(outputs)) [[unlikely]] {
          const Failure cause = diagnose();
          return {k, cause == Failure::kNone ? Failure::kNoSolution : cause};
        }
        pending = solver.force();
        for (const auto& law : laws_) law->commit(step_);
      }
      for (Index j = 0; j < sensors; ++j) {
        readings(j, steps) =
            outputs[n + j] + (n ? pending.dot(Vector::Map(feedthrough + j * n, n)) : 0);
      }
    }
    if (reports_.size() == 0) continue;
    double* report = reports_.data();
    for (const auto& law : laws_) report = law->report(report);
    for (Index j = 0; j < states.rows(); ++j) states(j, k) = reports_[j];
  }
  structure_.absorb();
  return {intervals, diagnose()};
}

Stepper::Failure Stepper::diagnose() const {
  if (!std::ranges::all_of(laws_, [](const auto& law) { return law->intact(); })) {
    return Failure::kBroken;
  }
  return (structure_.outputs.array().abs() < limit_).all() ? Failure::kNone : Failure::kTooLarge;
}

}  // namespace rotordyn
