#include "dynamics/modal_state.hpp"

#include "dynamics/speed_table.hpp"

namespace rotordyn {

void ModalState::set_steps(std::vector<double> speeds, std::vector<Transition> transitions,
                           std::vector<Link> links, std::size_t index) {
  speeds_ = std::move(speeds);
  transitions_ = std::move(transitions);
  links_ = std::move(links);
  index_ = index;
  speed_ = speeds_[index];
  share_ = 0;
  pushes = transitions_[index].pushes;
  inputs.setZero(pushes.from_inputs.cols());
  outputs.setZero(transitions_[index].readers.cols());
  drift_.resize(state.size());
  rounded_.resize(state.size());
  coupled_.resize(state.size());
}

void ModalState::absorb() {
  for (Eigen::Index j = 0; j < pushes.from_ports.cols(); ++j) {
    state += inputs[j] * pushes.from_ports.col(j);
    inputs[j] = 0;
  }
}

void ModalState::interpolate(double speed) {
  absorb();
  speed_ = speed;
  const Bracket at(speeds_, speed);
  const std::size_t wanted = at.share < 1 ? at.lower : at.upper;
  share_ = at.share < 1 ? at.share : 0;
  while (index_ != wanted) {
    drift_.noalias() = (index_ < wanted ? links_[index_++].up : links_[--index_].down) * state;
    state = drift_;
  }
  const Pushes& own = transitions_[index_].pushes;
  const Pushes& next = share_ == 0 ? own : links_[index_].pushes;
  for (const auto part : {&Pushes::steady, &Pushes::from_ports, &Pushes::from_inputs,
                          &Pushes::flexibility, &Pushes::feedthrough}) {
    pushes.*part = at.blend(own.*part, next.*part);
  }
}

void ModalState::couple() {
  absorb();
  // Scaled up, a faint motion stays clear of the slow subnormal numbers.
  const double scale = 1e15 / (state.lpNorm<Eigen::Infinity>() + 1e-200);
  rounded_ = (scale * state).cast<float>();
  coupled_.noalias() = links_[index_].coupling * rounded_;
  drift_ = pushes.steady + share_ / scale * coupled_.cast<double>();
}

}  // namespace rotordyn
