#include "client/draw/panel.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace hullcast::draw {
namespace {

constexpr double kTextHeight = 15;
constexpr double kLongestLabel = 220;
constexpr absl::string_view kHalo =
    R"(text-anchor="middle" stroke="#fff" stroke-width="3" stroke-opacity=".85" paint-order="stroke")";

// The largest 1, 2 or 5 times a power of ten that is no more than `length`.
double RoundLength(double length) {
  const double power = std::pow(10, std::floor(std::log10(length)));
  return power * (length >= 5 * power ? 5 : length >= 2 * power ? 2 : 1);
}

std::vector<double> Multiples(double step, double low, double high) {
  std::vector<double> multiples;
  const double first = std::ceil(low / step);
  for (int i = 0; i <= (high - low) / step; ++i) {
    // Adding zero turns -0 into 0.
    if ((first + i) * step <= high) {
      multiples.push_back((first + i) * step + 0.0);
    }
  }
  return multiples;
}

std::string Number(double value) { return absl::StrFormat("%.10g", value); }

}  // namespace

Frame Frame::Around(const Rect& content, Point2 size, bool y_down) {
  const Point2 centre = Lerp(content.low, content.high, 0.5);
  const Point2 extent = content.high - content.low;
  // A pixel must be far more than the coordinates' rounding.
  const double least = std::max(ManhattanLength(centre) * 1e-12, 1e-290);
  const double pixel = std::max({extent.x / size.x, extent.y / size.y, least});
  const Point2 half = size * (pixel / 2);
  return {{centre - half, centre + half}, size, 1 / pixel, y_down};
}

std::string Element(const Pen& pen, const Path& path, int zoom) {
  std::string element = "<path";
  if (!pen.name.empty()) {
    absl::StrAppend(
        &element, " class=\"",
        absl::StrReplaceAll(pen.name, {{" ", "-"}, {",", ""}, {"'", ""}}),
        "\"");
  }
  // Not every viewer knows #rrggbbaa.
  constexpr size_t kOpaque = 7;
  absl::StrAppend(&element, " fill=\"", pen.fill.substr(0, kOpaque), "\"");
  if (pen.fill.size() > kOpaque) {
    const int alpha =
        std::stoi(std::string(pen.fill.substr(kOpaque)), nullptr, 16);
    absl::StrAppendFormat(&element, R"( fill-opacity="%.2f")", alpha / 255.0);
  }
  absl::StrAppendFormat(&element, R"( stroke="%s" stroke-width="%.4g")",
                        pen.stroke, pen.width * zoom);
  if (zoom != 1) {
    absl::StrAppend(&element, " transform=\"scale(", 1.0 / zoom, ")\"");
  }
  return absl::StrCat(element, pen.extra.empty() ? "" : " ", pen.extra, " d=\"",
                      path.data(), "\"/>\n");
}

void AddSymbol(Symbol symbol, Point2 centre, double radius, Path& path) {
  const Point2 x = {radius, 0};
  const Point2 y = {0, radius};
  switch (symbol) {
    case Symbol::kArea:
      path.AddRect({centre - x * 2 - y * 1.3, centre + x * 2 + y * 1.3});
      break;
    case Symbol::kLine:
      path.AddLine({centre - x * 2, centre + x * 2});
      break;
    case Symbol::kDot:
      path.AddCircle(centre, radius);
      break;
    case Symbol::kCross:
      path.AddLine({centre - (x + y) * 0.7, centre + (x + y) * 0.7});
      path.AddLine({centre - (x - y) * 0.7, centre + (x - y) * 0.7});
      break;
    case Symbol::kDiamond:
      path.AddPolygon({centre - x * 1.4, centre - y * 1.4, centre + x * 1.4,
                       centre + y * 1.4});
      break;
  }
}

std::vector<Point2> Panel::ToPixels(absl::Span<const Point2> points) const {
  std::vector<Point2> pixels;
  for (const Point2 point : points) pixels.push_back(frame_.ToPixels(point));
  return pixels;
}

bool Panel::Shows(Point2 point) const {
  return Overlap(frame_.world, Rect{point, point});
}

void Panel::Draw(const Pen& pen, const Path& path, int zoom) {
  if (path.data().empty()) return;
  drawing_ += Element(pen, path, zoom);
  pens_.push_back(&pen);
}

void Panel::DrawEdged(const Pen& pen, const Path& path) {
  if (path.data().empty()) return;
  drawing_ += Element({"", Symbol::kLine, "none", "#fff", pen.width + 2,
                       R"(stroke-opacity=".7")"},
                      path);
  Draw(pen, path);
}

void Panel::DrawBand(const Pen& pen, const Path& path, double radius) {
  // Any wider would cover no more of the frame.
  const double pixels =
      std::min(radius * frame_.scale, Length(frame_.size) * 2);
  drawing_ += Element({pen.name, Symbol::kLine, "none", pen.fill.substr(0, 7),
                       2 * pixels, R"(stroke-opacity=".14")"},
                      path);
  pens_.push_back(&pen);
}

