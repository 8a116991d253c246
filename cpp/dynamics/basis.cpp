#include "dynamics/basis.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <limits>

namespace rotordyn {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A growing set of mass-orthonormal shapes.
struct Span {
  void reserve(Index columns) {
    shapes.conservativeResize(mass.size(), columns);
    momenta.conservativeResize(mass.size(), columns);
  }

  /// Adds what is new in `v`, if its norm is over `least`. Returns that norm.
  double add(VectorXd v, double least = -1) {
    for (int pass = 0; pass < 2; ++pass) {  // the second removes the first one's rounding
      v.noalias() -= shapes.leftCols(size) * (momenta.leftCols(size).transpose() * v);
    }
    const VectorXd momentum = mass * v;
    const double norm = std::sqrt(v.dot(momentum));
    if (!(norm <= least)) {
      shapes.col(size) = v / norm;
      momenta.col(size++) = momentum / norm;
    }
    return norm;
  }

  const PlanarMatrix& mass;
  MatrixXd shapes{}, momenta{};
  Index size = 0;
};

/// Lanczos iteration on K^-1 M. Of its Ritz values, about the lower half have converged.
Basis lowest_modes(const PlanarMatrix& mass, const PlanarMatrix& factored_stiffness,
                   double frequency, Index min_modes, Index max_modes,
                   const Checkpoint& checkpoint) {
  constexpr Index kSpare = 8;
  const Index n = mass.size();
  Span krylov{mass};
  VectorXd diagonal, off_diagonal;
  VectorXd v = VectorXd::NullaryExpr(n, [](Index i) { return std::sin(1.0 + i * i); });
  v = factored_stiffness.solve((mass * v).col(0));
  for (Index wanted = min_modes;;) {
    const Index done = krylov.size, steps = std::min(n, 2 * wanted + kSpare);
    krylov.reserve(steps);
    diagonal.conservativeResize(steps);
    off_diagonal.conservativeResize(steps);
    for (Index k = done; k < steps; ++k) {
      checkpoint();
      off_diagonal[k] = krylov.add(v);
      v = factored_stiffness.solve(krylov.momenta.col(k));
      diagonal[k] = v.dot(krylov.momenta.col(k));
    }
    // The solver's test of convergence expects entries of order one.
    const double scale = diagonal.maxCoeff();
    Eigen::SelfAdjointEigenSolver<MatrixXd> ritz;
    ritz.computeFromTridiagonal(diagonal / scale, off_diagonal.tail(steps - 1) / scale);
    const VectorXd frequencies = (scale * ritz.eigenvalues().reverse()).array().abs().rsqrt();
    const Index below = (frequencies.array() < frequency).count();
    const Index kept = std::min(steps, std::clamp(below, min_modes, max_modes));
    if (kept <= wanted || steps == n) {
      return {krylov.shapes * ritz.eigenvectors().rightCols(kept).rowwise().reverse(),
              frequencies.head(kept),
              kept < steps ? frequencies[kept] : std::numeric_limits<double>::infinity()};
    }
    wanted = std::min(max_modes, kept + kept / 2);
  }
}

}  // namespace

Basis reduce(const Shaft& shaft, const VectorXd& springs, const MatrixXd& loads, double frequency,
             Index min_modes, Index max_modes, const Checkpoint& checkpoint) {
  PlanarMatrix stiffness = shaft.stiffness;
  for (Index i = 0; i < shaft.size(); ++i) stiffness(i, i) += springs[i];
  PlanarMatrix factored = stiffness;
  factored.factorise();
  const Basis modes =
      lowest_modes(shaft.mass, factored, frequency, min_modes, max_modes, checkpoint);

  Span found{shaft.mass, modes.shapes, shaft.mass * modes.shapes, modes.shapes.cols()};
  found.reserve(found.size + loads.cols());
  for (const auto& load : loads.colwise()) {
    checkpoint();
    const VectorXd deflection = factored.solve(load);
    const double size = std::sqrt(deflection.dot((shaft.mass * deflection).col(0)));
    if (found.size < shaft.size() && size > 0) found.add(deflection, 1e-11 * size);
  }
  const auto span = found.shapes.leftCols(found.size);

  // Diagonalise the flexibility, not the stiffness: that keeps the low modes accurate.
  const Eigen::LLT<MatrixXd> projected(span.transpose() * (stiffness * span));
  const MatrixXd root = projected.matrixU().solve(MatrixXd::Identity(span.cols(), span.cols()));
  const Eigen::SelfAdjointEigenSolver<MatrixXd> ritz(root.transpose() * root);
  const MatrixXd unit_stiffness = root * ritz.eigenvectors().rowwise().reverse();
  const VectorXd frequencies = unit_stiffness.colwise().norm().cwiseInverse();
  checkpoint();
  return {span * unit_stiffness * frequencies.asDiagonal(), frequencies, modes.cutoff};
}

}  // namespace rotordyn
