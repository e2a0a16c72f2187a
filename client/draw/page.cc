#include "client/draw/page.h"

#include <algorithm>
#include <cstddef>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace hullcast::draw {
namespace {

constexpr double kLeft = Panel::kMargins.low.x;
constexpr double kLineHeight = 17;
constexpr size_t kMostLines = 8;
constexpr double kTitleSize = 17;

// Lays entries out from left to right, in as many rows as they need.
class Legend {
 public:
  Legend(double top, double right) : next_{kLeft, top}, right_(right) {}

  void Add(const Pen& pen) {
    if (pen.name.empty() || !names_.insert(pen.name).second) return;
    const Point2 place = Take(26 + WidthOf(pen.name));
    Path symbol;
    AddSymbol(pen.symbol, place + Point2{10, 0}, Panel::kMarkRadius, symbol);
    Pen unnamed = pen;
    unnamed.name = "";
    svg_ += Element(unnamed, symbol);
    svg_ += TextElement(place + Point2{25, 4}, pen.name);
  }

  void Add(Ramp ramp) {
    constexpr double kStep = 11;
    const bool is_level = ramp.low == ramp.high;
    const size_t steps = is_level ? 1 : pens::kFloors.size();
    const std::string before = absl::StrFormat("floor at %s %s %.5g", ramp.axis,
                                               is_level ? "=" : "≤", ramp.low);
    const std::string after =
        is_level ? "" : absl::StrFormat("≥ %.5g", ramp.high);
    const double indent = WidthOf(before) - 12;
    Point2 place = Take(indent + steps * kStep + 5 + WidthOf(after));
    svg_ += TextElement(place + Point2{0, 4}, before);
    place.x += indent;
    for (size_t i = 0; i < steps; ++i, place.x += kStep) {
      svg_ += Element(
          pens::kFloors[i],
          Path().AddRect({place - Point2{0, 6}, place + Point2{kStep, 6}}));
    }
    if (!is_level) svg_ += TextElement(place + Point2{5, 4}, after);
  }

  const std::string& svg() const { return svg_; }
  double bottom() const { return next_.y + kRowHeight; }

 private:
  static constexpr double kRowHeight = 21;

  Point2 Take(double width) {
    if (next_.x > kLeft && next_.x + width > right_) {
      next_ = {kLeft, next_.y + kRowHeight};
    }
    const Point2 place = next_;
    next_.x += width + 12;
    return place;
  }

  Point2 next_;
  double right_;
  absl::flat_hash_set<absl::string_view> names_;
  std::string svg_;
};

double OuterWidth(const Panel& panel) {
  return Panel::kMargins.low.x + panel.frame().size.x + Panel::kMargins.high.x;
}

}  // namespace

std::string Page(const Heading& heading, absl::Span<const Panel> panels) {
  double width = 10;
  for (const Panel& panel : panels) width += OuterWidth(panel);
  const double room = width - kLeft - 20;

  double y = 30;
  std::string body = TextElement(
      {kLeft, y}, Shortened(heading.title, room * 11 / kTitleSize),
      absl::StrCat("font-weight=\"bold\" font-size=\"", kTitleSize, "\""));
  y += 3;
  for (size_t i = 0; i < std::min(heading.lines.size(), kMostLines); ++i) {
    const size_t left = heading.lines.size() - i;
    y += kLineHeight;
    body += TextElement({kLeft, y},
                        i + 1 == kMostLines && left > 1
                            ? absl::StrCat("… and ", left, " more lines")
                            : Shortened(heading.lines[i], room),
                        R"(xml:space="preserve")");
  }

  Point2 corner = {0, y + 10};
  for (const Panel& panel : panels) {
    body += panel.Svg(corner);
    corner.x += OuterWidth(panel);
    y = std::max(y, corner.y + Panel::kMargins.low.y + panel.frame().size.y +
                        Panel::kMargins.high.y);
  }

  Legend legend(y + 16, width - 10);
  for (const Panel& panel : panels) {
    if (panel.ramp()) legend.Add(*panel.ramp());
    for (const Pen* pen : panel.pens()) legend.Add(*pen);
  }

  return absl::StrFormat(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="%1$.0f" height="%2$.0f" viewBox="0 0 %1$.0f %2$.0f" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1c2128" stroke-linecap="round" stroke-linejoin="round">
<title>%3$s</title>
<rect width="100%%" height="100%%" fill="#fff"/>
%4$s<g class="legend">
%5$s</g>
</svg>
)",
      width, legend.bottom(), Escaped(heading.title), body, legend.svg());
}

}  // namespace hullcast::draw
