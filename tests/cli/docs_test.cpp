// Runs the manual's commands. A block of `text` after a block of `sh` shows some lines of its output.

#include <cmath>
#include <regex>
#include <set>

#include "io/text.h"
#include "tests/cli/study_fixture.h"
#include "tests/support/locations.h"

namespace composcan::test {
namespace {

struct Example {
  std::string commands;
  std::vector<std::string> shown;
};

std::vector<Example> examples_in(const std::string& page) {
  // These build the program or need a scheduler, and have checks of their own.
  const std::regex elsewhere("^(scripts/|slurm.sh|snakemake).*");
  const std::string text = read_file(source_directory() / page);
  std::vector<Example> examples;
  std::string_view kind;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = io::take_field(rest, '\n');
    if (line.starts_with("```")) {
      kind = line.substr(3);
      EXPECT_TRUE(kind.empty() || kind == "sh" || kind == "text") << page << ": a block of " << kind << " is not run";
      if (kind == "sh") examples.emplace_back();
    } else if (kind == "sh" && !std::regex_match(std::string(line), elsewhere)) {
      (examples.back().commands += line) += '\n';
    } else if (kind == "text") {
      examples.back().shown.emplace_back(line);
    }
  }
  return examples;
}

// Processors differ in the last digits, and so by a few percent in a tiny p-value.
bool is_same_word(std::string_view shown, std::string_view printed) {
  const auto a = io::parse_exactly<double>(shown);
  const auto b = io::parse_exactly<double>(printed);
  return shown == printed || (a && b && std::abs(*a - *b) <= (std::abs(*a) < 1e-4 ? 0.05 : 0.005) * std::abs(*a));
}

// A shown line may stop early, with an ellipsis.
bool is_printed(const std::string& shown, std::string_view output) {
  std::vector<std::string_view> wanted;
  std::vector<std::string_view> words;
  io::split_words(shown, wanted);
  const bool cut = !wanted.empty() && wanted.back() == "…";
  if (cut) wanted.pop_back();
  while (!output.empty()) {
    io::split_words(io::take_field(output, '\n'), words);
    if (cut && words.size() > wanted.size()) words.resize(wanted.size());
    if (std::ranges::equal(wanted, words, is_same_word)) return true;
  }
  return false;
}

class Manual : public StudyTest {
 protected:
  void run_examples(const std::string& page) const {
    const std::set<std::string> prose_alone{"architecture", "calibration", "loci",           "methods",
                                            "outputs",      "performance", "reading-results"};
    const std::vector<Example> examples = examples_in(page);
    EXPECT_EQ(std::ranges::count(examples, "", &Example::commands) == std::ssize(examples),
              prose_alone.contains(std::filesystem::path(page).stem()))
        << page << " has lost its commands, or gained some";
    for (const Example& example : examples) {
      const Outcome outcome = shell(example.commands);
      ASSERT_EQ(outcome.status, 0) << page << ":\n" << example.commands << outcome.err;
      for (const std::string& line : example.shown)
        EXPECT_TRUE(is_printed(line, outcome.out + outcome.err)) << line << "\nis not in\n"
                                                                 << outcome.out << outcome.err;
    }
  }
};

TEST_F(Manual, TheTutorialShowsWhatIsPrinted) {
  ASSERT_GT(examples_in("docs/tutorial.md").size(), 8);
  run_examples("docs/tutorial.md");
}

TEST_F(Manual, TheCommandsOfEveryOtherPageRun) {
  succeed(read_file(source_directory() / "tests/cli/docs_inputs.sh"));
  run_examples("README.md");
  for (const auto& page : std::filesystem::directory_iterator(source_directory() / "docs")) {
    if (page.path().extension() != ".md" || page.path().filename() == "tutorial.md") continue;
    succeed("rm -rf scan");
    run_examples("docs" / page.path().filename());
  }
}

}  // namespace
}  // namespace composcan::test
