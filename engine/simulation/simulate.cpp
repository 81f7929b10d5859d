#include "engine/simulation/simulate.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "io/compressed_output.h"
#include "io/genotypes/genotype_writer.h"
#include "io/lm22.h"
#include "io/tables/text_output.h"
#include "io/text.h"
#include "stats/simulation/genome.h"
#include "stats/simulation/tissue.h"
#include "stats/tails.h"
#include "support/error.h"
#include "support/progress.h"

namespace composcan::engine {
namespace {

namespace fs = std::filesystem;

constexpr double kShiftPerAllele = 1.6;
constexpr double kTypeShiftPerAllele = 1.6;
constexpr double kSpreadPerAllele = 1.6;

// Many weak variants each shift a cell type. They and the planted ones bear on survival in a second, larger study.
constexpr std::int64_t kVariantsForAWeakOne = 1000;
constexpr std::int64_t kMostWeak = 100;
constexpr double kWeakShift = 5.5;  // in log abundance, times the root of the sample size
constexpr double kSecondStudyZ = 4;

std::string id_of(const stats::SimulatedVariant& variant) { return fmt::format("sim{}", variant.index + 1); }

Vector centred_dosages(const stats::SimulatedVariant& variant) {
  const double mean = 2 * variant.frequency();
  Vector dosages(std::ssize(variant.haplotypes) / 2);
  for (Index i = 0; i < dosages.size(); ++i) dosages[i] = std::isnan(variant.dosage(i)) ? 0 : variant.dosage(i) - mean;
  return dosages;
}

class Simulation {
 public:
  explicit Simulation(const SimulateOptions& options)
      : options_(options),
        n_(options.samples),
        n_pairs_(static_cast<Index>(options.related * static_cast<double>(n_) / 2)),
        genome_({static_cast<std::size_t>(n_), static_cast<std::size_t>(options.variants), options.rare_share,
                 options.missing_rate, options.seed, static_cast<std::size_t>(n_pairs_)}),
        random_(options.seed, genome_.n_blocks()),
        effects_(n_) {
    for (Index i = 1; i <= n_; ++i) samples_.push_back(fmt::format("S{:05}", i));
  }

  // Signals take turns: a shift of a lineage, a change in spread, and a shift of one cell type.
  void plant_signals() {
    io::RowWriter truth;
    truth.row({"variant_id", "chromosome", "base_pair_location", "kind", "moves"});
    for (int signal = 0; signal < options_.signals; ++signal) {
      const stats::SimulatedVariant variant = cause_in(genome_.n_blocks() * (2 * signal + 1) / (2 * options_.signals));
      const std::string_view moved = plant(signal, centred_dosages(variant));
      truth.text(id_of(variant))
          .integer(variant.chromosome)
          .integer(variant.position)
          .text(moved.empty() ? "spread" : "shift")
          .text(moved.empty() ? "NA" : moved)
          .end_row();
    }
    io::write_file(options_.out / "truth.tsv", truth.view());
  }

  void plant_weak_variants() {
    static constexpr std::array<Index, 8> kCommonTypes{0, 2, 3, 5, 13, 14, 15, 19};
    const std::size_t count = options_.signals > 0 && options_.variants >= 10 * kVariantsForAWeakOne
                                  ? std::min(options_.variants / kVariantsForAWeakOne, kMostWeak)
                                  : 0;
    io::RowWriter table;
    table.row({"variant_id", "chromosome", "base_pair_location"});
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t block = genome_.n_blocks() * (3 * k + 1) / (3 * count);
      if (causes_.contains(block)) continue;
      const stats::SimulatedVariant variant = cause_in(block);
      table.text(id_of(variant)).integer(variant.chromosome).integer(variant.position).end_row();
      effects_.shift_type(centred_dosages(variant), kCommonTypes[k % kCommonTypes.size()],
                          std::exp(kWeakShift / std::sqrt(n_)));
    }
    io::write_file(options_.out / "truth_weak.tsv", table.view());
  }

