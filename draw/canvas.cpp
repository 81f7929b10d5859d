#include "draw/canvas.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <set>

#include <boost/locale/encoding_utf.hpp>
#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>

#include "support/error.h"

namespace composcan::draw {
namespace {

// cairo gives up on a whole figure at the first byte that is not UTF-8.
std::string valid(const std::string& text) { return boost::locale::conv::utf_to_utf<char>(text); }

cairo_status_t append(void* bytes, const unsigned char* data, unsigned length) {
  static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), length);
  return CAIRO_STATUS_SUCCESS;
}

}  // namespace

Colour diverging_colour(double value) {
  const Colour end = value < 0 ? kBlue : kVermilion;
  const double share = std::min(std::abs(value), 1.0);
  std::uint32_t mixed = 0;
  for (const int shift : {0, 8, 16})
    mixed |=
        static_cast<std::uint32_t>(std::lround((1 - share) * (kPaleGrey >> shift & 255) + share * (end >> shift & 255)))
        << shift;
  return static_cast<Colour>(mixed);
}

Canvas::Canvas(cairo_t* context) : context_(context) {
  cairo_select_font_face(context_, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_line_cap(context_, CAIRO_LINE_CAP_ROUND);
  use(kWhite);
  cairo_paint(context_);
}

void Canvas::use(Colour colour) {
  cairo_set_source_rgb(context_, (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0, (colour & 255) / 255.0);
}

void Canvas::line(Point from, Point to, Colour colour, double width) {
  use(colour);
  cairo_set_line_width(context_, width);
  cairo_move_to(context_, from.x, from.y);
  cairo_line_to(context_, to.x, to.y + (from.x == to.x && from.y == to.y ? 0.01 : 0));  // some viewers drop empty lines
  cairo_stroke(context_);
}

void Canvas::path(std::span<const Point> points, Colour colour, double width) {
  use(colour);
  cairo_set_line_width(context_, width);
  for (const Point& point : points) cairo_line_to(context_, point.x, point.y);
  cairo_stroke(context_);
}

void Canvas::dots(std::span<const Point> centres, double diameter, Colour colour) {
  use(colour);
  cairo_set_line_width(context_, diameter);
  std::set<std::pair<long, long>> cells;
  for (const Point& centre : centres) {
    if (!cells.emplace(std::lround(4 * centre.x / diameter), std::lround(4 * centre.y / diameter)).second) continue;
    cairo_move_to(context_, centre.x, centre.y);
    cairo_rel_line_to(context_, 0, 0.01);
  }
  cairo_stroke(context_);
}

void Canvas::dashed_line(Point from, Point to, Colour colour) {
  constexpr double kDash = 2.5;
  cairo_set_dash(context_, &kDash, 1, 0);
  line(from, to, colour);
  cairo_set_dash(context_, nullptr, 0, 0);
}

void Canvas::polygon(std::span<const Point> corners, Colour colour) {
  use(colour);
  cairo_new_path(context_);
  for (const Point& corner : corners) cairo_line_to(context_, corner.x, corner.y);
  cairo_fill(context_);
}

void Canvas::box(Point corner, Point opposite, Colour colour) {
  polygon(std::array{corner, Point{opposite.x, corner.y}, opposite, Point{corner.x, opposite.y}}, colour);
}

void Canvas::text(Point anchor, const std::string& text, const TextStyle& style) {
  const double width = text_width(text, style.size);
  use(style.colour);
  cairo_save(context_);
  cairo_translate(context_, anchor.x, anchor.y);
  if (style.upright) cairo_rotate(context_, -std::numbers::pi / 2);
  cairo_move_to(context_, -width * static_cast<int>(style.align) / 2, 0.36 * style.size);
  cairo_show_text(context_, valid(text).c_str());
  cairo_restore(context_);
  cairo_new_path(context_);
}

double Canvas::text_width(const std::string& text, double size) {
  cairo_text_extents_t extents{};
  cairo_set_font_size(context_, size);
  cairo_text_extents(context_, valid(text).c_str(), &extents);
  return extents.x_advance;
}

std::string Canvas::fitted(const std::string& text, double width, double size) {
  using boost::locale::conv::utf_to_utf;
  const std::u32string letters = utf_to_utf<char32_t>(text);
  std::string shown = text;
  for (std::size_t kept = std::min<std::size_t>(letters.size(), 200); kept > 2 && text_width(shown, size) > width;) {
    --kept;
    shown = utf_to_utf<char>(letters.substr(0, kept / 3) + U'…' + letters.substr(letters.size() - kept + kept / 3));
  }
  return shown;
}

Format format_of(const std::filesystem::path& path) {
  if (path.extension() == ".png") return Format::png;
  if (path.extension() == ".svg") return Format::svg;
  if (path.extension() == ".pdf") return Format::pdf;
  throw Error("{}: a picture's name must end in .png, .svg or .pdf.", path.string());
}

std::string render(const Figure& figure, Format format) {
  const double scale = format == Format::png ? 300.0 / 72 : 1;
  std::string bytes;
  const std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> surface(
      format == Format::png
          ? cairo_image_surface_create(CAIRO_FORMAT_RGB24, static_cast<int>(figure.width * scale),
                                       static_cast<int>(figure.height * scale))
          : (format == Format::svg ? cairo_svg_surface_create_for_stream : cairo_pdf_surface_create_for_stream)(
                append, &bytes, figure.width, figure.height),
      cairo_surface_destroy);
  const std::unique_ptr<cairo_t, decltype(&cairo_destroy)> context(cairo_create(surface.get()), cairo_destroy);
  cairo_scale(context.get(), scale, scale);
  Canvas canvas(context.get());
  figure.paint(canvas);
  cairo_status_t status = cairo_status(context.get());
  if (status == CAIRO_STATUS_SUCCESS && format == Format::png)
    status = cairo_surface_write_to_png_stream(surface.get(), append, &bytes);
  cairo_surface_finish(surface.get());
  if (status != CAIRO_STATUS_SUCCESS)
    throw Error("The picture cannot be drawn ({}). Try another format.", cairo_status_to_string(status));
  return bytes;
}

}  // namespace composcan::draw