void Panel::Mark(const Pen& pen, absl::Span<const Point2> points,
                 double radius) {
  Path path;
  for (const Point2 point : points) {
    if (!Shows(point)) continue;
    const Point2 centre = frame_.ToPixels(point);
    AddSymbol(pen.symbol, centre, radius, path);
    taken_.push_back(Rect{centre, centre}.Grown(radius));
  }
  Draw(pen, path);
}

bool Panel::TryText(Point2 centre, const std::string& text,
                    absl::string_view attributes) {
  const Point2 half = {WidthOf(text) / 2, kTextHeight / 2};
  const Rect room = {centre - half, centre + half};
  const auto is_in_the_way = [&](const Rect& other) {
    return Overlap(room, other);
  };
  if (!(room.low.x >= 0 && room.low.y >= 0 && room.high.x <= frame_.size.x &&
        room.high.y <= frame_.size.y) ||
      std::ranges::any_of(taken_, is_in_the_way)) {
    return false;
  }
  taken_.push_back(room);
  labels_ += TextElement(centre + Point2{0, 4}, text, attributes);
  return true;
}

void Panel::Label(Point2 point, absl::string_view text) {
  constexpr double kLeastApart = 24;
  const Point2 pixel = frame_.ToPixels(point);
  const auto is_near = [&](Point2 other) {
    return Length(other - pixel) < kLeastApart;
  };
  if (!Shows(point) || std::ranges::any_of(labelled_, is_near)) return;
  labelled_.push_back(pixel);
  const std::string shown = Shortened(text, kLongestLabel);
  for (const double gap : {6, 16, 28}) {
    const Point2 reach = {WidthOf(shown) / 2 + gap, kTextHeight / 2 + gap};
    for (const Point2 way : {Point2{1, -1},
                             {-1, -1},
                             {1, 0},
                             {-1, 0},
                             {1, 1},
                             {-1, 1},
                             {0, -1},
                             {0, 1}}) {
      const Point2 offset = {way.x * reach.x, way.y * reach.y};
      if (TryText(pixel + offset, shown, "")) return;
    }
  }
}

void Panel::Name(Point2 point, absl::string_view text) {
  TryText(frame_.ToPixels(point), Shortened(text, kLongestLabel),
          R"(font-style="italic")");
}

std::string Panel::Ticks() const {
  const auto [low, high] = frame_.world;
  const double step =
      RoundLength(std::min(170.0, frame_.size.y / 3) / frame_.scale);
  Path ticks;
  std::string numbers;
  for (const double x : Multiples(step, low.x, high.x)) {
    const Point2 place = {frame_.ToPixels({x, 0}).x, frame_.size.y};
    ticks.AddLine({place, place + Point2{0, 4}});
    numbers += TextElement(place + Point2{0, 15}, Number(x),
                           R"(text-anchor="middle")");
  }
  for (const double y : Multiples(step, low.y, high.y)) {
    const Point2 place = {0, frame_.ToPixels({0, y}).y};
    ticks.AddLine({place, place - Point2{4, 0}});
    numbers +=
        TextElement(place + Point2{-6, 3}, Number(y), R"(text-anchor="end")");
  }
  ticks.AddRect({{0, 0}, frame_.size});
  return absl::StrCat(
      Element({"", Symbol::kLine, "none", "#8d95a1"}, ticks),
      "<g font-size=\"10\" fill=\"#5b6370\">\n", numbers, "</g>\n",
      TextElement(frame_.size + Point2{0, 33},
                  absl::StrCat(axes_.across, " →   ", axes_.up,
                               frame_.y_down ? " ↓" : " ↑"),
                  R"(text-anchor="end" fill="#5b6370" xml:space="preserve")"));
}

std::string Panel::ScaleBar() const {
  const double length = RoundLength(frame_.size.x / 5 / frame_.scale);
  const Point2 left = {0, frame_.size.y + 32};
  const Point2 right = left + Point2{length * frame_.scale, 0};
  const Point2 up = {0, -5};
  return absl::StrCat(
      Element({"scale", Symbol::kLine, "none", "#252a33", 1.5},
              Path().AddLine({left + up, left, right, right + up})),
      TextElement(right + Point2{7, 1},
                  absl::StrCat(Number(length), " ", axes_.unit,
                               length == 1 ? "" : "s")));
}

std::string Panel::Svg(Point2 corner) const {
  const Point2 place = corner + kMargins.low;
  return absl::StrCat(
      absl::StrFormat("<g transform=\"translate(%.0f %.0f)\">\n", place.x,
                      place.y),
      TextElement({0, -7}, title_, R"(font-weight="bold")"),
      absl::StrFormat("<svg width=\"%.0f\" height=\"%.0f\">\n", frame_.size.x,
                      frame_.size.y),
      drawing_, "<g ", kHalo, ">\n", labels_, "</g>\n</svg>\n", Ticks(),
      ScaleBar(), "</g>\n");
}

}  // namespace hullcast::draw
