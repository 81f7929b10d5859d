#include <algorithm>
#include <cstdlib>

#include "io/newick.h"
#include "support/error.h"
#include "tests/fuzz/harness.h"

// Whatever is read must be written in a form that reads back to the same nodes.
void composcan::fuzz::parse(std::string_view input) {
  const io::Tree tree = io::parse_newick(input, "in");
  try {
    const io::Tree again = io::parse_newick(io::newick_text(tree), "out");
    if (!std::ranges::equal(tree, again, {}, &io::TreeNode::label, &io::TreeNode::label)) std::abort();
  } catch (const Error&) {
    std::abort();
  }
}
