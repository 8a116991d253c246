#include "film/reynolds.hpp"

#include <utility>

#include "film/cavity.hpp"
#include "film/cyclic_solver.hpp"
#include "film/integrals.hpp"

namespace rotordyn::film {
namespace {

template <int Fixed, bool Warped>
class Solver final : public Reynolds {
  static constexpr int kUsedPorts = Gaps<Warped>::kUsedPorts;

 public:
  explicit Solver(const std::vector<Film>& films)
      : equations_(films),
        columns_(films[0].columns),
        solver_(columns_, n()),
        guembel_(films[0].guembel),
        length_ratio_(0.5 * films[0].length / films[0].radius),
        alpha_(gather(films, [](const Film& film) { return film.oil.pressure_coefficient; })),
        solution_(columns_, n()),
        responses_(columns_, (kUsedPorts + 1) * n()) {}

  void solve(double tolerance, const Checkpoint& checkpoint) override {
    equations_.update(motion);
    if (!std::exchange(started_, true) && !guembel_) guess_cavity(equations_, length_ratio_);
    const auto load = [this](int column, auto& sides) { equations_.load(column, sides[0]); };
    // The edge of a cavity retreats by one column a pass.
    for (int pass = 0; pass < columns_; ++pass) {
      if (pass > 1) checkpoint();
      solver_.solve(equations_, load, solution_);
      if (guembel_ || move_cavity(equations_, solution_, tolerance)) break;
    }
    integrals().forces(loads);
    integrals().hole_flows(loads.hole_flow, [this](int i, int j, int hole) {
      return motion.hole_pressure[hole] - solution_[i][j];
    });
    // A hole that meets a feed gains conductance faster than the slopes are renewed.
    for (int hole = 0; hole < equations_.openings.holes; ++hole) {
      const Lanes overlap = equations_.flow_scale() * equations_.overlap(hole);
      loads.hole_conductance[hole] += xsimd::max(overlap - overlaps_[hole], Lanes(0.0));
      overlaps_[hole] = overlap;
    }
  }

  void find_losses() override { integrals().losses(motion.viscosity, loads); }

  bool outgrew_slopes() const override { return xsimd::any(squared_force() > 4 * slopes_force_); }

  void find_slopes() override {
    slopes_force_ = squared_force();
    // A unit source in the shape of each port's motion, then 1 and -1 Pa in alternate holes.
    const auto sign = [](int hole) { return hole % 2 ? -1.0 : 1.0; };
    const auto& gaps = equations_.gaps;
    const auto load = [&](int i, auto& sides) {
      const int hole = equations_.openings.columns[i].hole;
      for (int j = 0; j < n(); ++j) {
        for (int a = 0; a < kUsedPorts; ++a) {
          sides[a][j] =
              a < 2 ? gaps.weight[j] * gaps.normals[i][a] : gaps.lever[j] * sides[a - 2][j];
        }
        sides[kUsedPorts][j] = hole < 0 ? Lanes(0.0) : equations_.hole_grip(i, j) * sign(hole);
      }
    };
    solver_.template solve_again<kUsedPorts + 1>(equations_, load, responses_);
    integrals().damping(responses_, loads);
    integrals().hole_flows(loads.hole_conductance, [&](int i, int j, int hole) {
      return 1.0 - sign(hole) * responses_[i][kUsedPorts * n() + j];
    });
    for (int a = 0; a < 2; ++a) {
      const Lanes scale = -gaps.source_scale * gaps.per_clearance;
      integrals().hole_flows(loads.hole_pumping[a],
                             [&](int i, int j, int) { return scale * responses_[i][a * n() + j]; });
    }
  }

  void advance_liners(double step) override {
    if (!equations_.liner.compliant) return;
    const auto& gaps = equations_.gaps;
    for (int a = 0; a < kUsedPorts; ++a) {
      const Lanes source = gaps.source_scale * gaps.per_clearance * motion.faster[a];
      for (int i = 0; i < columns_; ++i) {
        for (int j = 0; j < n(); ++j) solution_[i][j] += source * responses_[i][a * n() + j];
      }
    }
    equations_.liner.advance(solution_[0], step);
  }

  double relax_liners(double speed, double rate) override {
    return equations_.liner.compliant ? equations_.liner.relax(solution_[0], speed, rate) : 0;
  }

  void hold_liners() override {
    if (equations_.liner.compliant) equations_.liner.hold(solution_[0]);
  }

  Eigen::MatrixXd pressure(int film) const override {
    Eigen::MatrixXd field(columns_, n());
    for (int i = 0; i < columns_; ++i) {
      for (int j = 0; j < n(); ++j) {
        field(i, j) = true_pressure(lane(alpha_, film), lane(integrals().reduced(i, j), film));
      }
    }
    return field;
  }

 private:
  int n() const { return equations_.n(); }

  Lanes squared_force() const {
    return loads.force[0] * loads.force[0] + loads.force[1] * loads.force[1];
  }

  Integrals<Fixed, Warped> integrals() const {
    return {equations_, equations_.gaps, solution_, alpha_, guembel_};
  }

  Equations<Fixed, Warped> equations_;
  int columns_;
  CyclicSolver<Fixed> solver_;
  bool guembel_, started_ = false;
  double length_ratio_;
  Lanes alpha_;
  Lanes slopes_force_{};
  Lanes overlaps_[kMaxHoles]{};
  LaneTable<Fixed> solution_;
  LaneTable<(kUsedPorts + 1) * Fixed> responses_;
};

}  // namespace

bool same_layout(const Film& a, const Film& b) {
  return a.columns == b.columns && a.axial.nodes == b.axial.nodes && a.tilt == b.tilt &&
         a.guembel == b.guembel && a.holes == b.holes && (a.compliance > 0) == (b.compliance > 0);
}

std::unique_ptr<Reynolds> Reynolds::make(std::vector<Film> films) {
  // A spare lane holds a film without motion or supply, which is dry.
  Film spare = films[0];
  spare.feeds.clear();
  films.resize(kLanes, spare);
  const bool warped = spare.tilt || spare.compliance > 0;
  if (spare.axial.nodes == 4 && !warped) return std::make_unique<Solver<4, false>>(films);
  if (spare.axial.nodes == 4) return std::make_unique<Solver<4, true>>(films);
  if (spare.axial.nodes == 7) return std::make_unique<Solver<7, true>>(films);
  return std::make_unique<Solver<0, true>>(films);
}

}  // namespace rotordyn::film
