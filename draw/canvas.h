#pragma once

// Drawing in points, with y downwards. Only this class knows cairo.

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

struct _cairo;

namespace composcan::draw {

struct Point {
  double x = 0;
  double y = 0;
};

// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
enum Colour : std::uint32_t {
  kInk = 0x1a1a1a,
  kGrey = 0x808080,
  kPaleGrey = 0xdedede,
  kWhite = 0xffffff,
  kBlue = 0x0072b2,
  kSkyBlue = 0x56b4e9,
  kGreen = 0x009e73,
  kOrange = 0xe69f00,
  kPurple = 0xcc79a7,
  kVermilion = 0xd55e00
};

// For categories, in turn.
inline constexpr std::array kCategoryColours{kBlue, kVermilion, kGreen, kPurple, kOrange, kSkyBlue, kInk, kGrey};

// From blue at -1 through pale grey to vermilion at 1.
[[nodiscard]] Colour diverging_colour(double value);

enum class Align : std::uint8_t { left, centre, right };

struct TextStyle {
  double size = 7.5;
  Align align = Align::centre;
  Colour colour = kInk;
  bool upright = false;  // reads from bottom to top
};

class Canvas {
 public:
  explicit Canvas(_cairo* context);

  // Round-ended, so that a line of no length is a dot.
  void line(Point from, Point to, Colour colour = kInk, double width = 0.6);
  void path(std::span<const Point> points, Colour colour, double width);
  void dashed_line(Point from, Point to, Colour colour);
  void dot(Point centre, double diameter, Colour colour) { line(centre, centre, colour, diameter); }
  // Leaves out each dot that an earlier one would all but hide, so that a file's size depends on its area.
  void dots(std::span<const Point> centres, double diameter, Colour colour);
  void polygon(std::span<const Point> corners, Colour colour);
  void box(Point corner, Point opposite, Colour colour);

  // The anchor is at half the height of a digit.
  void text(Point anchor, const std::string& text, const TextStyle& style = {});
  [[nodiscard]] double text_width(const std::string& text, double size = TextStyle{}.size);
  // Shortened in its middle to fit the width, as long names often differ at their ends.
  [[nodiscard]] std::string fitted(const std::string& text, double width, double size = TextStyle{}.size);

 private:
  void use(Colour colour);

  _cairo* context_;
};

struct Figure {
  double width = 0;
  double height = 0;
  std::function<void(Canvas&)> paint;
};

enum class Format : std::uint8_t { png, svg, pdf };

// Throws unless the name ends in .png, .svg or .pdf.
[[nodiscard]] Format format_of(const std::filesystem::path& path);

// A PNG has 300 dots an inch.
[[nodiscard]] std::string render(const Figure& figure, Format format);

}  // namespace composcan::draw
