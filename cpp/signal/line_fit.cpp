#include "signal/line_fit.hpp"

#include <Eigen/Cholesky>

#include "signal/interrupt.hpp"

namespace rotordyn::signal {
namespace {

using Packs = ComplexPack<double>;
constexpr Index lanes = kLanes<double>;

/// The sums of x exp(-2 pi i f tau), tau counted from the middle, for one f in each lane.
class Projector {
 public:
  Projector(Pack<double> frequencies, Index samples) : samples_(samples) {
    const auto step = Packs::turn(-frequencies);
    table_[0] = {1.0, 0.0};
    table_[1] = step;
    for (Index j = 2; j < kBlock; ++j) table_[j] = table_[j / 2] * table_[j - j / 2];
    advance_ = table_[kBlock - 1] * step;
    start_ = Packs::turn(frequencies * (0.5 * double(samples - 1)));
  }

  Packs operator()(const double* x) const {
    auto total = Packs::zero(), phase = start_;
    for (Index t = 0; t < samples_; t += kTogether * kBlock) {
      Packs sums[kTogether];
      std::ranges::fill(sums, Packs::zero());
      for (Index j = 0; j < kBlock; ++j) {
        for (Index b = 0; b < kTogether; ++b) sums[b] += table_[j] * x[t + b * kBlock + j];
      }
      for (const auto& sum : sums) {
        total += sum * phase;
        phase = phase * advance_;
      }
    }
    return total;
  }

 private:
  static constexpr Index kTogether = 4, kBlock = WindowedRecord::kPadding / kTogether;
  Index samples_;
  Packs table_[kBlock], advance_, start_;
};

/// exp(i pi f) and exp(i pi f n), from which the window's transform at f follows.
struct Line {
  Packs sample, record;
};

/// The sum of w cos(2 pi f tau): three Dirichlet kernels, one bin apart.
Pack<double> window_sum(const Line& line, Packs bin, double n) {
  const auto dirichlet = [&](Packs at) {
    const auto singular = xsimd::abs(at.im) * n < 1e-5;
    return xsimd::select(singular, line.record.re * n, line.record.im) /
           xsimd::select(singular, at.re, at.im);
  };
  return 0.5 * dirichlet(line.sample) -
         0.25 * (dirichlet(line.sample * bin) + dirichlet(line.sample * bin.conj()));
}

Packs broadcast(Complex z) { return {z.real(), z.imag()}; }

}  // namespace

double hann_response(double bins) {
  const double d = std::abs(bins);
  if (d < 1e-6) return 1;
  return std::abs(d - 1) < 1e-6 ? 0.5 : std::sin(kPi * d) / (kPi * d * (1 - d * d));
}

WindowedRecord::WindowedRecord(Index channels, Index samples)
    : stride_(ceil_div(samples, kPadding) * kPadding),
      window_(samples),
      values_(channels * stride_),
      scales_(channels),
      energies_(channels) {
  for (Index t = 0; t < samples; t += lanes) {
    const auto turns = (lane_numbers<double>() + (double(t) + 0.5)) / double(samples);
    store(0.5 - 0.5 * Packs::turn(turns).re, &window_[t], samples - t);
  }
}

template <class T>
void WindowedRecord::read(const T* record) {
  const Index n = samples();
  const Eigen::Map<const Eigen::ArrayXd> window(window_.data(), n);
  for (Index c = 0; c < channels(); ++c) {
    Eigen::Map<Eigen::ArrayXd> x(&values_[c * stride_], n);
    std::copy_n(record + c * n, n, x.data());
    x -= x.mean();
    x *= scales_[c] = unit_scale(x.data(), n);
    energies_[c] = (x.square() * window).sum();
    x *= window;
  }
}

template void WindowedRecord::read(const float*);
template void WindowedRecord::read(const double*);

// The window is even about the middle, so cosines and sines are two separate problems.
LineFit fit_lines(const WindowedRecord& record, double speed, std::span<const double> orders,
                  Index resolved) {
  const Index count = std::ssize(orders) + 1, fitted = resolved + 1;  // line 0 is the mean
  const Index packs = ceil_div(count, lanes), channels = record.channels();
  const double n = double(record.samples());
  std::vector<double> frequencies(packs * lanes);
  for (Index i = 1; i < count; ++i) frequencies[i] = speed * orders[i - 1];

  std::vector<Line> lines(packs);
  Eigen::MatrixXd on_cos(packs * lanes, channels), on_sin(packs * lanes, channels);
  for (Index p = 0; p < packs; ++p) {
    const auto f = Pack<double>::load_unaligned(&frequencies[p * lanes]);
    lines[p] = {Packs::turn(0.5 * f), Packs::turn(0.5 * n * f)};
    const Projector project(f, record.samples());
    for (Index c = 0; c < channels; ++c) {
      count_work(record.samples() / 4 + count);
      const auto sums = project(record.channel(c));
      sums.re.store_unaligned(&on_cos(p * lanes, c));
      sums.im.store_unaligned(&on_sin(p * lanes, c));
    }
  }

  const auto bin = broadcast(turn(0.5 / n));
  Eigen::MatrixXd cosines(packs * lanes, fitted), sines(packs * lanes, fitted);
  for (Index j = 0; j < fitted; ++j) {
    const auto sample = broadcast(lines[j / lanes].sample.get(j % lanes));
    const auto whole = broadcast(lines[j / lanes].record.get(j % lanes));
    for (Index p = j / lanes; p < packs; ++p) {
      const auto& line = lines[p];
      const auto sum = window_sum({line.sample * sample, line.record * whole}, bin, n);
      const auto difference =
          window_sum({line.sample * sample.conj(), line.record * whole.conj()}, bin, n);
      (0.5 * (difference + sum)).store_unaligned(&cosines(p * lanes, j));
      (0.5 * (difference - sum)).store_unaligned(&sines(p * lanes, j));
    }
  }
  sines(0, 0) = n;  // the mean has no sine

  const Eigen::LLT<Eigen::MatrixXd> cos_solver(cosines.topRows(fitted));
  const Eigen::LLT<Eigen::MatrixXd> sin_solver(sines.topRows(fitted));
  LineFit fit;
  fit.amplitudes.reserve(channels * (count - 1));
  for (Index c = 0; c < channels; ++c) {
    const Eigen::VectorXd a = cos_solver.solve(on_cos.col(c).head(fitted));
    const Eigen::VectorXd b = sin_solver.solve(on_sin.col(c).head(fitted));
    fit.explained.push_back(a.dot(on_cos.col(c).head(fitted)) + b.dot(on_sin.col(c).head(fitted)));
    for (Index i = 1; i < fitted; ++i) fit.amplitudes.emplace_back(a[i], b[i]);
    for (Index i = fitted; i < count; ++i) {
      Complex rest(on_cos(i, c), on_sin(i, c));
      for (Index j = 0; j < fitted; ++j) {
        if (j == 0 || std::abs(frequencies[i] - frequencies[j]) * n > 0.95) {
          rest -= Complex(cosines(i, j) * a[j], sines(i, j) * b[j]);
        }
      }
      fit.amplitudes.push_back(rest * (4 / n));
    }
  }
  return fit;
}

}  // namespace rotordyn::signal
