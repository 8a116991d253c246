#include <pybind11/eigen.h>
#include <pybind11/stl.h>

#include "bindings/checkpoint.hpp"
#include "dynamics/basis.hpp"
#include "dynamics/crack.hpp"
#include "dynamics/decimate.hpp"
#include "dynamics/looseness.hpp"
#include "dynamics/rub.hpp"
#include "dynamics/spring.hpp"
#include "dynamics/statics.hpp"
#include "dynamics/stepper.hpp"

namespace rotordyn {
namespace {

/// Binds a function that makes a group of laws from a tuple of `Fields` for each.
template <class Law, class... Fields>
void def_group(py::module_& m, const char* name) {
  m.def(name, [](const std::vector<std::tuple<Fields...>>& rows) -> std::shared_ptr<ForceLaw> {
    std::vector<Law> laws;
    for (const auto& row : rows) {
      laws.push_back(std::apply([](const Fields&... fields) { return Law{fields...}; }, row));
    }
    return std::make_shared<Group<Law>>(std::move(laws));
  });
}

}  // namespace

void bind_dynamics(py::module_ m) {
  using Eigen::Index, Eigen::MatrixXd, Eigen::Vector2d, Eigen::VectorXd;

  py::class_<Basis>(m, "Basis")
      .def_readonly("shapes", &Basis::shapes)
      .def_readonly("frequencies", &Basis::frequencies)
      .def_readonly("cutoff", &Basis::cutoff);
  m.def(
      "reduce",
      [](const Shaft& shaft, const VectorXd& springs, const MatrixXd& loads, double frequency,
         Index min_modes, Index max_modes, py::handle checkpoint) {
        return reduce(shaft, springs, loads, frequency, min_modes, max_modes, calling(checkpoint));
      },
      ReleaseGil());

  py::class_<ForceLaw, std::shared_ptr<ForceLaw>>(m, "ForceLaw");
  def_group<Spring, Index, double, double>(m, "springs");
  def_group<Rub, Index, Vector2d, double, double, double, double, double>(m, "rubs");
  def_group<Crack, Index, Vector2d, Eigen::Matrix3Xd>(m, "cracks");
  def_group<Looseness, Index, double, std::vector<double>, std::vector<Eigen::Matrix2d>>(
      m, "loose_bearings");
  m.def("static_forces", &static_forces, ReleaseGil());

  py::class_<Excitation>(m, "Excitation").def(py::init<const Rows&, const std::vector<int>&>());
  py::class_<Pushes>(m, "Pushes").def(py::init<MatrixXd, MatrixXd, MatrixXd, MatrixXd, MatrixXd>());
  py::class_<Transition>(m, "Transition").def(py::init<VectorXd, MatrixXd, Pushes>());
  py::class_<Link>(m, "Link").def(py::init<Eigen::MatrixXf, Pushes, MatrixXd, MatrixXd>());
  py::class_<Stepper>(m, "Stepper")
      .def(py::init([](const VectorXd& state, const VectorXd& ports, const ForceLaws& laws,
                       const Excitation& excitation, double limit, py::handle checkpoint) {
        return Stepper(state, ports, laws, excitation, limit, calling(checkpoint));
      }))
      .def("set_rate", &Stepper::set_rate)
      .def("fade_in", &Stepper::fade_in)
      .def(
          "advance",
          [](Stepper& stepper, const Eigen::Ref<const VectorXd>& speeds, Index substeps,
             RowsView readings, RowsView states) {
            const auto [intervals, failure] = stepper.advance(speeds, substeps, readings, states);
            return std::pair(intervals, static_cast<int>(failure));
          },
          ReleaseGil())
      .def_property(
          "state", [](Stepper& stepper) { return stepper.state(); },
          [](Stepper& stepper, const VectorXd& state) { stepper.state() = state; })
      .def_readwrite("angle", &Stepper::angle);
  m.def("decimate", &decimate, ReleaseGil());
}

}  // namespace rotordyn
