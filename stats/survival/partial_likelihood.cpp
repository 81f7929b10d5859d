#include "stats/survival/partial_likelihood.h"

#include <algorithm>

namespace composcan::stats {

PartialLikelihood::PartialLikelihood(Outcomes outcomes) : outcomes_(std::move(outcomes)) {
  // Each stretch ends with a time of death; samples censored before the first death are in no risk set.
  Time time{};
  for (Index i = 0; i < std::ssize(outcomes_); ++i) {
    time.deaths += outcomes_[i].died ? 1 : 0;
    if (time.deaths == 0 || (i + 1 < std::ssize(outcomes_) && outcomes_[i + 1].time == outcomes_[i].time)) continue;
    time.end = i + 1;
    times_.push_back(time);
    time = {.first = i + 1};
  }
}

double PartialLikelihood::evaluate(const Vector& eta) {
  const double largest = eta.maxCoeff();
  risk_ = (eta.array() - largest).exp();
  expected_ = gradient_ = Vector::Zero(eta.size());
  double log_likelihood = 0;
  double at_risk = 0;
  std::vector<std::pair<double, double>> hazards;  // sum 1 / s, and sum (h / m) / s
  for (Time& time : times_) {
    double dying = 0;
    for (Index i = time.first; i < time.end; ++i) {
      at_risk += risk_[i];
      if (!outcomes_[i].died) continue;
      dying += risk_[i];
      log_likelihood += eta[i] - largest;
      gradient_[i] = 1;
    }
    auto& [hazard, spared] = hazards.emplace_back();
    std::ranges::fill(time.inverse_squares, 0);
    for (int h = 0; h < time.deaths; ++h) {
      const double share = static_cast<double>(h) / time.deaths;
      const double inverse = 1 / (at_risk - share * dying);
      log_likelihood += std::log(inverse);
      hazard += inverse;
      spared += share * inverse;
      time.inverse_squares[0] += inverse * inverse;
      time.inverse_squares[1] += share * inverse * inverse;
      time.inverse_squares[2] += share * share * inverse * inverse;
    }
  }
  double cumulative = 0;
  for (std::size_t t = times_.size(); t-- > 0;) {
    cumulative += hazards[t].first;
    for (Index i = times_[t].first; i < times_[t].end; ++i)
      expected_[i] = risk_[i] * (cumulative - gradient_[i] * hazards[t].second);
  }
  gradient_ -= expected_;
  return log_likelihood;
}

// W = diag(expected) - sum g g', and each g' x comes from the running sums of risk x over the risk set and its deaths.
Matrix PartialLikelihood::information_times(const Matrix& x) const {
  const Vector dying_risk =
      Vector::NullaryExpr(risk_.size(), [this](Index i) { return outcomes_[i].died ? risk_[i] : 0; });
  Matrix product = expected_.asDiagonal() * x;
  std::vector<std::pair<double, double>> terms(times_.size());  // for all at risk, and given back for the deaths
  for (Index k = 0; k < x.cols(); ++k) {
    double at_risk = 0;
    for (std::size_t t = 0; t < times_.size(); ++t) {
      double arriving = 0;
      double dying = 0;
      for (Index i = times_[t].first; i < times_[t].end; ++i) {
        arriving += risk_[i] * x(i, k);
        dying += dying_risk[i] * x(i, k);
      }
      at_risk += arriving;
      const double* inverse_squares = times_[t].inverse_squares;
      terms[t] = {inverse_squares[0] * at_risk - inverse_squares[1] * dying,
                  inverse_squares[1] * at_risk - inverse_squares[2] * dying};
    }
    double cumulative = 0;
    for (std::size_t t = times_.size(); t-- > 0;) {
      cumulative += terms[t].first;
      for (Index i = times_[t].first; i < times_[t].end; ++i)
        product(i, k) -= risk_[i] * cumulative - dying_risk[i] * terms[t].second;
    }
  }
  return product;
}

std::vector<Index> by_falling_time(const Outcomes& outcomes, std::vector<Index> samples) {
  std::ranges::stable_sort(samples, std::greater(), [&](Index i) { return outcomes[i].time; });
  return samples;
}

Outcomes outcomes_of(const Outcomes& outcomes, const std::vector<Index>& samples) {
  Outcomes chosen(samples.size());
  std::ranges::transform(samples, chosen.begin(), [&](Index i) { return outcomes[i]; });
  return chosen;
}

double concordance(const Outcomes& outcomes, const Vector& risks) {
  std::int64_t pairs = 0;
  std::int64_t half_points = 0;
  for (Index i = 0; i < risks.size(); ++i) {
    for (Index j = 0; outcomes[i].died && j < risks.size(); ++j) {
      const int counts = static_cast<int>(outcomes[i].time < outcomes[j].time) |
                         static_cast<int>(outcomes[i].time == outcomes[j].time && !outcomes[j].died);
      pairs += counts;
      half_points += counts * (static_cast<int>(risks[i] > risks[j]) + static_cast<int>(risks[i] >= risks[j]));
    }
  }
  return pairs == 0 ? std::nan("") : static_cast<double>(half_points) / static_cast<double>(2 * pairs);
}

}  // namespace composcan::stats
