#pragma once

#include <vector>

#include "draw/genome_figures.h"

namespace composcan::draw {

struct RegionalVariant {
  ScanPoint point;
  float r2 = 0;  // with the lead; NaN if unknown
  bool credible = false;
};

struct TrackGene {
  std::string name;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  bool reverse = false;
  bool coding = false;
};

struct Region {
  std::string chromosome;
  std::string column;  // of p-values
  std::vector<RegionalVariant> variants;
  std::vector<LeadLabel> signals;  // the lead first
  std::vector<TrackGene> genes;
};

// Each comes after its parent, and before its parent's next child.
struct TreeRow {
  std::string name;
  std::ptrdiff_t parent = -1;
  double log_fold = 0;  // NaN if unknown
  double half_interval = 0;
  double z = 0;  // which gives the colour
};

struct SharesByGenotype {
  struct Genotype {
    std::string name;
    std::size_t n = 0;
    double mean = 0;
    double half_interval = 0;
  };
  std::string name;
  std::vector<Genotype> genotypes;
};

struct LocusPicture {
  Region region;
  std::string effect_allele;
  std::vector<TreeRow> tree;             // at most kMostTreeRows; none without cell types
  std::size_t n_lineages = 0;            // of which those were chosen
  std::vector<SharesByGenotype> shares;  // at most three
};

inline constexpr std::size_t kMostTreeRows = 32;

// A regional plot above its genes. With cell types, the tree of effects is beside it and the shares are below it.
[[nodiscard]] Figure locus_figure(LocusPicture picture);

}  // namespace composcan::draw
