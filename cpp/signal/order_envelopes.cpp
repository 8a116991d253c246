#include "signal/order_envelopes.hpp"

#include <array>
#include <numeric>

#include "signal/fft.hpp"
#include "signal/interrupt.hpp"
#include "signal/line_fit.hpp"

namespace rotordyn::signal {
namespace {

using Packs = ComplexPack<double>;
constexpr Index lanes = kLanes<double>;

// Subtracting this much of the second difference between windows flattens their pass band.
constexpr double kFlattening = 0.26, kFlattenedNoise = 1.426;

/// Sums of the demodulated signal over a quarter of a window: alone, and times the cosine and sine
/// of the window's phase. Every window is a combination of four of these.
using Quarter = std::array<Complex, 3>;

template <class T>
void add_to_quarters(const T* x, double mean, const double* speed, const double* turns, Index count,
                     double origin, double width, std::span<const double> orders,
                     Quarter* quarters) {
  constexpr Index kChunk = 64;
  Pack<double> angle[kChunk], weighted[kChunk];
  Packs window[kChunk];
  for (Index start = 0; start < count; start += kChunk * lanes) {
    const Index size = std::min(count - start, kChunk * lanes), packs = ceil_div(size, lanes);
    count_work(size * std::ssize(orders));
    double samples[kChunk * lanes];
    for (Index t = 0; t < size; ++t) samples[t] = (x[start + t] - mean) * speed[start + t];
    for (Index p = 0; p < packs; ++p) {
      weighted[p] = load(samples + p * lanes, size - p * lanes);
      angle[p] = load(turns + start + p * lanes, size - p * lanes);
      window[p] = Packs::turn((angle[p] - origin) * (1 / width));
    }
    for (Index o = 0; o < std::ssize(orders); ++o) {
      auto plain = Packs::zero(), by_cos = plain, by_sin = plain;
      for (Index p = 0; p < packs; ++p) {
        const auto term = Packs::turn(angle[p] * -orders[o]) * weighted[p];
        plain += term;
        by_cos += term * window[p].re;
        by_sin += term * window[p].im;
      }
      quarters[o][0] += plain.sum();
      quarters[o][1] += by_cos.sum();
      quarters[o][2] += by_sin.sum();
    }
  }
}

/// The mean of exponentially distributed `levels`, ignoring those far above their median.
double robust_mean(std::vector<double>& levels) {
  constexpr double kLimit = 4, kKeptMean = 0.925;  // both over the mean
  const double limit = kLimit * median(levels) / std::numbers::ln2;
  std::erase_if(levels, [=](double level) { return level > limit; });
  return std::reduce(levels.begin(), levels.end()) / (kKeptMean * double(levels.size()));
}

/// The noise in each envelope, from its spectrum beside the order's own line and side bands. That
/// is local to the order, so it holds for coloured noise. A second difference removes the line, so
/// that a nearly flat taper will do, and noise that changes along the record is weighed evenly.
std::vector<double> noise_powers(const std::vector<Complex>& values,
                                 std::span<const double> shares) {
  const Index windows = std::ssize(shares), orders = std::ssize(values) / windows;
  std::vector<double> noise(orders);
  if (windows < 16) return noise;
  const Index length = fast_length(windows), step = 1 + length / 16384;
  std::vector<double> taper(windows), weights, levels;
  double energy = 0;
  for (Index m = 1; m < windows - 1; ++m) {
    const double edge = std::min(1.0, 16 * double(std::min(m, windows - 1 - m)) / double(windows));
    taper[m] = edge * edge * (3 - 2 * edge) * std::sqrt(shares[m]);
    energy += taper[m] * taper[m];
  }
  const Index nearest = ceil_div(length, 7);
  for (Index k = nearest; k <= 3 * length / 8; k += step) {
    const double f = double(k) / double(length), sine = std::sin(kPi * f);
    const double gain = hann_response(4 * f) * 4 * sine * sine;
    weights.push_back(0.375 / (gain * gain * energy));  // the pass band is 3/8 of the spectrum
  }

  const Fft<double> fft(length);
  std::vector<Packs> spectrum(length);
  for (Index first = 0; first < orders; first += lanes) {
    const Index used = std::min(lanes, orders - first);
    std::ranges::fill(spectrum, Packs::zero());
    for (Index i = 0; i < used; ++i) {
      const Complex* y = &values[(first + i) * windows];
      for (Index m = 1; m < windows - 1; ++m) {
        set_lane(spectrum[m], i, taper[m] * (y[m - 1] - 2.0 * y[m] + y[m + 1]));
      }
    }
    fft(spectrum.data());
    for (Index i = 0; i < used; ++i) {
      levels.clear();
      for (Index k = nearest; const double weight : weights) {
        for (const Index side : {k, length - k})
          levels.push_back(weight * lane_of(spectrum[side].norm(), i));
        k += step;
      }
      noise[first + i] = robust_mean(levels);
    }
  }
  return noise;
}

void flatten(std::span<Complex> envelope) {
  Complex before = envelope[0];
  for (std::size_t m = 1; m + 1 < envelope.size(); ++m) {
    const Complex here = envelope[m];
    envelope[m] -= kFlattening * (before - 2.0 * here + envelope[m + 1]);
    before = here;
  }
}

}  // namespace

void integrate_speed(std::span<const double> speed, double* turns) {
  turns[0] = 0;
  for (std::size_t t = 1; t < speed.size(); ++t) {
    turns[t] = turns[t - 1] + 0.5 * (speed[t - 1] + speed[t]);
  }
}

template <class T>
Envelopes order_envelopes(const T* x, std::span<const double> speed, const double* turns,
                          std::span<const double> orders, double width) {
  const Index n = std::ssize(speed), count = std::ssize(orders);
  const double hop = width / 4, total = turns[n - 1];
  const Index parts = std::max<Index>(4, Index(total / hop)), windows = parts - 3;
  const double origin = 0.5 * (total - double(parts) * hop);
  const auto sample_at = [&](double part) {
    return std::lower_bound(turns, turns + n, origin + part * hop) - turns;
  };

  const double mean =
      std::reduce(x, x + n, 0.0, [](double a, double b) { return a + b; }) / double(n);
  std::vector<Quarter> quarters(parts * count);
  for (Index q = 0, start = sample_at(0); q < parts; ++q) {
    const Index end = sample_at(double(q + 1));
    add_to_quarters(x + start, mean, speed.data() + start, turns + start, end - start, origin,
                    width, orders, &quarters[q * count]);
    start = end;
  }

  Envelopes result;
  result.values.resize(count * windows);
  std::vector<double> shares;  // of the record's time; the outer windows stand for its ends
  for (Index m = 0, start = 0; m < windows; ++m) {
    result.centres.push_back(origin + double(m + 2) * hop);
    const Index end = m == windows - 1 ? n : sample_at(double(m) + 2.5);
    shares.push_back(double(end - start) / double(n));
    start = end;
    const double sign = m % 4 < 2 ? -1 : 1;  // the window's phase advances by a quarter turn
    for (Index o = 0; o < count; ++o) {
      for (Index q = m; q < m + 4; ++q) {
        const auto& sums = quarters[q * count + o];
        result.values[o * windows + m] += (sums[0] + sign * sums[1 + m % 2]) * (2 / width);
      }
    }
  }

  result.noise = noise_powers(result.values, shares);
  for (Index o = 0; o < count; ++o) {
    const std::span envelope(&result.values[o * windows], windows);
    flatten(envelope);
    double power = 0;
    for (Index m = 0; m < windows; ++m) power += shares[m] * std::norm(envelope[m]);
    const double plain = result.noise[o], ends = shares.front() + shares.back();  // unflattened
    const double noise = result.noise[o] = plain * std::lerp(kFlattenedNoise, 1.0, ends);
    // An absent order reads the noise that a fit to the whole record would see, never zero.
    const double least = std::min(power, plain * width / total);
    result.amplitudes.push_back(std::sqrt(std::max(power - noise, least)));
  }
  return result;
}

template Envelopes order_envelopes(const float*, std::span<const double>, const double*,
                                   std::span<const double>, double);
template Envelopes order_envelopes(const double*, std::span<const double>, const double*,
                                   std::span<const double>, double);

}  // namespace rotordyn::signal
