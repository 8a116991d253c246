// Newton's method for the local forces, on the ports alone.
#pragma once

#include "dynamics/force_law.hpp"

namespace rotordyn {

/// Solves `step.end = unloaded + flexibility * force(step)` for a number of `Ports`, which may be
/// Eigen::Dynamic.
template <int Ports>
class PortSolver {
 public:
  using Vector = Eigen::Matrix<double, Ports, 1>;
  using Matrix = Eigen::Matrix<double, Ports, Ports>;

  /// The arguments must outlive the solver and keep their sizes.
  PortSolver(const ForceLaws& laws, Step& step, const Eigen::MatrixXd& flexibility)
      : laws_(laws),
        step_(step),
        n_(flexibility.rows()),
        forces_{Eigen::VectorXd::Zero(n_), Eigen::MatrixXd::Zero(n_, n_)},
        flexibility_(flexibility.data(), n_, n_),
        jacobian_(forces_.jacobian.data(), n_, n_),
        force_(forces_.force.data(), n_),
        end_(step.end.data(), n_),
        offset_(Vector::Zero(n_)),
        residual_(offset_),
        correction_(offset_),
        pivots_(offset_),
        unit_(Matrix::Identity(n_, n_)),
        tangent_(unit_) {}

  /// Starts from the guess in `step.end`. Returns whether it converged.
  bool solve(const double* unloaded) {
    linearise();
    return correct(unloaded) || iterate(unloaded);
  }

  const Eigen::Map<Vector>& force() const { return force_; }
  Eigen::Index size() const { return Ports == Eigen::Dynamic ? n_ : Ports; }

 private:
  /// For two ports Eigen would take the product entry by entry.
  static auto times(const auto& matrix, const auto& vector) {
    if constexpr (Ports == 2) {
      return Vector(matrix.col(0) * vector[0] + matrix.col(1) * vector[1]);
    } else {
      return matrix.lazyProduct(vector);
    }
  }

  /// Evaluates the laws at the guess in `step.end`.
  void linearise() {
    if (step_.rate == 0) step_.start = step_.end;
    force_.setZero();
    jacobian_.setZero();
    forces_.idle = true;
    forces_.stride = trust_ = kAnyCorrection;
    for (const auto& law : laws_) trust_ = std::min(trust_, law->add_forces(step_, forces_));
    if (forces_.idle) return;
    if (step_.rate == 0) jacobian_ *= 2;  // the start moves with the end
    offset_ = times(flexibility_, force_) - end_;
    if constexpr (Ports == 2) {
      const Vector first = Vector(1, 0) - times(flexibility_, jacobian_.col(0));
      const Vector second = Vector(0, 1) - times(flexibility_, jacobian_.col(1));
      const double scale = 1 / (first.x() * second.y() - first.y() * second.x());
      tangent_.col(0) = scale * Vector(second.y(), -first.y());
      tangent_.col(1) = scale * Vector(-second.x(), first.x());
    } else {
      tangent_ = unit_ - flexibility_.lazyProduct(jacobian_);
    }
  }

  void find_residual(const double* unloaded) {
    const Eigen::Map<const Vector> free(unloaded, size());
    if (forces_.idle) {
      residual_ = free - end_;
    } else {
      residual_ = free + offset_;
    }
  }

  /// Takes one of Newton's steps. Returns whether that stayed where the linearisation holds.
  bool correct(const double* unloaded) {
    find_residual(unloaded);
    if (forces_.idle) {
      correction_ = residual_;
    } else if constexpr (Ports == 2) {
      correction_ = times(tangent_, residual_);
    } else {
      eliminate(tangent_, correction_ = residual_);
    }
    const double length = correction_.template lpNorm<Eigen::Infinity>();
    if (length <= trust_) [[likely]] {
      end_ += correction_;
      if (!forces_.idle) force_ += times(jacobian_, correction_);
      return true;
    }
    end_ += (correction_ *= std::min(forces_.stride / length, 1.0));
    return false;
  }

  [[gnu::noinline, gnu::flatten]] bool iterate(const double* unloaded) {
    // Entering a stiff contact overshoots once, so the first corrections are taken whole.
    constexpr int kUndamped = 6, kMaxIterations = 400, kMaxHalvings = 20;
    double best = kAnyCorrection;
    for (int iteration = 1, halvings = 0; iteration < kMaxIterations; ++iteration) {
      linearise();
      if (iteration >= kUndamped) {
        find_residual(unloaded);
        const bool is_free = forces_.idle && residual_.norm() <= trust_;
        if (!is_free && residual_.norm() >= best && ++halvings < kMaxHalvings) {
          end_ -= (correction_ /= 2);
          continue;
        }
        best = residual_.norm();
        halvings = 0;
      }
      if (correct(unloaded)) return true;
    }
    return false;
  }

  /// Solves in place by Gauss-Jordan with partial pivoting. Whole columns suit the vector units,
  /// and at these sizes Eigen's LU spends most of its time on partial ones.
  void eliminate(Matrix& matrix, Vector& side) {
    const Eigen::Index n = side.size();
    for (Eigen::Index k = 0; k < n; ++k) {
      Eigen::Index pivot = k;
      for (Eigen::Index i = k + 1; i < n; ++i) {
        if (std::abs(matrix(i, k)) > 10 * std::abs(matrix(pivot, k))) pivot = i;
      }
      if (pivot != k) {
        matrix.row(k).swap(matrix.row(pivot));
        std::swap(side[k], side[pivot]);
      }
      const double diagonal = pivots_[k] = matrix(k, k);
      matrix.col(k) = (matrix.col(k) - diagonal * unit_.col(k)) * (1 / diagonal);
      for (auto j = k + 1; j < n; ++j) matrix.col(j) -= double{matrix(k, j)} * matrix.col(k);
      side -= double{side[k]} * matrix.col(k);
    }
    side.array() /= pivots_.array();
  }

  const ForceLaws& laws_;
  Step& step_;
  Eigen::Index n_;
  PortForces forces_;
  Eigen::Map<const Matrix> flexibility_;
  Eigen::Map<Matrix> jacobian_;
  Eigen::Map<Vector> force_, end_;
  Vector offset_, residual_, correction_, pivots_;
  Matrix unit_;
  Matrix tangent_;  ///< inverted, for two ports
  double trust_ = 0;
};

}  // namespace rotordyn
