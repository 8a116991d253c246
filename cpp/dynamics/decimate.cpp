#include "dynamics/decimate.hpp"

namespace rotordyn {

using Eigen::Index;
using Eigen::VectorXd;

void decimate(const Eigen::Ref<const VectorXd>& readings, const Eigen::Ref<const VectorXd>& kernel,
              Index stride, Eigen::Ref<VectorXd> samples) {
  // Eight samples at a time share the loads of the kernel and hide the latency of the sums.
  using Lane = Eigen::Array4d;
  const Index whole = kernel.size() / 4 * 4;
  Index k = 0;
  for (; k + 8 <= samples.size(); k += 8) {
    const double* first = readings.data() + k * stride;
    Lane sums[8];
    for (Lane& sum : sums) sum.setZero();
    for (Index i = 0; i < whole; i += 4) {
      const Lane weights = kernel.segment<4>(i);
      for (int j = 0; j < 8; ++j) sums[j] += weights * Lane::Map(first + j * stride + i);
    }
    for (int j = 0; j < 8; ++j) {
      samples[k + j] = sums[j].sum();
      for (Index i = whole; i < kernel.size(); ++i)
        samples[k + j] += kernel[i] * first[j * stride + i];
    }
  }
  for (; k < samples.size(); ++k) {
    samples[k] = kernel.dot(readings.segment(k * stride, kernel.size()));
  }
}

}  // namespace rotordyn
