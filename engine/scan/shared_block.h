#pragma once

#include <vector>

#include "io/genotypes/genotype_file.h"

namespace composcan::engine {

// Hands each variant of one decoding to several sinks.
class SharedBlock final : public io::VariantSink {
 public:
  explicit SharedBlock(std::vector<io::VariantSink*> sinks) : sinks_(std::move(sinks)) {}

  bool wants(const io::Variant& variant) override {
    waiting_.clear();
    for (io::VariantSink* sink : sinks_) {
      if (sink->wants(variant)) waiting_.push_back(sink);
    }
    return !waiting_.empty();
  }

  bool take_packed(const io::Variant& variant, const io::HardCalls& calls) override {
    std::erase_if(waiting_, [&](io::VariantSink* sink) { return sink->take_packed(variant, calls); });
    return waiting_.empty();
  }

  // A sink may change its dosages, so only the last gets the reader's own.
  void take(const io::Variant& variant, const io::Calls& calls) override {
    for (io::VariantSink* sink : std::span(waiting_).first(waiting_.size() - 1)) {
      copy_.assign(calls.dosages.begin(), calls.dosages.end());
      sink->take(variant, {copy_, calls.ploidy, calls.ploidy_hidden});
    }
    waiting_.back()->take(variant, calls);
  }

  void skip(const io::Variant& variant, io::Untestable reason) override {
    for (io::VariantSink* sink : waiting_) sink->skip(variant, reason);
  }

 private:
  std::vector<io::VariantSink*> sinks_;
  std::vector<io::VariantSink*> waiting_;  // those that want the variant
  std::vector<float> copy_;
};

}  // namespace composcan::engine
