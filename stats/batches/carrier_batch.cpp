#include "stats/batches/carrier_batch.h"

#include <algorithm>
#include <cmath>

#include "support/resources.h"

namespace composcan::stats {

CarrierBatch::CarrierBatch(const SampleSpace& space, InstructionSet set)
    : VariantBatch(space, kGroups, loops_for<LaneLoops>(set)),
      carrier_loops_(loops_for<CarrierLoops>(set)),
      variants_(kCapacity),
      gap_family_terms_(kGroups) {}

void CarrierBatch::add(std::span<const float> dosages, float centre) {
  if (weights_.empty()) {
    weight_masks_.resize(round_up(space_.n, kTileRows) / kTileRows * kCapacity);
    weights_.reserve(weight_masks_.size() * kTileRows);
    prefer_huge_pages(weights_.data(), sizeof(float) * weights_.capacity());
    weights_.resize(weight_masks_.size() * kTileRows);
  }
  Variant& variant = variants_[size_] = {.slot = size_ - n_packed_, .base = centre > 1 ? 2.0F : 0.0F};
  variant.powers = carrier_loops_.weigh(dosages.data(), space_.n, variant.base, centre, kCapacity,
                                        &weights_[variant.slot * kTileRows], &weight_masks_[variant.slot]);
  centres_[size_++] = centre;
}

void CarrierBatch::add(const PackedCalls& calls, float centre) {
  calls_ = &calls;
  class_masks_.resize(calls.n_tiles() * kClasses * kCapacity);
  const auto calls_of = [&](unsigned code) {
    return std::pair(std::isnan(calls.dosage_of(code)) ? 0 : calls.count_of(code), calls.dosage_of(code));
  };
  const float base = std::max({calls_of(0), calls_of(1), calls_of(2), calls_of(3)}).second;
  Variant& variant = variants_[size_] = {.packed = true, .slot = n_packed_++, .base = base};
  std::size_t place = 0;
  for (unsigned code = 0; code < 4; ++code) {
    const float dosage = std::isnan(calls.dosage_of(code)) ? centre : calls.dosage_of(code);
    const double x = double{dosage} - centre;
    double term = calls.count_of(code) * x;
    for (double& sum : variant.powers.of) sum += term *= x;
    if (calls.dosage_of(code) == variant.base) continue;
    TileMask* masks = &class_masks_[kClasses * variant.slot + place];
    for (std::size_t tile = 0; tile < calls.n_tiles(); ++tile)
      masks[tile * kClasses * kCapacity] = calls.mask_of(code, tile);
    class_sizes_[static_cast<Index>(kClasses * variant.slot + place)] = calls.count_of(code);
    variant.weights.at(place++) = dosage - variant.base;
  }
  centres_[size_++] = centre;
}

void CarrierBatch::clear() {
  VariantBatch::clear();
  n_packed_ = 0;
  for (std::vector<LaneTotals>& terms : gap_family_terms_) terms.clear();
}

float CarrierBatch::centred_dosage(std::size_t v, std::size_t sample) const {
  const Variant& variant = variants_[v];
  float dosage = variant.base - centres_[v];
  if (!variant.packed)
    return dosage + weights_[(sample / kTileRows * kCapacity + variant.slot) * kTileRows + sample % kTileRows];
  const std::uint32_t place = calls_->places()[sample];
  const TileMask* masks = &class_masks_[(place / kTileRows * kCapacity + variant.slot) * kClasses];
  for (std::size_t c = 0; c < kClasses; ++c)
    dosage += variant.weights[c] *
              static_cast<float>(static_cast<int>(masks[c].words[place % kTileRows / 64] >> place % 64 & 1));
  return dosage;
}

std::span<const float> CarrierBatch::centred_dosages(std::size_t variant) {
  row_.resize(space_.n);
  for (std::size_t i = 0; i < space_.n; ++i) row_[i] = centred_dosage(variant, i);
  return row_;
}

void CarrierBatch::in_lanes(const LaneUser& use) {
  if (!lanes_) lanes_.emplace(space_, 1, loops_);
  for (std::size_t first = 0; first < size_; first += kLanes) {
    lanes_->clear();
    for (std::size_t v = first; v < std::min(first + kLanes, size_); ++v) lanes_->add(centred_dosages(v), 0);
    use(*lanes_, first);
  }
}

// The table's columns sum to 0, so a constant may be added to the weights w = x + shift.
void CarrierBatch::regress() {
  const RowTable& table = *space_.table;
  if (n_packed_ > 0)
    table.sum_rows(carrier_loops_, calls_->samples(), class_masks_.data(), kClasses * kCapacity,
                   class_sizes_.head(kClasses * n_packed_), class_sums_);
  if (n_packed_ < size_)
    table.sum_weighted_rows(carrier_loops_, weight_masks_.data(), weights_.data(), kCapacity, size_ - n_packed_,
                            weighted_sums_, weighted_squares_);
  linear_.resize(table.n_columns(), kCapacity);
  quadratic_.resizeLike(linear_);
  for (Index v = 0; v < static_cast<Index>(size_); ++v) {
    const Variant& variant = variants_[v];
    const auto slot = static_cast<Index>(variant.slot);
    if (variant.packed) {
      const Eigen::Vector3d weights = Eigen::Vector3f(variant.weights.data()).cast<double>();
      linear_.col(v) = class_sums_.middleCols<kClasses>(kClasses * slot).lazyProduct(weights);
      quadratic_.col(v) = class_sums_.middleCols<kClasses>(kClasses * slot).lazyProduct(weights.cwiseAbs2());
    } else {
      linear_.col(v) = weighted_sums_.col(slot);
      quadratic_.col(v) = weighted_squares_.col(slot);
    }
    quadratic_.col(v) -= 2 * (centres_[v] - variant.base) * linear_.col(v);
    const double squares = squares_[v / kLanes].of[v % kLanes] = variant.powers.of[0];
    residual_squares_[v / kLanes].of[v % kLanes] = squares - linear_.col(v).head(space_.basis.cols() - 1).squaredNorm();
  }
}

void CarrierBatch::multiply() {
  correlations_.assign(n_groups() * space_.width, {});
  for (std::size_t v = 0; v < size_; ++v) {
    LaneTotals* products = &correlations_[v / kLanes * space_.width];
    for (const Index column : space_.column_of_trait)
      products++->of[v % kLanes] = linear_(column, static_cast<Index>(v));
  }
}

// While the covariates explain little of x, r has about the powers of x, and with their fit f the sums of Q r^2 are
// those of Q (x^2 - f^2) but for noise. Dividing by |r|, and not |x|, errs towards heavier tails.
void CarrierBatch::measure(std::size_t variant, ResidualShape& shape) {
  constexpr double kLeastShareLeft = 0.75;
  const auto n = static_cast<double>(space_.n);
  const Index p = space_.basis.cols() - 1;
  const double left = residual_squares(variant);
  const double* powers = variants_[variant].powers.of;
  const Vector fit = linear_.col(static_cast<Index>(variant)).head(p);
  if (left < kLeastShareLeft * powers[0]) {
    const Eigen::Map<const Eigen::VectorXf> x(centred_dosages(variant).data(), static_cast<Index>(space_.n));
    Eigen::ArrayXf r = (x - space_.guard_basis.rightCols(p) * Eigen::VectorXf(fit.cast<float>())) / std::sqrt(left);
    sum_powers(r, shape);
    shape.variances.coefficients = n * (space_.guard_basis.transpose() * r.matrix());
    return;
  }
  shape.cubes = powers[1] / (left * std::sqrt(left));
  shape.fourth_powers = powers[2] / (left * left);
  shape.sixth_powers = powers[4] / (left * left * left);
  if (p == 0) return;
  const Matrix pairs = fit.lazyProduct(fit.transpose());
  const Vector sums = quadratic_.col(static_cast<Index>(variant)).head(p) -
                      space_.basis_triples.transpose() * Eigen::Map<const Vector>(pairs.data(), p * p);
  shape.variances.coefficients.resize(p + 1);
  shape.variances.coefficients << static_cast<float>(std::sqrt(n)), (n / left * sums).cast<float>();
}

// As mean_gaps(), with (g - 1)^2 in the place of |g - 1|. Its mean is 0.
CarrierBatch::Polynomial CarrierBatch::gap_polynomial(std::size_t variant) const {
  const double variance = variants_[variant].powers.of[0] / static_cast<double>(space_.n);
  const double above_one = centres_[variant] - 1;
  const double heterozygous = 1 - variance - above_one * above_one;
  return {heterozygous, above_one * (2 * heterozygous - 1), -heterozygous * variance};
}

double CarrierBatch::product(std::size_t variant, Polynomial f, Index column) const {
  return f.a * quadratic_(column, static_cast<Index>(variant)) + f.b * linear_(column, static_cast<Index>(variant));
}

std::optional<GapFit> CarrierBatch::gap_fit(std::size_t variant, std::size_t trait) {
  need_residuals();
  const Polynomial h = gap_polynomial(variant);
  const auto [a, b, c] = h;
  const auto [s2, s3, s4, s5, s6] = variants_[variant].powers.of;
  const auto n = static_cast<double>(space_.n);
  const double squares = a * a * s4 + 2 * a * b * s3 + b * b * s2 - n * c * c;
  const double cubes = a * a * (a * s6 + 3 * b * s5) + b * b * (3 * a * s4 + b * s3) + c * (3 * squares + n * c * c);
  double left = squares;
  for (Index k = 0; k + 1 < space_.basis.cols(); ++k) left -= std::pow(product(variant, h, k), 2);
  if (is_flat_gap(left, squares)) return std::nullopt;
  double whitened = left;
  if (space_.information) {
    std::vector<LaneTotals>& terms = gap_family_terms_[variant / kLanes];
    if (terms.empty())
      sum_family_terms(
          variant / kLanes, [this](std::size_t v) { return gap_polynomial(v); }, terms);
    whitened += terms[space_.information_of_trait[trait]].of[variant % kLanes];
  }
  return GapFit{product(variant, h, space_.column_of_trait[trait]) / std::sqrt(whitened),
                cubes / (left * std::sqrt(left))};
}

void CarrierBatch::sum_information(std::size_t group, std::vector<LaneTotals>& out) {
  sum_family_terms(
      group, [](std::size_t) { return Polynomial(); }, out);
  for (LaneTotals& sums : out) std::ranges::transform(sums.of, residual_squares_[group].of, sums.of, std::plus());
}

void CarrierBatch::sum_family_terms(std::size_t group, const std::function<Polynomial(std::size_t)>& polynomial_of,
                                    std::vector<LaneTotals>& out) {
  const std::span<const Index> samples = space_.related;
  const PackedColumns& basis = space_.related_basis;
  const std::size_t first = group * kLanes;
  const std::size_t count = std::min(kLanes, size_ - first);
  std::vector<LaneTotals> coefficients(basis.width());
  Eigen::Array<float, kLanes, 3> terms = Eigen::Array<float, kLanes, 3>::Zero();
  for (std::size_t lane = 0; lane < count; ++lane) {
    const Polynomial f = polynomial_of(first + lane);
    terms.row(static_cast<Index>(lane)) = Eigen::Array3d(f.a, f.b, f.c).cast<float>();
    for (Index k = 0; k + 1 < space_.basis.cols(); ++k) coefficients[k].of[lane] = product(first + lane, f, k);
  }
  related_.resize(padded(samples.size()));
  related_residuals_.resize(related_.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    Eigen::Map<Eigen::Array<float, kLanes, 1>> x(related_[i].of);
    for (std::size_t lane = 0; lane < count; ++lane) related_[i].of[lane] = centred_dosage(first + lane, samples[i]);
    x = (terms.col(0) * x + terms.col(1)) * x + terms.col(2);
  }
  if (LaneTotals unused; basis.n_panels() > 0) {
    loops_.subtract(basis.data(), basis.n_panels(), related_.size(), coefficients.data(), related_.data(),
                    related_residuals_.data(), &unused, &unused);
  } else {
    related_residuals_.swap(related_);
  }
  space_.information(loops_, related_residuals_.data(), scratch_, out);
}

}  // namespace composcan::stats
