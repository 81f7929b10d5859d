#include "io/newick.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "io/byte_stream.h"
#include "io/limits.h"
#include "io/line_reader.h"
#include "io/text.h"
#include "support/error.h"

namespace composcan::io {
namespace {

constexpr std::string_view kPunctuation = "(),:;[]\n";

class NewickParser {
 public:
  NewickParser(std::string_view text, const std::string& name) : text_(text), name_(name) {}

  Tree parse() {
    if (peek() != '(') fail("a Newick tree starts with '('");
    parse_node(-1, 0);
    take(';');
    if (peek() != '\0' || at_ < text_.size()) fail("text follows the end of the tree");
    return std::move(tree_);
  }

 private:
  void parse_node(std::ptrdiff_t parent, std::size_t depth) {
    if (depth > kDeepestTree) fail(fmt::format("the tree is deeper than the limit of {}", kDeepestTree));
    if (tree_.size() == kMostTreeNodes)
      fail(fmt::format("the tree has more than the limit of {} nodes", kMostTreeNodes));
    const std::ptrdiff_t node = std::ssize(tree_);
    tree_.push_back({.parent = parent});
    if (take('(')) {
      do {
        parse_node(node, depth + 1);
      } while (take(','));
      if (!take(')')) fail("',' or ')' was expected");
    }
    tree_[node].label = word();
    if (!take(':')) return;
    const std::string length = word();
    const auto value = parse_exactly<double>(length);
    if (!value || !std::isfinite(*value) || *value < 0) fail(in_quotes(length) + " is no branch length");
    tree_[node].length = value;
  }

  std::string word() {
    const char quote = peek();
    if (quote != '\'' && quote != '"') {
      const std::size_t start = std::exchange(at_, std::min(text_.find_first_of(kPunctuation, at_), text_.size()));
      return std::string(trimmed(text_.substr(start, at_ - start)));
    }
    for (std::string label;; label += quote) {  // a doubled quote stands for itself
      const std::size_t end = text_.find(quote, ++at_);
      if (end == std::string_view::npos) fail("a quote never closes");
      label += text_.substr(at_, end - at_);
      at_ = end + 1;
      if (at_ == text_.size() || text_[at_] != quote) return label;
    }
  }

  // The next character that is neither blank nor in a comment.
  char peek() {
    while ((at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size())) < text_.size()) {
      if (text_[at_] != '[') return text_[at_];
      const std::size_t end = text_.find(']', at_);
      if (end == std::string_view::npos) fail("a comment never closes");
      at_ = end + 1;
    }
    return '\0';
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error("{}, character {}: {}. Mend the tree; put labels with punctuation in single quotes.", name_, at_ + 1,
                cause);
  }

  std::string_view text_;
  const std::string& name_;
  std::size_t at_ = 0;
  Tree tree_;
};

// FastTree, IQ-TREE and RAxML write an unrooted tree with three branches at its top. A lineage may have three as well,
// but it is small or has names on inner nodes, where an inferred tree has support values or nothing.
bool has_unrooted_shape(const Tree& tree) {
  constexpr std::size_t kFewestUnlabelledForks = 30;
  std::vector<std::size_t> n_children(tree.size());
  for (const TreeNode& node : std::span(tree).subspan(1)) ++n_children[node.parent];
  if (n_children[0] != 3 || !tree[0].label.empty() || tree[0].length > 0) return false;
  std::size_t n_forks = 0;
  std::size_t n_supports = 0;
  for (std::size_t node = 1; node < tree.size(); ++node) {
    if (n_children[node] == 0) continue;
    if (tree[node].label.find_first_not_of("0123456789./") != std::string::npos) return false;
    n_forks += n_children[node] == 2 ? 1 : 0;
    n_supports += tree[node].label.empty() ? 0 : 1;
  }
  return n_supports > 0 || n_forks >= kFewestUnlabelledForks;
}

std::string label_text(const std::string& label) {
  const auto is_plain = [](char c) {
    return c > ' ' && c <= '~' && c != '\'' && c != '"' && kPunctuation.find(c) == std::string_view::npos;
  };
  if (std::ranges::all_of(label, is_plain)) return label;
  std::string quoted = "'";
  for (const char c : label) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
}

}  // namespace

Tree parse_newick(std::string_view text, const std::string& name) { return NewickParser(text, name).parse(); }

Tree read_newick(const std::filesystem::path& path, bool accept_unrooted) {
  LineReader lines(path);
  std::string text;
  for (std::string_view line; text.size() < kLongestRecord && lines.next(line);) text.append(line).push_back('\n');
  Tree tree = parse_newick(text, lines.name());
  const std::string preamble = lower_case(std::string_view(text).substr(0, text.find('(')));
  const std::string type = qiime_type(path);
  if (accept_unrooted || type == "Phylogeny[Rooted]" || preamble.find("[&r]") != std::string::npos) return tree;
  if (type == "Phylogeny[Unrooted]" || preamble.find("[&u]") != std::string::npos) {
    throw Error(
        "{}: it says that it is unrooted, and UniFrac and lineages need a root. Root it, as with qiime phylogeny "
        "midpoint-root.",
        lines.name());
  }
  if (!has_unrooted_shape(tree)) return tree;
  throw Error(
      "{}: it has three branches at its top, as an unrooted tree does, and UniFrac and lineages need a root. Root it, "
      "as with qiime phylogeny midpoint-root. If that node is the root, write [&R] before the tree.",
      lines.name());
}

std::string newick_text(const Tree& tree) {
  std::vector<std::string> children(tree.size());  // each with a comma after it
  std::string text;
  for (std::size_t node = tree.size(); node-- > 0;) {
    text = std::exchange(children[node], {});
    if (!text.empty()) text = '(' + text.substr(0, text.size() - 1) + ')';
    text += label_text(tree[node].label);
    if (node == 0) break;
    if (tree[node].length) text += fmt::format(":{:.12g}", *tree[node].length);
    children[tree[node].parent].insert(0, text + ',');
  }
  return text + ";\n";
}

}  // namespace composcan::io
