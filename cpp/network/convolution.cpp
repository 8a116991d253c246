#include "network/convolution.hpp"

#include <algorithm>
#include <limits>

#include "network/winograd.hpp"

namespace rotordyn::network {

/// What follows the sum of products: the bias, the shortcut and the ReLU.
struct Epilogue {
  const float* bias;
  const float* shortcut;
  float floor;
  float* output;

  EIGEN_ALWAYS_INLINE void store(Lanes sum, Index pixel_offset, Index channel) const {
    sum += Lanes::Map(bias + channel);
    if (shortcut) sum += Lanes::Map(shortcut + pixel_offset + channel);
    Lanes::Map(output + pixel_offset + channel) = sum.max(floor);
  }
};

namespace {

using winograd::Line;
using winograd::tile;
using winograd::tile_area;

/// Splits `columns` evenly into blocks of at most `limit`, and returns their width.
Index block_width(Index columns, Index limit) {
  return strided_length(columns, strided_length(columns, limit));
}

/// A block of tiles. The point at infinity serves only a tile's last row or column of results, so
/// it is left out where those lie off the output. The tiles that need it are kept together.
class Tiles {
 public:
  /// Takes `count` tiles from number `first`, counting along the rows of each image.
  Tiles(Output output, Index step, Index first, Index count) {
    const Index rows = strided_length(output.height, step);
    const Index columns = strided_length(output.width, step);
    for (const Index kind : {bottom, inner, right, corner}) {
      for (Index n = first; n < first + count; ++n) {
        const auto [image, row, column] = locate(n, rows, columns);
        const bool low = (row + 1) * step > output.height, far = (column + 1) * step > output.width;
        if (kind == (low ? (far ? corner : bottom) : (far ? right : inner))) {
          places.push_back({image, row * step, column * step});
        }
      }
      ends_[kind] = std::ssize(places);
    }
  }

  /// The first tile that needs a point, and the one after the last.
  std::pair<Index, Index> needing(int point) const {
    const bool last_row = point / tile == tile - 1, last_column = point % tile == tile - 1;
    return {last_row ? ends_[bottom] : 0, ends_[last_column ? inner : last_row ? right : corner]};
  }

  std::vector<Place> places;  // of each tile's first result

