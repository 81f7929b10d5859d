#include "stats/distributions/splitting.h"

#include <algorithm>
#include <vector>

#include "stats/distributions/swap_loops.h"

namespace composcan::stats {
namespace {

struct Particle {
  Vector x;
  Vector projections;  // for a statistic of them
  double statistic = 0;
  double score = 0;  // the statistic and a jitter, so that tied arrangements can be halved too
};

Index moves_for(Index n) { return std::clamp<Index>(n / 2, 150, 1000); }

// A walk among the arrangements of x, for sum_{i<j} A_ij gap(x_i, x_j).
class PairWalk {
 public:
  PairWalk(const Matrix& a, const Vector& x, Gap gap, Random random)
      : a_(a),
        n_(a.rows()),
        gap_(gap),
        random_(random),
        zeros_(Vector::Zero(n_)),
        loop_(gap == Gap::squared ? loops_for<SwapLoops>().squared : loops_for<SwapLoops>().absolute),
        jitter_(1e-9 * a.norm() * gap_of(x.maxCoeff() - x.minCoeff())) {}

  // The loop sums gap(x_j, x_k) - gap(0, x_k), and a dot product adds the second part back.
  [[nodiscard]] double statistic(const Vector& x) const {
    const Vector from_zero = x.unaryExpr([this](double value) { return gap_of(value); });
    double sum = 0;
    for (Index j = 1; j < n_; ++j)
      sum += loop_(a_.col(j).data(), zeros_.data(), x.data(), j, x[j], 0) + a_.col(j).head(j).dot(from_zero.head(j));
    return sum;
  }

  [[nodiscard]] Particle draw(Vector x) {
    random_.shuffle(std::span(x.data(), x.size()));
    const double value = statistic(x);
    return {std::move(x), {}, value, value + jitter_ * random_.uniform()};
  }

  // Random swaps, each kept if it stays above the level.
  void mix(Particle& particle, double level) {
    Vector& x = particle.x;
    for (Index move = 0; move < moves_for(n_); ++move) {
      const auto i = static_cast<Index>(random_.below(n_));
      const auto j = static_cast<Index>(random_.below(n_));
      // The loop's terms k = i and k = j each take away the pair's own gap, which a swap leaves as it is.
      const double change = x[i] == x[j] ? 0
                                         : loop_(a_.col(i).data(), a_.col(j).data(), x.data(), n_, x[j], x[i]) +
                                               2 * a_(i, j) * gap_of(x[i] - x[j]);
      const double score = particle.statistic + change + jitter_ * random_.uniform();
      if (score <= level) continue;
      std::swap(x[i], x[j]);
      particle.statistic += change;
      particle.score = score;
    }
  }

  [[nodiscard]] double jitter() const { return jitter_; }

 private:
  [[nodiscard]] double gap_of(double difference) const {
    return gap_ == Gap::squared ? difference * difference : std::abs(difference);
  }

  const Matrix& a_;
  Index n_;
  Gap gap_;
  Random random_;
  Vector zeros_;
  SwapLoops::Loop loop_;
  double jitter_;
};

// The same for a statistic of Y' x, which a move changes at a cost that is free of n.
class ProjectionWalk {
 public:
  ProjectionWalk(const Matrix& y, const Vector& x, const ProjectionStatistic& statistic, Shuffle shuffle, Random random)
      : rows_(y.transpose()),
        statistic_(statistic),
        flips_(shuffle == Shuffle::flip_signs),
        random_(random),
        jitter_(1e-9 * std::abs(this->statistic(x))) {}

  [[nodiscard]] double statistic(const Vector& x) const { return statistic_(rows_ * x); }

  [[nodiscard]] Particle draw(Vector x) {
    if (flips_) {
      for (double& value : x) value *= random_.below(2) == 0 ? -1 : 1;
    } else {
      random_.shuffle(std::span(x.data(), x.size()));
    }
    Vector projections = rows_ * x;
    const double value = statistic_(projections);
    return {std::move(x), std::move(projections), value, value + jitter_ * random_.uniform()};
  }

  void mix(Particle& particle, double level) {
    Vector& x = particle.x;
    for (Index move = 0; move < moves_for(x.size()); ++move) {
      const auto i = static_cast<Index>(random_.below(x.size()));
      const auto j = static_cast<Index>(random_.below(x.size()));
      if (flips_) {
        trial_ = particle.projections - 2 * x[i] * rows_.col(i);
      } else {
        trial_ = particle.projections + (x[j] - x[i]) * (rows_.col(i) - rows_.col(j));
      }
      const double value = statistic_(trial_);
      const double score = value + jitter_ * random_.uniform();
      if (score <= level) continue;
      if (flips_) {
        x[i] = -x[i];
      } else {
        std::swap(x[i], x[j]);
      }
      particle.projections.swap(trial_);
      particle.statistic = value;
      particle.score = score;
    }
  }

  [[nodiscard]] double jitter() const { return jitter_; }

 private:
  Matrix rows_;  // a column for each sample
  const ProjectionStatistic& statistic_;
  bool flips_;
  Random random_;
  double jitter_;
  Vector trial_;
};

template <class Walk>
double split(Walk walk, const Vector& x, Index n_kept) {
  const double goal = walk.statistic(x) - walk.jitter();
  const Index half = n_kept / 2;
  std::vector<Particle> particles(2 * half);
  for (Particle& particle : particles) particle = walk.draw(x);

  for (int halvings = 0; std::ldexp(1, -halvings) > kSmallestSplittingP; ++halvings) {
    std::ranges::stable_sort(particles, {}, &Particle::score);
    const double level = particles[half - 1].score;
    if (level >= goal) {
      const auto reached =
          std::ranges::count_if(particles, [goal](const Particle& particle) { return particle.score >= goal; });
      return std::max(std::ldexp(static_cast<double>(reached) / static_cast<double>(2 * half), -halvings),
                      kSmallestSplittingP);
    }
    std::copy_n(particles.begin() + half, half, particles.begin());
    for (Particle& particle : particles) walk.mix(particle, level);
  }
  return kSmallestSplittingP;
}

}  // namespace

double splitting_swaps(Index n_samples, double log_p) {
  const double halvings = 1 - std::max(log_p, std::log(kSmallestSplittingP)) / std::log(2.0);
  return halvings * static_cast<double>(moves_for(n_samples));
}

double splitting_p(const Matrix& a, const Vector& x, Gap gap, Splitting splitting) {
  return split(PairWalk(a, x, gap, splitting.random), x, splitting.n_kept);
}

double splitting_p(const Matrix& y, const Vector& x, const ProjectionStatistic& statistic, Shuffle shuffle,
                   Splitting splitting) {
  return split(ProjectionWalk(y, x, statistic, shuffle, splitting.random), x, splitting.n_kept);
}

}  // namespace composcan::stats
