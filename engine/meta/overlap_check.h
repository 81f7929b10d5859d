#pragma once

#include <atomic>

#include "engine/meta/allele_matching.h"
#include "engine/meta/meta_columns.h"

namespace composcan::engine {

// Keeps some lineages' effects at a sample of the shared variants, to tell whether two studies share people.
class OverlapCheck {
 public:
  OverlapCheck(const std::vector<std::unique_ptr<io::Results>>& studies, const MetaColumns& columns);

  struct Variant {
    int level;  // the sample holds the variants of at least some level; each level has half as many as the one below
    std::string chromosome;
    std::uint32_t position;
    std::vector<float> values;  // each study's slopes, and then its standard errors
  };
  // Any thread may gather, and what it has gathered is added in the order of the genome.
  void gather(const std::vector<MatchedRow>& rows, std::vector<Variant>& gathered) const;
  void add(std::vector<Variant> gathered);

  // Throws, and names the two studies that share the most.
  void refuse_shared_people() const;

 private:
  const std::vector<std::unique_ptr<io::Results>>& studies_;
  const MetaColumns& columns_;
  std::vector<MetaColumns::Trait> traits_;
  std::atomic<int> level_ = 0;
  std::vector<Variant> sample_;
};

}  // namespace composcan::engine
