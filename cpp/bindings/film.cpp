#include <pybind11/eigen.h>
#include <pybind11/stl.h>

#include "bindings/checkpoint.hpp"
#include "film/equilibrium.hpp"
#include "film/film_law.hpp"

using namespace py::literals;

void rotordyn::bind_film(py::module_ m) {
  using namespace film;
  using Eigen::MatrixXd;
  using Eigen::VectorXd;

  py::class_<Oil>(m, "Oil").def(py::init<double, double, double, double, double, double>(),
                                "viscosity"_a, "pressure_coefficient"_a,
                                "temperature_coefficient"_a, "density"_a, "specific_heat"_a,
                                "supply_temperature"_a);
  py::class_<AxialRule>(m, "AxialRule")
      .def(py::init<int, VectorXd, VectorXd, MatrixXd>(), "nodes"_a, "position"_a, "weight"_a,
           "stiffness"_a);
  py::class_<Opening>(m, "Opening")
      .def(py::init<double, double, double>(), "angle"_a, "half_arc"_a, "half_width"_a);
  py::class_<Film>(m, "Film").def(py::init<double, double, double, Oil, bool, bool, double, int,
                                           AxialRule, std::vector<Opening>, double, int, Opening,
                                           double, double, double, double, double, double>(),
                                  "radius"_a, "length"_a, "clearance"_a, "oil"_a, "guembel"_a,
                                  "tilt"_a, "compliance"_a, "columns"_a, "axial"_a, "feeds"_a,
                                  "supply_pressure"_a, "holes"_a, "hole"_a, "inner_roughness"_a,
                                  "outer_roughness"_a, "asperity_pressure"_a, "asperity_friction"_a,
                                  "wall_conductance"_a, "heat_capacity"_a);
  py::class_<Bearing>(m, "Bearing")
      .def(py::init<std::vector<Film>, double>(), "films"_a, "ring_inertia"_a);

  py::class_<FilmLoads>(m, "FilmLoads")
      .def_readonly("force", &FilmLoads::force)
      .def_readonly("power", &FilmLoads::power)
      .def_readonly("side_flow", &FilmLoads::side_flow)
      .def_readonly("asperity_load", &FilmLoads::asperity_load);
  py::class_<BearingState>(m, "BearingState")
      .def_readonly("position", &BearingState::position)
      .def_readonly("heating", &BearingState::heating)
      .def_readonly("ring_speed", &BearingState::ring_speed);
  using Steady = SteadyBearing::Result;
  py::class_<Steady>(m, "Steady")
      .def_readonly("state", &Steady::state)
      .def_readonly("loads", &Steady::loads)
      .def_readonly("pressure", &Steady::pressure)
      .def_readonly("thinnest", &Steady::thinnest)
      .def_readonly("grounded", &Steady::grounded)
      .def_readonly("stiffness", &Steady::stiffness)
      .def_readonly("damping", &Steady::damping);

  py::class_<Support>(m, "Support")
      .def(py::init<MatrixXd, MatrixXd, VectorXd, VectorXd>(), "by_position"_a, "by_force"_a,
           "target"_a, "expected_forces"_a);
  m.def(
      "equilibrium",
      [](const std::vector<Bearing>& bearings, double speed, const Support& support,
         py::handle checkpoint) {
        return equilibrium(bearings, speed, support, calling(checkpoint));
      },
      ReleaseGil());

  py::class_<FilmLaw, ForceLaw, std::shared_ptr<FilmLaw>>(m, "FilmLaw")
      .def(py::init([](std::vector<Bearing> bearings, std::vector<BearingState> states,
                       double speed, Eigen::Index first_port, py::handle checkpoint) {
        const py::gil_scoped_release release;
        return std::make_shared<FilmLaw>(std::move(bearings), std::move(states), speed, first_port,
                                         calling(checkpoint));
      }))
      .def_readwrite("memory", &FilmLaw::memory);
}
