#pragma once

#include "network/maps.hpp"

namespace rotordyn::network {

/// A constant matrix, kept in the order in which a product reads it.
///
/// A library's product repacks both factors each time, which is a large part of a product with
/// few columns.
class PackedMatrix {
 public:
  /// The rows of `matrix` are a multiple of 16.
  explicit PackedMatrix(const Eigen::MatrixXf& matrix);

  /// Writes `matrix * factor` to `product`. Both are column-major with `columns` columns.
  void multiply(const float* factor, Index columns, float* product) const;

 private:
  Index rows_, depth_;
  Eigen::MatrixXf panels_;  // each column holds a strip of rows, column by column
};

}  // namespace rotordyn::network
