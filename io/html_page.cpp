#include "io/html_page.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/core.h>

namespace composcan::io {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 16px/1.55 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin-bottom: .3rem; overflow-wrap: anywhere; } h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd; }
nav a { margin-right: 1rem; white-space: nowrap; color: #0072b2; } li, p { overflow-wrap: anywhere; }
.scroll { overflow-x: auto; } table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .25rem .9rem .25rem 0; border-bottom: 1px solid #e5e5e5; }
th { border-bottom-color: #888; } .short { white-space: nowrap; } figure { margin: 1.2rem 0; } img { max-width: 100%; height: auto; }
figcaption { font-size: .9rem; color: #555; } blockquote { margin: 0; padding: .8rem 1rem; background: #f3f6f9; user-select: all; }
h3 { margin-top: 2rem; } h3, figcaption, blockquote { overflow-wrap: anywhere; }
@page { margin: 16mm; }
@media print {
  body { font-size: 9.5pt; margin: 0; padding: 0; max-width: none; } nav { display: none; } table, figcaption { font-size: 8pt; }
  .scroll { overflow: visible; } td:not(.short) { overflow-wrap: anywhere; } img { zoom: .72; }
  h2, h3, h3 + .scroll { break-after: avoid; } figure, tr { break-inside: avoid; }
}
)";

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    out += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return out;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string table_row(std::string_view tag, const HtmlPage::Row& cells) {
  std::string row = "<tr>";
  constexpr std::size_t kShort = 14;
  for (const std::string& cell : cells)
    row += fmt::format("<{0}{1}>{2}</{0}>", tag, cell.size() <= kShort ? " class=\"short\"" : "", escaped(cell));
  return row + "</tr>\n";
}

}  // namespace

void HtmlPage::heading(std::string_view text) {
  contents_ += fmt::format("<a href=\"#s{}\">{}</a> ", ++n_headings_, escaped(text));
  body_ += fmt::format("<h2 id=\"s{}\">{}</h2>\n", n_headings_, escaped(text));
}

void HtmlPage::subheading(std::string_view text) { body_ += element("h3", text) + '\n'; }

void HtmlPage::paragraph(std::string_view text) { body_ += element("p", text) + '\n'; }
void HtmlPage::quotation(std::string_view text) { body_ += element("blockquote", text) + '\n'; }

void HtmlPage::list(const std::vector<std::string>& items) {
  body_ += "<ul>\n";
  for (const std::string& item : items) body_ += element("li", item) + '\n';
  body_ += "</ul>\n";
}

void HtmlPage::table(const Row& header, const std::vector<Row>& rows) {
  body_ += "<div class=\"scroll\"><table><thead>\n" + table_row("th", header) + "</thead>\n";
  for (const Row& row : rows) body_ += table_row("td", row);
  body_ += "</table></div>\n";
}

void HtmlPage::figure(std::string_view svg, double width, std::string_view caption) {
  using boost::archive::iterators::transform_width;
  using Base64 = boost::archive::iterators::base64_from_binary<transform_width<const char*, 6, 8>>;
  std::string data(Base64(svg.data()), Base64(svg.data() + svg.size()));
  data.append((3 - svg.size() % 3) % 3, '=');
  body_ += fmt::format("<figure><img width=\"{:.0f}\" alt=\"{}\" src=\"data:image/svg+xml;base64,{}\">{}</figure>\n",
                       1.85 * width, escaped(caption), data, element("figcaption", caption));
}

std::string HtmlPage::text() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
{}<style>{}</style></head>
<body>{}<nav>{}</nav>
{}</body></html>
)",
                     element("title", title_), kStyle, element("h1", title_), contents_, body_);
}

}  // namespace composcan::io