  void write_people() {
    Vector age(n_);
    for (double& years : age) years = std::round(650 + 110 * random_.normal()) / 10;
    effects_.shift(age, 0, 1.005);
    const Matrix proportions = stats::simulate_tissue(effects_, family_noise());
    Vector myeloid = stats::myeloid_share(proportions);
    myeloid = (myeloid.array() - myeloid.mean()).matrix().normalized() * std::sqrt(n_);

    io::RowWriter composition;
    io::RowWriter covariates;
    io::RowWriter clinical;
    composition.text("Mixture");
    for (std::string_view lines = io::lm22_names(); !lines.empty(); io::take_field(lines, '\n'))
      composition.text(io::take_field(lines, '\t'));
    composition.end_row();
    covariates.row({"IID", "age", "sex", "PC1", "PC2", "PC3", "PC4"});
    clinical.row({"IID", "time", "event", "age", "sex"});
    for (Index i = 0; i < n_; ++i) {
      composition.text(samples_[i]);
      for (const double share : proportions.row(i)) composition.number(share);
      composition.end_row();
      const char* sex = random_.uniform() < 0.5 ? "female" : "male";
      covariates.text(samples_[i]).number(age[i]).text(sex);
      for (int pc = 0; pc < 4; ++pc) covariates.number(0.05 * random_.normal());
      covariates.end_row();
      const double death = -2500 * std::log(random_.uniform()) / std::exp(0.5 * myeloid[i] + 0.02 * (age[i] - 65));
      const double follow_up = 3650 * random_.uniform();
      clinical.text(samples_[i])
          .number(std::ceil(std::min(death, follow_up)))
          .integer(death < follow_up ? 1 : 0)
          .number(age[i])
          .text(sex)
          .end_row();
    }
    io::write_file(options_.out / "composition.tsv", composition.view());
    io::write_file(options_.out / "covariates.tsv", covariates.view());
    io::write_file(options_.out / "clinical.tsv", clinical.view());
  }

  void write_variants(const io::GenotypeSource& target) {
    const auto genotypes = io::create_genotypes(target, samples_, options_.variants);
    io::CompressedOutput survival(options_.out / "survival_gwas.tsv.gz");
    survival.write(survival.encode("CHROM\tGENPOS\tID\tALLELE0\tALLELE1\tZ\tP\n"));
    const std::size_t blocks_at_once = std::max<Index>(8000 / n_, 1);
    std::size_t next = 0;
    Progress progress("simulate");
    run_pipeline([&] {
      const auto first = std::make_shared<std::size_t>();
      const auto process = [&, first]() -> InOrder {
        const std::size_t end = std::min(*first + blocks_at_once, genome_.n_blocks());
        std::vector<stats::SimulatedVariant> variants;
        for (std::size_t block = *first; block < end; ++block)
          std::ranges::move(genome_.block(block), std::back_inserter(variants));
        return [&, end, count = variants.size(), write = encode(variants, *genotypes),
                rows = survival.encode(survival_rows(variants))] {
          write();
          survival.write(rows);
          progress.advance(count, static_cast<double>(end) / static_cast<double>(genome_.n_blocks()));
        };
      };
      return PipelineWorker{
          [&, first] { return (*first = std::exchange(next, next + blocks_at_once)) < genome_.n_blocks(); }, process};
    });
    genotypes->commit();
    survival.commit();
  }

 private:
  stats::SimulatedVariant cause_in(std::size_t block) {
    auto variant =
        std::ranges::min(genome_.block(block), {}, [](const auto& v) { return std::abs(v.frequency() - 0.4); });
    causes_[block] = centred_dosages(variant).normalized();
    return variant;
  }

  // Half of the variation is inherited, and 15% more comes from the home that a pair shares.
  Matrix family_noise() {
    Matrix noise = stats::tissue_noise(n_, random_);
    for (Index pair = 0; pair < n_pairs_; ++pair) {
      const double correlation = 0.5 * stats::relatedness_of_pair(pair) + 0.15;
      noise.row(2 * pair + 1) =
          correlation * noise.row(2 * pair) + std::sqrt(1 - correlation * correlation) * noise.row(2 * pair + 1);
    }
    return noise;
  }

