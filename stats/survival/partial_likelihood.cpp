#include "stats/survival/partial_likelihood.h"

#include <algorithm>
#include <map>

namespace composcan::stats {

PartialLikelihood::PartialLikelihood(const Outcomes& outcomes) {
  using Key = std::pair<int, double>;  // a stratum and minus a time
  std::vector<Key> keys;
  for (const Outcome& outcome : outcomes) {
    if (outcome.died) keys.emplace_back(outcome.stratum, -outcome.time);
  }
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  for (std::size_t t = 0; t < keys.size(); ++t)
    times_.push_back({.time = -keys[t].second, .starts_stratum = t == 0 || keys[t - 1].first != keys[t].first});
  const auto none = static_cast<std::uint32_t>(keys.size());
  const auto latest_up_to = [&](int stratum, double time) {
    const auto found = std::isinf(time) ? keys.end() : std::ranges::lower_bound(keys, Key(stratum, -time));
    return found == keys.end() || found->first != stratum ? none : static_cast<std::uint32_t>(found - keys.begin());
  };
  for (const Outcome& outcome : outcomes) {
    const Span span{latest_up_to(outcome.stratum, outcome.time), latest_up_to(outcome.stratum, outcome.entry),
                    outcome.died};
    spans_.push_back(span.first == span.end ? Span{none, none, false} : span);
    if (outcome.died) ++times_[span.first].deaths;
  }
}

void PartialLikelihood::weigh_times(const std::function<double(double)>& weight_of) {
  for (Time& time : times_) time.weight = weight_of(time.time);
}

void PartialLikelihood::gather(const Vector& values, std::vector<Sums>& sums) const {
  sums.assign(times_.size() + 1, {});
  for (Index i = 0; i < values.size(); ++i) {
    const Span span = spans_[i];
    sums[span.first].at_risk += values[i];
    sums[span.first].dying += span.died ? values[i] : 0;
    if (span.end < times_.size()) sums[span.end].at_risk -= values[i];
  }
  for (std::size_t t = 1; t < times_.size(); ++t) sums[t].at_risk += times_[t].starts_stratum ? 0 : sums[t - 1].at_risk;
}

void PartialLikelihood::spread(std::vector<Sums>& terms, Vector& out) const {
  terms.back() = {};
  for (std::size_t t = times_.size(); t-- > 1;) terms[t - 1].at_risk += times_[t].starts_stratum ? 0 : terms[t].at_risk;
  out.resize(risk_.size());
  for (Index i = 0; i < out.size(); ++i) {
    const Span span = spans_[i];
    out[i] =
        risk_[i] * (terms[span.first].at_risk - terms[span.end].at_risk - (span.died ? terms[span.first].dying : 0));
  }
}

double PartialLikelihood::evaluate(const Vector& eta) {
  const double largest = eta.maxCoeff();
  risk_ = (eta.array() - largest).exp();
  std::vector<Sums> sums;
  gather(risk_, sums);
  double log_likelihood = 0;
  for (std::size_t t = 0; t < times_.size(); ++t) {
    Time& time = times_[t];
    Sums hazard;  // sum 1 / s, and sum (h / m) / s
    std::ranges::fill(time.inverse_squares, 0);
    for (int h = 0; h < time.deaths; ++h) {
      const double share = static_cast<double>(h) / time.deaths;
      const double inverse = 1 / (sums[t].at_risk - share * sums[t].dying);
      log_likelihood += time.weight * std::log(inverse);
      hazard.at_risk += time.weight * inverse;
      hazard.dying += time.weight * share * inverse;
      const double square = time.weight * inverse * inverse;
      time.inverse_squares[0] += square;
      time.inverse_squares[1] += share * square;
      time.inverse_squares[2] += share * share * square;
    }
    sums[t] = hazard;
  }
  spread(sums, expected_);
  gradient_ = -expected_;
  for (Index i = 0; i < eta.size(); ++i) {
    if (!spans_[i].died) continue;
    log_likelihood += times_[spans_[i].first].weight * (eta[i] - largest);
    gradient_[i] += times_[spans_[i].first].weight;
  }
  return log_likelihood;
}

// W = diag(expected) - sum g g', and each g' x comes from the running sums of risk x over the risk set and its deaths.
Matrix PartialLikelihood::information_times(const Matrix& x) const {
  Matrix product = scaled_rows(x, expected_);
  std::vector<Sums> sums;
  Vector values;
  for (Index k = 0; k < x.cols(); ++k) {
    gather(values = risk_.cwiseProduct(x.col(k)), sums);
    for (std::size_t t = 0; t < times_.size(); ++t) {
      const double* inverse_squares = times_[t].inverse_squares;
      sums[t] = {inverse_squares[0] * sums[t].at_risk - inverse_squares[1] * sums[t].dying,
                 inverse_squares[1] * sums[t].at_risk - inverse_squares[2] * sums[t].dying};
    }
    spread(sums, values);
    product.col(k) -= values;
  }
  return product;
}

std::vector<SurvivalStep> kaplan_meier(const Outcomes& outcomes) {
  struct Counts {
    std::size_t entered = 0, died = 0, censored = 0;
  };
  std::map<double, Counts> by_time;
  for (const Outcome& outcome : outcomes) {
    ++by_time[outcome.entry].entered;
    ++(outcome.died ? by_time[outcome.time].died : by_time[outcome.time].censored);
  }
  std::vector<SurvivalStep> steps;
  double survival = 1;
  std::size_t at_risk = 0;
  for (const auto& [time, counts] : by_time) {
    if (counts.died > 0) survival *= 1 - static_cast<double>(counts.died) / static_cast<double>(at_risk);
    if (!std::isinf(time)) steps.push_back({time, survival, at_risk, counts.censored > 0});
    at_risk = at_risk + counts.entered - counts.died - counts.censored;
  }
  return steps;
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
      const int counts = (static_cast<int>(outcomes[i].time < outcomes[j].time) |
                          static_cast<int>(outcomes[i].time == outcomes[j].time && !outcomes[j].died)) &
                         static_cast<int>(outcomes[j].entry < outcomes[i].time) &
                         static_cast<int>(outcomes[i].stratum == outcomes[j].stratum);
      pairs += counts;
      half_points += counts * (static_cast<int>(risks[i] > risks[j]) + static_cast<int>(risks[i] >= risks[j]));
    }
  }
  return pairs == 0 ? std::nan("") : static_cast<double>(half_points) / static_cast<double>(2 * pairs);
}

}  // namespace composcan::stats
