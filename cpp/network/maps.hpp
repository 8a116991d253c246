#pragma once

#include <Eigen/Core>

namespace rotordyn::network {

using Eigen::Index;

/// A view of a batch of feature maps, stored as (images, height, width, channels).
template <typename Scalar>
struct Maps {
  Scalar* data;
  Index images, height, width, channels;

  Index pixels() const { return images * height * width; }

  bool contains(Index y, Index x) const { return y >= 0 && y < height && x >= 0 && x < width; }

  Scalar* pixel(Index image, Index y, Index x) const {
    return data + ((image * height + y) * width + x) * channels;
  }
};

using Input = Maps<const float>;
using Output = Maps<float>;

struct Place {
  Index image, y, x;
};

/// The place of cell number `index` among the `rows` x `columns` cells of each image.
inline Place locate(Index index, Index rows, Index columns) {
  return {index / (rows * columns), index / columns % rows, index % columns};
}

/// Channels are processed this many at a time.
inline constexpr Index lane_count = 8;
using Lanes = Eigen::Array<float, lane_count, 1>;

/// The length of an axis after a strided window with "same" padding.
constexpr Index strided_length(Index length, Index stride) {
  return (length + stride - 1) / stride;
}

}  // namespace rotordyn::network
