// The reduced linear structure, stepped exactly under forces that are held constant.
//
// States are complex modal coordinates in blocks of eight: four real parts, then their imaginary
// parts. Zeros fill the last block.
#pragma once

#include <Eigen/Core>
#include <vector>
#include <xsimd/xsimd.hpp>

namespace rotordyn {

/// What forces do over one step.
struct Pushes {
  Eigen::MatrixXd steady;      ///< one column: what the constant load adds to the state
  Eigen::MatrixXd from_ports;  ///< what a unit force at each port adds
  /// What the last step's unit force at each port has become, then what each unit load adds. Zeros
  /// make a multiple of four columns.
  Eigen::MatrixXd from_inputs;
  Eigen::MatrixXd flexibility;  ///< (ports, ports): the motion that a unit force adds
  Eigen::MatrixXd feedthrough;  ///< (ports, sensors): the same, at the sensors
};

/// How a step changes up to the next speed, in the modes of this one.
struct Link {
  Eigen::MatrixXf coupling;  ///< the change of the free step; small, so single precision will do
  Pushes pushes;             ///< at the next speed
  Eigen::MatrixXd up, down;  ///< into the next speed's modes, and back
};

/// One step at one speed, in that speed's own modes.
struct Transition {
  Eigen::VectorXd factors;  ///< by which a free step multiplies each mode
  Eigen::MatrixXd readers;  ///< columns that read the ports, then the sensors; a multiple of four
  Pushes pushes;
};

class ModalState {
 public:
  /// `state` is in the modes of `transitions[index]`. There is a link between every two of the
  /// rising `speeds`.
  void set_steps(std::vector<double> speeds, std::vector<Transition> transitions,
                 std::vector<Link> links, std::size_t index);

  /// Interpolates the steps that follow.
  void use_speed(double speed) {
    if (speed != speed_ && !links_.empty()) interpolate(speed);
  }

  /// Takes a step under the first `n_inputs`, and finds the first `n_outputs`. These still lack
  /// the step's own forces at the ports, which go into `inputs` afterwards.
  [[gnu::always_inline]] void step(Eigen::Index n_inputs, Eigen::Index n_outputs) {
    const double* drift = pushes.steady.data();
    if (share_ != 0) {
      couple();
      drift = drift_.data();
    }
    for (Eigen::Index j = 4; j < n_inputs; j += 4) {
      sweep<4, 0>(drift, drift_.data(), j);
      drift = drift_.data();
    }
    if (n_outputs > 2) {
      sweep<4, 4>(drift, state.data(), 0);
    } else if (n_inputs > 2) {
      sweep<4, 2>(drift, state.data(), 0);
    } else {
      sweep<2, 2>(drift, state.data(), 0);
    }
    for (Eigen::Index j = 4; j < n_outputs; j += 4) sweep<0, 4>(state.data(), nullptr, j);
  }

  /// Adds the last step's forces at the ports to `state`, which the next step would do otherwise.
  void absorb();

  Eigen::VectorXd state;
  Eigen::VectorXd inputs;  ///< the forces at the ports, then the loads
  Eigen::VectorXd outputs;
  Pushes pushes;  ///< at the speed in use

 private:
  using Lanes = xsimd::batch<double>;

  void interpolate(double speed);
  /// Puts the steady load and the coupling of the modes into `drift_`.
  void couple();

  /// One pass over the state, which costs little more than its loads from memory. It adds inputs
  /// from the `first` on to `source` and stores that in `target`, or reads outputs from the `first`
  /// on. If it does both, it also adds the target's own free step.
  template <int Inputs, int Outputs>
  [[gnu::always_inline]] void sweep(const double* source, double* target, Eigen::Index first) {
    const auto at = [](const double* values) { return Lanes::load_unaligned(values); };
    const Eigen::Index n = state.size();
    const double* factors = transitions_[index_].factors.data();
    const double* columns = pushes.from_inputs.data() + (Inputs ? first * n : 0);
    const double* readers = transitions_[index_].readers.data() + (Outputs ? first * n : 0);
    Lanes weights[4], sums[4] = {0.0, 0.0, 0.0, 0.0};
    for (int j = 0; j < Inputs; ++j) weights[j] = inputs[first + j];
    for (Eigen::Index block = 0; block < n; block += 8) {
      for (std::size_t lane = 0; lane < 4; lane += Lanes::size) {
        const Eigen::Index re = block + lane, im = re + 4;
        Lanes x = at(source + re), y = at(source + im);
        if constexpr (Inputs && Outputs) {
          const Lanes a = at(factors + re), b = at(factors + im);
          const Lanes u = at(target + re), v = at(target + im);
          x = x + a * u - b * v;
          y = y + b * u + a * v;
        }
        if constexpr (Inputs > 0) {
          // A sum apart keeps the chain short. The ports' forces are the last to be known.
          const auto push = [&](int j, Eigen::Index i) {
            return weights[j] * at(columns + j * n + i);
          };
          if constexpr (Inputs == 4) {
            x = x + push(3, re) + push(2, re);
            y = y + push(3, im) + push(2, im);
          }
          x += push(1, re) + push(0, re);
          y += push(1, im) + push(0, im);
          x.store_unaligned(target + re);
          y.store_unaligned(target + im);
        }
        for (int j = 0; j < Outputs; ++j) {
          sums[j] += x * at(readers + j * n + re) + y * at(readers + j * n + im);
        }
      }
    }
    for (int j = 0; j < Outputs; j += Lanes::size) {
      xsimd::haddp(sums + j).store_unaligned(&outputs[first + j]);
    }
  }

  std::vector<double> speeds_;
  std::vector<Transition> transitions_;
  std::vector<Link> links_;
  std::size_t index_ = 0;
  double speed_ = 0, share_ = 0;  ///< of the way to the next speed
  Eigen::VectorXd drift_;
  Eigen::VectorXf rounded_, coupled_;
};

}  // namespace rotordyn
