#include "stats/survival/discrete_sums.h"

#include <algorithm>
#include <array>

#include "stats/tails.h"

namespace composcan::stats {
namespace {

double sum_of_squares(const Histogram& bins) {
  double sum = 0;
  for (const Bin& bin : bins) sum += bin.weight * bin.value * bin.value;
  return sum;
}

// Each sample draws a bin c of y, with a probability proportional to weight_c exp(a_c + t x y_c). The permutation
// distribution is that at t = 0, given how many drew each bin (Skovgaard, J. Appl. Prob. 24:875, 1987).
// A point holds t, and then a_c for all bins but the first, whose a is 0.
class PermutedSum {
 public:
  using Point = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMostPermutedBins>;
  struct Derivatives {
    double rate = 0;  // which the saddle point maximises
    Point gradient;
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kMostPermutedBins, kMostPermutedBins>
        information;  // upper
  };

  PermutedSum(const Histogram& x, const Histogram& y, double z) : x_(x), y_(y), side_(z < 0 ? -1 : 1) {
    for (const Bin& bin : y) n_ += bin.weight;
    sum_ = std::abs(z) * n_ / std::sqrt(n_ - 1);
    // With some normal variance, every sum has a saddle point.
    normal_variance_ = std::max(n_ - sum_of_squares(x) * sum_of_squares(y) / n_, 1e-3 * n_);
  }

  [[nodiscard]] double log_tail() const {
    Point point = Point::Zero(std::ssize(y_));
    point[0] = sum_ / n_;
    Derivatives here = at(point);
    for (int iteration = 0; iteration < 100; ++iteration) {
      double curvature = 0;
      Point step = newton_step(here, curvature);
      const double gain = step.dot(here.gradient) / 2;
      if (!(gain >= 0)) break;
      // Near the end of the distribution the approximation rises again, and Chernoff's bound takes over.
      if (gain < 1e-4)
        return std::min(log_saddlepoint_tail(point[0] + step[0], here.rate + gain, curvature), -here.rate);
      step /= std::max({1.0, step[0] / point[0], -2 * step[0] / point[0]});
      Derivatives next = at(point + step);
      for (int halvings = 0; !(next.rate > here.rate) && halvings < 30; ++halvings) next = at(point + (step /= 2));
      if (!(next.rate > here.rate)) break;
      point += step;
      here = next;
    }
    return std::min(-here.rate, 0.0);
  }

 private:
  [[nodiscard]] Derivatives at(const Point& point) const {
    const Index size = point.size();
    const double t = point[0];
    Derivatives out{t * sum_ - t * t * normal_variance_ / 2, Point(size), {}};
    out.information.setZero(size, size);
    out.information(0, 0) = normal_variance_;
    out.gradient[0] = sum_ - t * normal_variance_;
    for (Index c = 1; c < size; ++c) out.rate += point[c] * (out.gradient[c] = y_[c].weight);
    std::array<double, kMostPermutedBins> shares{};
    for (const Bin& bin : x_) {
      const double x = side_ * bin.value;
      double total = shares[0] = y_[0].weight;
      for (Index c = 1; c < size; ++c)
        total += shares[c] = y_[c].weight * std::exp(std::min(point[c] + t * x * (y_[c].value - y_[0].value), 600.0));
      double mean = 0;
      for (Index c = 0; c < size; ++c) mean += (shares[c] /= total) * x * y_[c].value;
      out.rate -= bin.weight * (std::log(total / n_) + t * x * y_[0].value);
      out.gradient[0] -= bin.weight * mean;
      for (Index c = 0; c < size; ++c) {
        const double count = bin.weight * shares[c];
        const double deviation = x * y_[c].value - mean;
        out.information(0, 0) += count * deviation * deviation;
        if (c == 0) continue;
        out.gradient[c] -= count;
        out.information(0, c) += count * deviation;
        out.information(c, c) += count;
        for (Index other = 1; other <= c; ++other) out.information(other, c) -= count * shares[other];
      }
    }
    return out;
  }

  // By Gauss's elimination. The curvature is the information's determinant, over that of the counts at t = 0.
  [[nodiscard]] Point newton_step(Derivatives d, double& curvature) const {
    const Index size = d.gradient.size();
    curvature = n_;
    for (Index k = 0; k < size; ++k) {
      curvature *= d.information(k, k) / y_[k].weight;
      for (Index row = k + 1; row < size; ++row) {
        const double factor = d.information(k, row) / d.information(k, k);
        d.gradient[row] -= factor * d.gradient[k];
        for (Index c = row; c < size; ++c) d.information(row, c) -= factor * d.information(k, c);
      }
    }
    for (Index k = size; k-- > 0;) {
      for (Index c = k + 1; c < size; ++c) d.gradient[k] -= d.information(k, c) * d.gradient[c];
      d.gradient[k] /= d.information(k, k);
    }
    return d.gradient;
  }

  const Histogram& x_;
  const Histogram& y_;
  double side_;
  double n_ = 0;
  double sum_ = 0;
  double normal_variance_ = 0;
};

}  // namespace

Histogram histogram(const Vector& values, const Vector& weights, const Eigen::ArrayXi& bins) {
  // Neighbours often share a bin, so they add to separate copies and need not wait for each other.
  constexpr std::size_t kCopies = 4;
  std::vector<std::array<Bin, kCopies>> copies(bins.maxCoeff() + 1);
  for (Index i = 0; i < values.size(); ++i) {
    Bin& bin = copies[bins[i]][static_cast<std::size_t>(i) % kCopies];
    bin = {bin.weight + weights[i], bin.value + weights[i] * values[i]};
  }
  Histogram sums;
  sums.reserve(copies.size());
  for (const auto& of_bin : copies) {
    Bin sum;
    for (const Bin& copy : of_bin) sum = {sum.weight + copy.weight, sum.value + copy.value};
    if (sum.weight > 1e-12) sums.push_back({sum.weight, sum.value / sum.weight});
  }
  return sums;
}

Eigen::ArrayXi even_bins(const Vector& values, int n_bins) {
  const double lowest = values.minCoeff();
  return ((values.array() - lowest) * ((n_bins - 0.5) / std::max(values.maxCoeff() - lowest, 1e-30))).cast<int>();
}

// K(t) = sum weight (exp(t x) - t x - 1)
double log_poisson_sum_tail(const Histogram& counts, double z) {
  const double variance = sum_of_squares(counts);
  const double s = std::abs(z) * std::sqrt(variance);
  double t = s / variance;
  for (const Bin& count : counts) t = std::min(t, 2 / std::abs(count.value));
  for (int iteration = 0; iteration < 100; ++iteration) {
    double k = 0, slope = 0, curvature = 0;
    for (const Bin& count : counts) {
      const double x = z < 0 ? -count.value : count.value;
      const double growth = std::exp(t * x);
      k += count.weight * (growth - t * x - 1);
      slope += count.weight * x * (growth - 1);
      curvature += count.weight * x * x * growth;
    }
    const double step = (s - slope) / curvature;
    if (std::abs(step) < 1e-4 * t)
      return log_saddlepoint_tail(t + step, s * t - k + step * step * curvature / 2, curvature);
    t += std::clamp(step, -t / 2, t);
  }
  return log_normal_tail(std::abs(z));
}

double log_permuted_sum_tail(const Histogram& x, const Histogram& y, double z) {
  return PermutedSum(x, y, z).log_tail();
}

}  // namespace composcan::stats
