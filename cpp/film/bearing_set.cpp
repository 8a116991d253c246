#include "film/bearing_set.hpp"

#include <algorithm>
#include <cmath>

#include "film/barus.hpp"

namespace rotordyn::film {
namespace {

// How far the cavity may lag in a time step and at an equilibrium.
constexpr double kStepTolerance = 0.25;
constexpr double kSteadyTolerance = 1e-10;

// Pa. A hole that would run dry keeps this pressure, so that its flow stays continuous.
constexpr double kLeastHolePressure = 10;

}  // namespace

BearingSet::BearingSet(std::vector<Bearing> bearings)
    : states(bearings.size()),
      bearings_(std::move(bearings)),
      places_(bearings_.size()),
      loads_(bearings_.size()) {
  std::vector<std::vector<Film>> groups;
  std::vector<std::vector<Place*>> members;
  for (int b = 0; b < size(); ++b) {
    holes_.emplace_back(bearings_[b].films[0].holes);
    for (std::size_t f = 0; f < bearings_[b].films.size(); ++f) {
      const Film& film = bearings_[b].films[f];
      const auto fits = [&film](const std::vector<Film>& group) {
        return group.size() < kLanes && same_layout(group[0], film);
      };
      const std::size_t g = std::find_if(groups.begin(), groups.end(), fits) - groups.begin();
      groups.resize(std::max(groups.size(), g + 1));
      members.resize(groups.size());
      groups[g].push_back(film);
      members[g].push_back(&places_[b][f]);
    }
  }
  for (std::size_t g = 0; g < groups.size(); ++g) {
    batches_.push_back(Reynolds::make(groups[g]));
    int lane = 0;
    for (Place* place : members[g]) *place = {batches_.back().get(), lane++};
  }
}

void BearingSet::solve(double speed, bool steady, bool slopes) {
  speed_ = speed;
  for (int b = 0; b < size(); ++b) {
    const BearingState& state = states[b];
    for (std::size_t f = 0; f < bearings_[b].films.size(); ++f) {
      const Film& film = bearings_[b].films[f];
      Motion& motion = places_[b][f].batch->motion;
      const int l = places_[b][f].lane;
      for (int a = 0; a < film.ports(); ++a) {
        lane(motion.position[a], l) = state.position[f][a];
        lane(motion.velocity[a], l) = state.velocity[f][a];
      }
      lane(motion.inner_speed, l) = f == 0 ? speed : state.ring_speed;
      lane(motion.outer_speed, l) = f == 0 ? state.ring_speed : 0;
      lane(motion.grid_angle, l) = state.ring_angle;
      lane(motion.grid_speed, l) = steady ? 0 : state.ring_speed;
      lane(motion.viscosity, l) =
          film.oil.viscosity * std::exp(-film.oil.temperature_coefficient * state.heating[f]);
      for (int k = 0; k < film.holes; ++k) {
        lane(motion.hole_pressure[k], l) = end_pressure(b, static_cast<int>(f), k);
      }
    }
  }
  for (const auto& batch : batches_) {
    if (steady || slopes) checkpoint();
    batch->solve(steady ? kSteadyTolerance : kStepTolerance, checkpoint);
    if (steady || slopes) batch->find_losses();
    if (slopes || (!steady && batch->outgrew_slopes())) batch->find_slopes();
  }
  for (int b = 0; b < size(); ++b) {
    for (int f = 0; f <= int{bearings_[b].has_ring()}; ++f) loads_[b][f] = collect(b, f);
    for (int k = 0; k < bearings_[b].films[0].holes; ++k) holes_[b][k].balance = hole_balance(b, k);
  }
}

void BearingSet::evaluate(double speed, bool thorough) { solve(speed, false, thorough); }

// Oil has to be pushed inwards against its centrifugal head.
double BearingSet::end_pressure(int b, int f, int k) const {
  const Film &film = bearings_[b].films[f], &rim = bearings_[b].films[1];
  const double head = 0.5 * film.oil.density * states[b].ring_speed * states[b].ring_speed *
                      (rim.radius * rim.radius - film.radius * film.radius);
  return std::max(holes_[b][k].pressure - head, kLeastHolePressure);
}

BearingSet::HoleBalance BearingSet::hole_balance(int b, int k) const {
  double flow = 0, conductance = 0;
  Eigen::Vector4d pumping, push;
  for (int f = 0; f < 2; ++f) {
    const auto [batch, l] = places_[b][f];
    const Loads& loads = batch->loads;
    const double pressure = lane(batch->motion.hole_pressure[k], l);
    const bool dry = f == 0 && pressure <= kLeastHolePressure;
    const double x =
        std::min(bearings_[b].films[f].oil.pressure_coefficient * pressure, kLastBarus);
    flow += lane(loads.hole_flow[k], l);
    conductance += dry ? 0 : lane(loads.hole_conductance[k], l);
    for (int a = 0; a < 2; ++a) {
      pumping[2 * f + a] = lane(loads.hole_pumping[a][k], l);
      push[2 * f + a] = dry ? 0 : pumping[2 * f + a] / (1 - x);
    }
  }
  const double rise = -flow / conductance, least = kLeastHolePressure - holes_[b][k].pressure;
  if (rise < least) return {least, Eigen::Vector4d::Zero(), push};
  return {rise, pumping * (-1 / conductance), push};
}

std::pair<Eigen::Vector4d, Eigen::Matrix4d> BearingSet::hole_response(int b) const {
  Eigen::Vector4d force = Eigen::Vector4d::Zero();
  Eigen::Matrix4d damping = Eigen::Matrix4d::Zero();
  for (const Hole& hole : holes_[b]) {
    force += hole.balance.rise * hole.balance.push;
    damping -= hole.balance.push * hole.balance.by_velocity.transpose();
  }
  return {force, damping};
}

void BearingSet::advance(double step, double memory) {
  for (int b = 0; b < size(); ++b) {
    const Bearing& bearing = bearings_[b];
    BearingState& state = states[b];
    const std::array<FilmLoads, 2>& films = loads_[b];
    Eigen::Vector4d faster;  // than at the last evaluation, in x and y of each film
    for (std::size_t f = 0; f < bearing.films.size(); ++f) {
      const Film& film = bearing.films[f];
      const auto [batch, l] = places_[b][f];
      for (int a = 0; a < film.ports(); ++a) {
        const double more = state.velocity[f][a] - lane(batch->motion.velocity[a], l);
        lane(batch->motion.faster[a], l) = more;
        if (a < 2) faster[2 * f + a] = more;
      }
      if (!film.thermal()) continue;
      const double loss = cooling(film, films[f]);
      const double inertia = std::min(film.heat_capacity, memory * loss) / step;
      state.heating[f] = (inertia * state.heating[f] + films[f].power) / (inertia + loss);
    }
    if (!bearing.has_ring()) continue;
    for (Hole& hole : holes_[b]) {
      const double correction = hole.balance.rise + hole.balance.by_velocity.dot(faster);
      hole.trend += 0.5 * correction;
      hole.pressure += correction + hole.trend;
      if (hole.pressure <= kLeastHolePressure) {
        hole.pressure = kLeastHolePressure;
        hole.trend = 0;
      }
    }
    const RingTorque torque = ring_torque(films[0], films[1], speed_);
    const double inertia = std::min(bearing.ring_inertia, memory * torque.resisting) / step;
    state.ring_speed = (inertia * state.ring_speed + torque.driving) / (inertia + torque.resisting);
    state.ring_angle += step * state.ring_speed;
    if (std::abs(state.ring_angle) > kPi)
      state.ring_angle = std::remainder(state.ring_angle, 2 * kPi);
  }
  for (const auto& batch : batches_) batch->advance_liners(step);
}

bool BearingSet::settle(double speed, double dent_rate) {
  constexpr int kMostPasses = 2000;
  constexpr double kTolerance = 1e-8;
  const bool has_holes =
      std::ranges::any_of(holes_, [](const auto& holes) { return !holes.empty(); });
  const bool compliant =
      std::ranges::any_of(bearings_, [](const Bearing& b) { return b.films[0].compliance > 0; });
  for (int pass = 0; pass < kMostPasses; ++pass) {
    solve(speed, true, has_holes);
    double change = 0;
    for (const auto& batch : batches_) {
      change = std::max(change, batch->relax_liners(speed, dent_rate));
    }
    for (int b = 0; b < size(); ++b) {
      const Film& film = bearings_[b].films.back();
      const double scale =
          film.supply_pressure + 1e3 +
          film.oil.viscosity * std::abs(speed) * std::pow(film.radius / film.clearance, 2);
      for (int k = 0; k < film.holes; ++k) {
        const double correction = holes_[b][k].balance.rise;
        holes_[b][k].pressure += correction * (pass < 20 ? 1.0 : 0.5);
        change = std::max(change, std::abs(correction) / (scale + holes_[b][k].pressure));
      }
    }
    // New dents are only expected by the second pass.
    if (change < kTolerance && (pass > 0 || !compliant)) return true;
    if (!std::isfinite(change)) break;
  }
  return false;
}

void BearingSet::hold_liners() {
  for (const auto& batch : batches_) batch->hold_liners();
}

double BearingSet::gyroscopic(int b, int f) const {
  const double half_length = 0.5 * bearings_[b].films[f].length;
  return f == 1 ? bearings_[b].ring_inertia * states[b].ring_speed / (half_length * half_length)
                : 0;
}

FilmLoads BearingSet::collect(int b, int f) const {
  const auto [batch, l] = places_[b][f];
  const PortVector& position = states[b].position[f];
  FilmLoads film;
  for (int a = 0; a < bearings_[b].films[f].ports(); ++a)
    film.force[a] = lane(batch->loads.force[a], l);
  film.drag = lane(batch->loads.drag, l) + lane(batch->loads.dry_drag, l);
  film.side_flow = lane(batch->loads.side_flow, l);
  film.asperity_load = lane(batch->loads.asperity_load, l);
  // By parts, the shear that the pressure gradient puts on each surface is half the couple.
  film.pressure_torque = 0.5 * (position[0] * film.force[1] - position[1] * film.force[0] +
                                position[2] * film.force[3] - position[3] * film.force[2]);
  const double inner = lane(batch->motion.inner_speed, l),
               outer = lane(batch->motion.outer_speed, l);
  film.power = film.drag * (inner - outer) * (inner - outer) +
               film.pressure_torque * (inner + outer) - film.force.dot(states[b].velocity[f]);
  if (bearings_[b].films[f].tilt) {
    film.force[2] -= gyroscopic(b, f) * states[b].velocity[f][3];
    film.force[3] += gyroscopic(b, f) * states[b].velocity[f][2];
  }
  return film;
}

PortMatrix BearingSet::resistance(int b, int f, double steps_per_second) const {
  const auto [batch, l] = places_[b][f];
  const Loads& loads = batch->loads;
  const int ports = bearings_[b].films[f].ports();
  const double mean_speed = 0.5 * lane(batch->motion.inner_speed + batch->motion.outer_speed, l);
  PortMatrix matrix = PortMatrix::Zero();
  for (int a = 0; a < ports; ++a) {
    for (int c = 0; c < ports; ++c) {
      const double wedge = (c % 2 ? mean_speed : -mean_speed) * lane(loads.damping[a][c ^ 1], l);
      matrix(a, c) = steps_per_second * lane(loads.damping[a][c], l) +
                     0.5 * (wedge + lane(loads.contact_stiffness[a][c], l));
    }
  }
  if (ports == 4) {
    matrix(2, 3) += steps_per_second * gyroscopic(b, f);
    matrix(3, 2) -= steps_per_second * gyroscopic(b, f);
  }
  return matrix;
}

Eigen::MatrixXd BearingSet::pressure(int b, int f) const {
  return places_[b][f].batch->pressure(places_[b][f].lane);
}

}  // namespace rotordyn::film
