#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace composcan::io {

// One self-contained page. Every string that goes in is text, and is escaped.
class HtmlPage {
 public:
  using Row = std::vector<std::string>;

  explicit HtmlPage(std::string title) : title_(std::move(title)) {}

  void heading(std::string_view text);
  void subheading(std::string_view text);
  void paragraph(std::string_view text);
  void quotation(std::string_view text);
  void list(const std::vector<std::string>& items);
  void table(const Row& header, const std::vector<Row>& rows);

  // `width` is in points.
  void figure(std::string_view svg, double width, std::string_view caption);

  [[nodiscard]] std::string text() const;

 private:
  std::string title_;
  std::string contents_;
  std::string body_;
  int n_headings_ = 0;
};

}  // namespace composcan::io
