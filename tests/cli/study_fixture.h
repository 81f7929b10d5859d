#pragma once

#include <fmt/core.h>

#include "tests/support/fixtures.h"

namespace composcan::test {

using ::testing::HasSubstr;
using ::testing::Not;

// A small simulated study in the scratch folder.
class StudyTest : public ScratchTest {
 protected:
  static constexpr const char* kTables = " --composition composition.tsv --tree lm22 --covar covariates.tsv ";

  void simulate(const std::string& flags = "--samples 60 --variants 400") const {
    succeed("composcan simulate --out . " + flags);
  }

  // A job of the run in `out`, on the simulated VCF unless the flags name genotypes.
  [[nodiscard]] static std::string job(const std::string& flags, const std::string& out = "run");

  // The merged table of a fresh run with just these flags.
  [[nodiscard]] std::string scan(const std::string& flags) const;
  [[nodiscard]] std::string merged(const std::string& out = "run") const {
    return succeed("composcan merge --out - " + out);
  }

  // The rows agree, to a relative tolerance, in the named columns or else in the p-values of all tests.
  static void expect_same_p(const std::string& actual, const std::string& expected, double tolerance,
                            std::vector<std::string> columns = {});
};

}  // namespace composcan::test
