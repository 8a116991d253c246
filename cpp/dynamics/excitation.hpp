// Forces that are fixed by the shaft's angle, speed and acceleration.
#pragma once

#include <Eigen/Core>
#include <array>
#include <numbers>
#include <vector>

namespace rotordyn {

using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

class Excitation {
 public:
  /// What a channel's function of the angle is multiplied by.
  enum Factor { kOne, kSpeedSquared, kAcceleration };

  /// `table` holds each channel, then the cosine and the sine, at even steps over one turn.
  Excitation(const Rows& table, const std::vector<int>& factors)
      : cells_per_radian_(table.rows() / (2 * std::numbers::pi)),
        table_(Rows::Zero(table.rows() + 4, (table.cols() + 3) / 4 * 4)),
        factors_(factors),
        scales_(Eigen::VectorXd::Ones(table_.cols())) {
    table_.leftCols(table.cols()) << table.bottomRows<1>(), table, table.topRows<3>();
  }

  Eigen::Index channels() const { return factors_.size(); }

  Eigen::Index width() const { return table_.cols(); }

  /// Sets the channels' factors, all times `fade`.
  void scale(double speed, double acceleration, double fade) {
    const std::array sizes{fade, fade * speed * speed, fade * acceleration};
    for (std::size_t j = 0; j < factors_.size(); ++j) scales_[j] = sizes[factors_[j]];
  }

  /// Writes `width` values: a row of the table and zeros, by cubics, at an `angle` from 0 to 2 pi.
  [[gnu::always_inline]] void evaluate(double angle, double* values) const {
    using Lane = Eigen::Array4d;
    const double place = angle * cells_per_radian_;
    const auto cell = static_cast<Eigen::Index>(place);
    const double t = place - cell, inner = t * (t - 1) * (1.0 / 6), outer = (t + 1) * (t - 2) / 2;
    const double a = inner * (2 - t), b = outer * (t - 1), c = -outer * t, d = inner * (t + 1);
    const Eigen::Index n = table_.cols();
    const double *row = &table_(cell, 0), *scales = scales_.data();
    for (Eigen::Index j = 0; j < n; j += 4, row += 4) {
      Lane::Map(values + j) =
          Lane::Map(scales + j) * (a * Lane::Map(row) + b * Lane::Map(row + n) +
                                   (c * Lane::Map(row + 2 * n) + d * Lane::Map(row + 3 * n)));
    }
  }

 private:
  double cells_per_radian_;
  Rows table_;
  std::vector<int> factors_;
  Eigen::VectorXd scales_;
};

}  // namespace rotordyn
