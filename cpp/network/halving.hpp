// The two steps that halve the maps without weights.
#pragma once

#include <algorithm>

#include "network/maps.hpp"

namespace rotordyn::network {

/// Reads each 2 x 2 square of RGB pixels, less `means`, as 12 channels: by row, column and colour.
/// `planes` holds three maps of one channel for each image. Pixels past an odd edge are zero.
inline void gather_squares(Input planes, const float* means, Output output) {
  for (Index image = 0; image < output.images; ++image) {
    for (Index y = 0; y < 2 * output.height; ++y) {
      for (Index x = 0; x < 2 * output.width; ++x) {
        float* to = output.pixel(image, y / 2, x / 2) + 6 * (y % 2) + 3 * (x % 2);
        for (Index c = 0; c < 3; ++c) {
          to[c] = planes.contains(y, x) ? *planes.pixel(3 * image + c, y, x) - means[c] : 0;
        }
      }
    }
  }
}

/// The maximum over 3 x 3 windows at a stride of 2.
inline void max_pool(Input input, Output output) {
  for (Index n = 0; n < output.pixels(); ++n) {
    const auto [image, y, x] = locate(n, output.height, output.width);
    // Repeating an edge pixel leaves a maximum as it is.
    const Index ys[]{std::max<Index>(2 * y - 1, 0), 2 * y, std::min(2 * y + 1, input.height - 1)};
    const Index xs[]{std::max<Index>(2 * x - 1, 0), 2 * x, std::min(2 * x + 1, input.width - 1)};
    const auto at = [&](Index i, Index j) {
      return Eigen::ArrayXf::Map(input.pixel(image, ys[i], xs[j]), input.channels);
    };
    const auto row = [&](Index i) { return at(i, 0).max(at(i, 1)).max(at(i, 2)); };
    Eigen::ArrayXf::Map(output.pixel(image, y, x), output.channels) =
        row(0).max(row(1)).max(row(2));
  }
}

}  // namespace rotordyn::network
