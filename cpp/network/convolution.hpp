#pragma once

#include <vector>

#include "network/maps.hpp"
#include "network/packed_matrix.hpp"

namespace rotordyn::network {

struct Epilogue;

/// A convolution layer with a square filter and `size / 2` zeros before each axis.
class Convolution {
 public:
  /// `filters` is (outputs, size, size, inputs); `outputs` is a multiple of 16.
  Convolution(Input filters, const float* bias, Index stride);

  Index outputs() const { return bias_.size(); }
  Index stride() const { return stride_; }

  /// Writes `input * filters + bias + shortcut`, through a ReLU if `rectify` is set.
  /// `shortcut` is null or shaped as `output`. Threads may share one layer.
  void apply(Input input, const float* shortcut, bool rectify, Output output) const;

 private:
  bool winograd_is_faster(Output output) const;
  void apply_direct(Input input, const Epilogue& epilogue, Output output) const;
  template <int Size>
  void apply_winograd(Input input, const Epilogue& epilogue, Output output) const;

  Index size_, inputs_, stride_;
  Eigen::VectorXf bias_;
  PackedMatrix direct_;
  std::vector<PackedMatrix> by_point_;  // empty where Winograd's method does not apply
};

}  // namespace rotordyn::network
