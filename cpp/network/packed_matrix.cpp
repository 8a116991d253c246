#include "network/packed_matrix.hpp"

#include <array>

#include "signal/lanes.hpp"

namespace rotordyn::network {
namespace {

using Pack = signal::Pack<float>;
constexpr Index half = Pack::size, strip = 2 * half;

/// One strip of rows times `Group` columns. Meanwhile a part of the next strip is fetched from
/// memory: `pace` values a step, from `upcoming`.
template <Index Group>
void multiply_strip(const float* panel, const float* upcoming, Index pace, const float* factor,
                    Index depth, float* product, Index rows) {
  Pack upper[Group], lower[Group];
  for (Index j = 0; j < Group; ++j) upper[j] = lower[j] = 0.0f;
  for (Index k = 0; k < depth; ++k) {
    signal::prefetch(upcoming + k * pace);
    const Pack a = Pack::load_unaligned(panel + k * strip);
    const Pack b = Pack::load_unaligned(panel + k * strip + half);
    for (Index j = 0; j < Group; ++j) {
      const Pack value(factor[j * depth + k]);
      upper[j] = xsimd::fma(a, value, upper[j]);
      lower[j] = xsimd::fma(b, value, lower[j]);
    }
  }
  for (Index j = 0; j < Group; ++j) {
    upper[j].store_unaligned(product + j * rows);
    lower[j].store_unaligned(product + j * rows + half);
  }
}

// The sums of six columns fill twelve of the sixteen vector registers.
constexpr std::array kernels{multiply_strip<1>, multiply_strip<2>, multiply_strip<3>,
                             multiply_strip<4>, multiply_strip<5>, multiply_strip<6>};

}  // namespace

PackedMatrix::PackedMatrix(const Eigen::MatrixXf& matrix)
    : rows_(matrix.rows()), depth_(matrix.cols()), panels_(strip * depth_, rows_ / strip) {
  for (Index p = 0; p < panels_.cols(); ++p) {
    panels_.col(p) = matrix.middleRows(p * strip, strip).reshaped();
  }
}

void PackedMatrix::multiply(const float* factor, Index columns, float* product) const {
  if (columns == 0) return;
  // Groups are of nearly equal size, since a small one would wait on its own sums.
  const Index groups = strided_length(columns, std::ssize(kernels));
  const Index least = columns / groups, larger = columns % groups;
  for (Index p = 0; p < panels_.cols(); ++p) {
    const float* panel = panels_.col(p).data();
    const float* next = panels_.col(std::min(p + 1, panels_.cols() - 1)).data();
    for (Index g = 0, j = 0; g < groups; ++g) {
      const Index size = least + (g < larger);
      kernels[size - 1](panel, next + g * strip * depth_ / groups, strip / groups,
                        factor + j * depth_, depth_, product + j * rows_ + p * strip, rows_);
      j += size;
    }
  }
}

}  // namespace rotordyn::network
