// Square matrices whose entries lie within `Half` places of the diagonal.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complex>
#include <vector>

namespace rotordyn {

template <class Scalar, int Half>
class Banded {
 public:
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

  explicit Banded(Eigen::Index size)
      : size_(size), rows_(Rows::Zero(size + Half, kWidth)), pivots_(size) {}

  Eigen::Index size() const { return size_; }
  Eigen::Index first_column(Eigen::Index i) const { return std::max<Eigen::Index>(0, i - Half); }
  Eigen::Index end_column(Eigen::Index i) const { return std::min(size_, i + Half + 1); }
  Scalar& operator()(Eigen::Index i, Eigen::Index j) { return rows_(i, j - i + Half); }
  Scalar operator()(Eigen::Index i, Eigen::Index j) const { return rows_(i, j - i + Half); }
  void set_zero() { rows_.setZero(); }

  Eigen::MatrixX<Scalar> operator*(const Eigen::Ref<const Eigen::MatrixX<Scalar>>& x) const {
    Eigen::MatrixX<Scalar> y(size_, x.cols());
    for (Eigen::Index c = 0; c < x.cols(); ++c) {
      for (Eigen::Index i = 0; i < size_; ++i) {
        Scalar sum = 0;
        if (i >= Half && i + Half < size_) {  // a fixed length unrolls
          for (int j = 0; j <= 2 * Half; ++j) sum += rows_(i, j) * x(i - Half + j, c);
        } else {
          for (auto j = first_column(i); j < end_column(i); ++j) sum += (*this)(i, j) * x(j, c);
        }
        y(i, c) = sum;
      }
    }
    return y;
  }

  /// Overwrites the matrix with its LU factors, pivoting by rows. The diagonal is kept inverted.
  void factorise() {
    auto& a = *this;
    for (Eigen::Index k = 0; k < size_; ++k) {
      Eigen::Index pivot = k;
      double largest = Eigen::numext::abs2(a(k, k));
      for (auto i = k + 1; i <= k + Half; ++i) {
        if (const double size = Eigen::numext::abs2(a(i, k)); size > largest) {
          pivot = i;
          largest = size;
        }
      }
      pivots_[k] = pivot;
      if (pivot != k) std::swap_ranges(&a(k, k), &a(k, k) + kReach + 1, &a(pivot, k));
      const Scalar inverse = a(k, k) = Eigen::numext::conj(a(k, k)) * (1 / largest);
      const Span upper = span(k, k + 1);
      for (auto i = k + 1; i <= k + Half; ++i) {
        if (a(i, k) != Scalar(0)) span(i, k + 1) -= (a(i, k) = times(a(i, k), inverse)) * upper;
      }
    }
  }

  /// Solves with the factors. A singular matrix gives entries that are not finite.
  Vector solve(const Eigen::Ref<const Vector>& b) const {
    Vector x = Vector::Zero(size_ + kReach);
    x.head(size_) = b;
    for (Eigen::Index k = 0; k < size_; ++k) {
      std::swap(x[k], x[pivots_[k]]);
      const Scalar known = x[k];
      for (auto i = k + 1; i <= k + Half; ++i) x[i] -= times((*this)(i, k), known);
    }
    for (Eigen::Index k = size_ - 1; k >= 0; --k) {
      // The nearest unknown comes last, as it is the last to be known.
      Scalar sum = x[k];
      for (int j = kReach; j > 0; --j) sum -= times(rows_(k, Half + j), x[k + j]);
      x[k] = times(sum, (*this)(k, k));
    }
    return x.head(size_);
  }

 private:
  // Pivoting doubles the upper band. Spare zero rows let every loop keep a fixed length.
  static constexpr int kReach = 2 * Half;
  static constexpr int kWidth = Half + 1 + kReach;
  using Rows = Eigen::Matrix<Scalar, Eigen::Dynamic, kWidth, Eigen::RowMajor>;
  using Span = Eigen::Array<Scalar, kReach, 1>;

  /// Without the standard product's slow care for infinities.
  static Scalar times(const Scalar& a, const Scalar& b) {
    if constexpr (std::is_same_v<Scalar, double>) {
      return a * b;
    } else {
      return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
    }
  }

  Eigen::Map<Span> span(Eigen::Index i, Eigen::Index j) { return Eigen::Map<Span>(&(*this)(i, j)); }

  Eigen::Index size_;
  Rows rows_;
  std::vector<Eigen::Index> pivots_;
};

}  // namespace rotordyn