 private:
  enum { bottom, inner, right, corner };
  Index ends_[4];
};

/// Transforms the tile whose first pixel is at `corner`. Point p goes to `points + p * pitch`.
EIGEN_DONT_INLINE void transform_tile(Input input, Place corner, const float* zeros, float* points,
                                      Index pitch) {
  const float* pixels[tile][tile];
  for (int i = 0; i < tile; ++i) {
    for (int j = 0; j < tile; ++j) {
      const Index y = corner.y + i, x = corner.x + j;
      pixels[i][j] = input.contains(y, x) ? input.pixel(corner.image, y, x) : zeros;
    }
  }
  for (Index next = 0; next < input.channels; next += lane_count) {
    const Index channel = std::min(next, input.channels - lane_count);  // the last step may overlap
    Line rows[tile], line;
    for (int i = 0; i < tile; ++i) {
      for (int j = 0; j < tile; ++j) line[j] = Lanes::Map(pixels[i][j] + channel);
      rows[i] = winograd::to_points(line);
    }
    for (int j = 0; j < tile; ++j) {
      for (int i = 0; i < tile; ++i) line[i] = rows[i][j];
      const Line column = winograd::to_points(line);
      for (int i = 0; i < tile; ++i)
        Lanes::Map(points + (i * tile + j) * pitch + channel) = column[i];
    }
  }
}

/// Interpolates the products of one tile, and stores the results that fall inside the output.
template <int Step>
EIGEN_DONT_INLINE void restore_tile(const float* products, Index pitch, Epilogue epilogue,
                                    Output output, Place corner) {
  const Index offset = output.pixel(corner.image, corner.y, corner.x) - output.data;
  const Index height = output.height - corner.y, width = output.width - corner.x;
  for (Index channel = 0; channel < output.channels; channel += lane_count) {
    std::array<Lanes, Step> columns[tile];
    Line line;
    for (int j = 0; j < tile; ++j) {
      for (int i = 0; i < tile; ++i)
        line[i] = Lanes::Map(products + (i * tile + j) * pitch + channel);
      columns[j] = winograd::from_points<Step>(line);
    }
    for (int i = 0; i < Step && i < height; ++i) {
      for (int j = 0; j < tile; ++j) line[j] = columns[j][i];
      const auto row = winograd::from_points<Step>(line);
      for (int j = 0; j < Step && j < width; ++j) {
        epilogue.store(row[j], offset + (i * output.width + j) * output.channels, channel);
      }
    }
  }
}

}  // namespace

Convolution::Convolution(Input filters, const float* bias, Index stride)
    : size_(filters.height),
      inputs_(filters.channels),
      stride_(stride),
      bias_(Eigen::VectorXf::Map(bias, filters.images)),
      direct_(Eigen::MatrixXf::Map(filters.data, size_ * size_ * inputs_, outputs()).transpose()) {
  if (stride_ != 1 || (size_ != 3 && size_ != 4) || inputs_ < lane_count) return;
  const Index taps = size_ * size_;
  std::vector<Eigen::MatrixXf> by_tap;
  for (Index tap = 0; tap < taps; ++tap) {
    const Eigen::OuterStride<> pitch(taps * inputs_);
    by_tap.emplace_back(
        Eigen::MatrixXf::Map(filters.data + tap * inputs_, inputs_, outputs(), pitch).transpose());
  }
  const Eigen::MatrixXd g = winograd::filter_transform(size_);
  Eigen::MatrixXd sum(outputs(), inputs_);
  for (int point = 0; point < tile_area; ++point) {
    sum.setZero();
    for (Index tap = 0; tap < taps; ++tap) {
      const double factor = g(point / tile, tap / size_) * g(point % tile, tap % size_);
      if (factor != 0) sum += factor * by_tap[tap].cast<double>();
    }
    by_point_.emplace_back(sum.cast<float>());
  }
}

bool Convolution::winograd_is_faster(Output output) const {
  if (by_point_.empty()) return false;
  // Reading the transformed weights from memory takes as long as multiplying this many tiles.
  constexpr Index least_tiles = 10;
  const Index step = tile + 1 - size_;
  const Index tiles =
      output.images * strided_length(output.height, step) * strided_length(output.width, step);
  return tile_area * std::max(tiles, least_tiles) < size_ * size_ * output.pixels();
}

void Convolution::apply(Input input, const float* shortcut, bool rectify, Output output) const {
  const float floor = rectify ? 0 : std::numeric_limits<float>::lowest();
  const Epilogue epilogue{bias_.data(), shortcut, floor, output.data};
  if (!winograd_is_faster(output)) {
    apply_direct(input, epilogue, output);
  } else if (size_ == 3) {
    apply_winograd<3>(input, epilogue, output);
  } else {
    apply_winograd<4>(input, epilogue, output);
  }
}

void Convolution::apply_direct(Input input, const Epilogue& epilogue, Output output) const {
  const Index pixels = output.pixels();
  const Index width = block_width(pixels, 72), taps = size_ * size_;
  Eigen::MatrixXf patches(taps * inputs_, width), sums(outputs(), width);
  for (Index first = 0; first < pixels; first += width) {
    const Index count = std::min(width, pixels - first);
    for (Index n = 0; n < count; ++n) {
      const Place place = locate(first + n, output.height, output.width);
      float* patch = patches.col(n).data();
      for (Index i = 0; i < size_; ++i) {
        for (Index j = 0; j < size_; ++j, patch += inputs_) {
          const Index y = place.y * stride_ + i - size_ / 2, x = place.x * stride_ + j - size_ / 2;
          if (input.contains(y, x)) {
            std::copy_n(input.pixel(place.image, y, x), inputs_, patch);
          } else {
            std::fill_n(patch, inputs_, 0.0f);
          }
        }
      }
    }
    direct_.multiply(patches.data(), count, sums.data());
    for (Index n = 0; n < count; ++n) {
      for (Index channel = 0; channel < outputs(); channel += lane_count) {
        epilogue.store(Lanes::Map(&sums(channel, n)), (first + n) * outputs(), channel);
      }
    }
  }
}

template <int Size>
void Convolution::apply_winograd(Input input, const Epilogue& epilogue, Output output) const {
  constexpr int step = tile + 1 - Size;
  const Index tiles =
      output.images * strided_length(output.height, step) * strided_length(output.width, step);
  // Narrow layers work on few tiles, which stay in the cache. Wide layers work on many, because
  // their weights come from main memory once for each block.
  const Index width = block_width(tiles, std::clamp<Index>(inputs_ / 4, 24, 132));
  // One cache line more keeps the 36 points out of each other's cache sets.
  Eigen::MatrixXf points(width * inputs_ + 16, tile_area);
  Eigen::MatrixXf products(width * outputs() + 16, tile_area);
  const Eigen::VectorXf zeros = Eigen::VectorXf::Zero(inputs_);

  for (Index first = 0; first < tiles; first += width) {
    const Index count = std::min(width, tiles - first);
    const Tiles block(output, step, first, count);
    for (Index n = 0; n < count; ++n) {
      const auto [image, y, x] = block.places[n];
      transform_tile(input, {image, y - Size / 2, x - Size / 2}, zeros.data(),
                     points.data() + n * inputs_, points.rows());
    }
    for (int point = 0; point < tile_area; ++point) {
      const auto [from, to] = block.needing(point);
      auto sums = products.col(point);
      sums.head(from * outputs()).setZero();
      sums.segment(to * outputs(), (count - to) * outputs()).setZero();
      by_point_[point].multiply(&points(from * inputs_, point), to - from, &sums(from * outputs()));
    }
    for (Index n = 0; n < count; ++n) {
      restore_tile<step>(products.data() + n * outputs(), products.rows(), epilogue, output,
                         block.places[n]);
    }
  }
}

}  // namespace rotordyn::network
