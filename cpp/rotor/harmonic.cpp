#include "rotor/harmonic.hpp"

namespace rotordyn {
namespace {

using Complex = std::complex<double>;
using Eigen::Index;

/// The planes are interleaved, to keep the band narrow: planar coordinate i has x at 2i, y at 2i
/// + 1.
using DynamicStiffness = Banded<Complex, 7>;

void factorise(DynamicStiffness& z, const Shaft& shaft, double speed, double frequency,
               const std::vector<Index>& support_nodes, const Complex* impedance) {
  z.set_zero();
  const Complex elastic(1, frequency * shaft.damping), gyroscopic(0, frequency * speed);
  for (Index i = 0; i < shaft.size(); ++i) {
    for (Index j = shaft.mass.first_column(i); j < shaft.mass.end_column(i); ++j) {
      z(2 * i, 2 * j) = z(2 * i + 1, 2 * j + 1) =
          elastic * shaft.stiffness(i, j) - frequency * frequency * shaft.mass(i, j);
      z(2 * i + 1, 2 * j) = -(z(2 * i, 2 * j + 1) = gyroscopic * shaft.polar_inertia(i, j));
    }
  }
  for (const Index node : support_nodes) {
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 2; ++j) z(4 * node + i, 4 * node + j) += *impedance++;
    }
  }
  z.factorise();
}

/// Reads each row as a table with `n` rows, and transposes that.
ComplexRows regroup(const ComplexRows& vectors, Index n) {
  ComplexRows result(vectors.rows(), vectors.cols());
  const Index m = vectors.cols() / n;
  for (Index r = 0; r < vectors.rows(); ++r) {
    for (Index i = 0; i < vectors.cols(); ++i) result(r, i % m * n + i / m) = vectors(r, i);
  }
  return result;
}

}  // namespace

ComplexRows receptances(const Shaft& shaft, const Eigen::VectorXd& speeds,
                        const Eigen::VectorXd& frequencies, const std::vector<Index>& support_nodes,
                        const ComplexRows& impedances, const ComplexRows& forces,
                        const ComplexRows& sensors) {
  const ComplexRows inputs = regroup(forces, 2), outputs = regroup(sensors, 2);
  std::vector<std::pair<Index, Index>> read;  // a sensor reads only a few coordinates
  for (Index out = 0; out < outputs.rows(); ++out) {
    for (Index i = 0; i < outputs.cols(); ++i) {
      if (outputs(out, i) != 0.0) read.emplace_back(out, i);
    }
  }
  ComplexRows result = ComplexRows::Zero(speeds.size(), outputs.rows() * inputs.rows());
  DynamicStiffness z(2 * shaft.size());
  for (Index k = 0; k < speeds.size(); ++k) {
    factorise(z, shaft, speeds[k], frequencies[k], support_nodes, impedances.row(k).data());
    for (Index in = 0; in < inputs.rows(); ++in) {
      const Eigen::VectorXcd motion = z.solve(inputs.row(in).transpose());
      for (const auto& [out, i] : read) {
        result(k, out * inputs.rows() + in) += outputs(out, i) * motion[i];
      }
    }
  }
  return result;
}

ComplexRows deflections(const Shaft& shaft, const std::vector<Index>& support_nodes,
                        const ComplexRows& stiffnesses, const ComplexRows& forces) {
  DynamicStiffness z(2 * shaft.size());
  factorise(z, shaft, 0, 0, support_nodes, stiffnesses.data());
  ComplexRows result = regroup(forces, 2);
  for (auto row : result.rowwise()) row = z.solve(row.transpose()).transpose();
  return regroup(result, shaft.size());
}

}  // namespace rotordyn