  // Returns the lineage or the cell type that moves, or nothing for a change in spread.
  std::string_view plant(int signal, const Vector& dosages) {
    static constexpr std::array<std::string_view, 4> kLineages{"Myeloid", "T", "B", "NK"};
    static constexpr std::array<std::pair<Index, std::string_view>, 3> kTypes{
        {{14, "Macrophages_M1"}, {0, "B_cells_naive"}, {10, "NK_cells_resting"}}};
    const int round = signal / 3;
    if (signal % 3 == 0) {
      effects_.shift(dosages, round, kShiftPerAllele);
      return kLineages[round % kLineages.size()];
    }
    if (signal % 3 == 1) {
      effects_.widen(dosages, kSpreadPerAllele);
      return "";
    }
    const auto& [type, name] = kTypes[round % kTypes.size()];
    effects_.shift_type(dosages, type, kTypeShiftPerAllele);
    return name;
  }

  static InOrder encode(const std::vector<stats::SimulatedVariant>& variants, io::GenotypeWriter& writer) {
    std::vector<std::pair<std::string, std::string>> names(variants.size());
    std::vector<io::ImputedRecord> records;
    for (const stats::SimulatedVariant& v : variants) {
      const auto& [chromosome, id] = names[records.size()] = {std::to_string(v.chromosome), id_of(v)};
      const io::Variant variant{
          chromosome, false, v.position, id, {&v.alternate, 1}, {&v.reference, 1}, static_cast<float>(v.quality())};
      records.push_back({variant, v.frequency(), v.haplotypes});
    }
    return writer.encode(records);
  }

  [[nodiscard]] std::string survival_rows(const std::vector<stats::SimulatedVariant>& variants) const {
    io::RowWriter rows;
    for (const stats::SimulatedVariant& v : variants) {
      const auto cause = causes_.find(v.index / stats::Genome::kBlockVariants);
      const double z =
          v.other_study_z +
          (cause == causes_.end() ? 0 : kSecondStudyZ * centred_dosages(v).normalized().dot(cause->second));
      rows.integer(v.chromosome).integer(v.position).text(id_of(v)).text({&v.reference, 1}).text({&v.alternate, 1});
      rows.number(z).probability(stats::log_two_sided_normal_tail(z)).end_row();
    }
    return std::string(rows.view());
  }

  const SimulateOptions& options_;
  Index n_;
  Index n_pairs_;
  stats::Genome genome_;
  Random random_;
  stats::TissueEffects effects_;
  std::vector<std::string> samples_;
  std::map<std::size_t, Vector> causes_;  // by block, as centred dosages of length 1
};

}  // namespace

void simulate_study(const SimulateOptions& options, Log& log) {
  fs::create_directories(options.out);
  for (const auto& entry : fs::directory_iterator(options.out)) {
    const std::string name = entry.path().filename();
    const bool ours = name.starts_with("genotypes.") || name == "composition.tsv" || name == "covariates.tsv" ||
                      name == "clinical.tsv" || name == "study.toml" || name == "survival_gwas.tsv.gz";
    if (ours && !fs::exists(options.out / "truth.tsv")) {
      throw Error("{}: this file is not from an earlier simulation, and would be replaced. Choose another --out.",
                  entry.path().string());
    }
  }
  const auto [format, flag, file] =
      options.format == "vcf"    ? std::tuple(io::GenotypeFormat::vcf, "vcf", "genotypes.vcf.gz")
      : options.format == "bgen" ? std::tuple(io::GenotypeFormat::bgen, "bgen", "genotypes.bgen")
                                 : std::tuple(io::GenotypeFormat::bed, "bfile", "genotypes");
  Simulation simulation(options);
  simulation.plant_signals();
  simulation.plant_weak_variants();
  simulation.write_people();
  simulation.write_variants({format, options.out / file});
  io::write_file(
      options.out / "study.toml",
      fmt::format(R"(# A simulated study; truth.tsv lists its planted variants. Run it with: composcan run study.toml
format-version = 1
{} = "{}"
composition = "composition.tsv"
tree = "lm22"
covar = "covariates.tsv"
against = "survival_gwas.tsv.gz"
disjoint = true  # that GWAS is of other people
top = {}
clinical = "clinical.tsv"
out = "results"
report = "report.html"
)",
                  flag, file, std::clamp<std::int64_t>(options.variants / 50, 20, 20'000)));
  log.note("{}: {} samples, {} variants, {} of them planted", options.out.string(), options.samples, options.variants,
           options.signals);
}

}  // namespace composcan::engine
