#include "film/film_law.hpp"

#include "film/roughness.hpp"

namespace rotordyn::film {
namespace {

// Slopes only steer Newton's method, and losses only drive slow states, so they last this many
// steps.
constexpr int kSlopesLife = 8;

// An impact may press the mean planes of rough surfaces into each other, but not by more than this.
constexpr double kCrushedRatio = -1.5;

PortVector ports_of(const Film& film, const Eigen::VectorXd& all, Eigen::Index first) {
  if (film.tilt) return all.segment<4>(first);
  return {all[first], all[first + 1], 0, 0};
}

}  // namespace

FilmLaw::FilmLaw(std::vector<Bearing> bearings, std::vector<BearingState> states, double speed,
                 Eigen::Index port, Checkpoint checkpoint)
    : set_(std::move(bearings)), speed_(speed), slopes_age_(kSlopesLife) {
  for (int b = 0; b < set_.size(); ++b) {
    int index = 0;
    for (const Film& film : set_.bearing(b).films) {
      tracks_.push_back({b, index++, port, surfaces_of(film).sigma * film.clearance});
      port += film.ports();
    }
  }
  set_.states = std::move(states);
  set_.checkpoint = std::move(checkpoint);
  set_.settle(speed);
  set_.hold_liners();
}

// A film's force follows its velocity, so that is extrapolated too.
void FilmLaw::predict(Step& step) {
  for (Track& track : tracks_) {
    for (int a = 0; a < film_of(track).ports(); ++a) {
      const double move = step.end[track.port + a] - step.start[track.port + a];
      step.end[track.port + a] += move - std::exchange(track.last_move[a], move);
    }
  }
}

void FilmLaw::follow(const Step& step) {
  for (const Track& track : tracks_) {
    const PortVector start = ports_of(film_of(track), step.start, track.port);
    const PortVector end = ports_of(film_of(track), step.end, track.port);
    set_.states[track.bearing].position[track.film] = (start + end) / 2;
    set_.states[track.bearing].velocity[track.film] = (end - start) * step.rate;
  }
}

double FilmLaw::add_forces(const Step& step, PortForces& forces) {
  follow(step);
  if (evaluations_++ > 0 || slopes_age_ >= kSlopesLife) slopes_age_ = 0;
  set_.evaluate(step.speed, slopes_age_ == 0);
  forces.idle = false;
  double trust = kAnyCorrection;
  for (const Track& track : tracks_) {
    trust = std::min(trust, film_of(track).tilt ? add_film<4>(track, step, forces)
                                                : add_film<2>(track, step, forces));
    if (track.film == 0 && film_of(track).holes) add_holes(track, step, forces);
  }
  // In a hard impact the missing stiffness can stall Newton's method just short of the radius.
  return std::min(trust * std::max(1.0, evaluations_ / 4.0), forces.stride);
}

template <int Ports>
double FilmLaw::add_film(const Track& track, const Step& step, PortForces& forces) const {
  const Film& film = film_of(track);
  const BearingState& state = set_.states[track.bearing];
  forces.force.segment<Ports>(track.port) +=
      set_.loads(track.bearing, track.film).force.head<Ports>();
  forces.jacobian.block<Ports, Ports>(track.port, track.port) -=
      set_.resistance(track.bearing, track.film, step.rate).topLeftCorner<Ports, Ports>();

  // A correction must be small beside the motion that makes the pressure, and beside the gap.
  const PortVector& position = state.position[track.film];
  const double motion =
      (state.velocity[track.film].norm() + step.speed * position.norm()) / step.rate;
  const double gap = thinnest(film, position);
  forces.stride = std::min(forces.stride, std::max(gap, 2 * track.sigma));
  const double room = gap > 2 * kContactRatio * track.sigma ? 0.02 * gap : 0.1 * track.sigma;
  return std::min(0.05 * motion + 1e-7 * film.clearance, room);
}

void FilmLaw::add_holes(const Track& inner, const Step& step, PortForces& forces) const {
  const auto [force, damping] = set_.hole_response(inner.bearing);
  const Eigen::Index ports[] = {inner.port, inner.port + film_of(inner).ports()};
  for (int f = 0; f < 2; ++f) {
    forces.force.segment<2>(ports[f]) += force.segment<2>(2 * f);
    for (int g = 0; g < 2; ++g) {
      forces.jacobian.block<2, 2>(ports[f], ports[g]) -=
          step.rate * damping.block<2, 2>(2 * f, 2 * g);
    }
  }
}

void FilmLaw::commit(const Step& step) {
  for (Track& track : tracks_) {
    const double gap = thinnest(film_of(track), ports_of(film_of(track), step.end, track.port));
    intact_ = intact_ && gap > kCrushedRatio * track.sigma;
    track.thinnest = std::min(track.thinnest, oil_thickness(gap, track.sigma));
    track.asperity_load =
        std::max(track.asperity_load, set_.loads(track.bearing, track.film).asperity_load);
  }
  follow(step);
  set_.advance(1 / step.rate, memory);
  speed_ = step.speed;
  evaluations_ = 0;
  ++slopes_age_;
}

Eigen::Index FilmLaw::n_states() const { return 3 * static_cast<Eigen::Index>(tracks_.size()); }

double* FilmLaw::report(double* states) {
  for (const Track& track : tracks_) {
    if (track.film == 0) *states++ = track.thinnest;
    states[-1] = std::min(states[-1], track.thinnest);
  }
  for (const Track& track : tracks_) {
    if (track.film == 1)
      *states++ = speed_ > 0 ? set_.states[track.bearing].ring_speed / speed_ : 0;
  }
  for (const Track& track : tracks_) {
    *states++ =
        film_of(track).oil.supply_temperature + set_.states[track.bearing].heating[track.film];
  }
  for (Track& track : tracks_) {
    *states++ = std::exchange(track.asperity_load, 0);
    track.thinnest = INFINITY;
  }
  return states;
}

}  // namespace rotordyn::film
