#include "client/draw/svg.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "core/base/text.h"

namespace hullcast::draw {
namespace {

int64_t Tenths(double pixels) {
  // Far off any page, and within what browsers can draw. NaN goes there too.
  constexpr double kFar = 1e7;
  return std::llround(10 * std::max(-kFar, std::min(kFar, pixels)));
}

// What one byte of UTF-8 adds to the width of a text.
double WidthOfByte(unsigned char byte) {
  const bool continues = byte >= 0x80 && byte < 0xc0;
  const bool is_wide = byte >= 0xe3;  // Chinese, Japanese, Korean and emoji.
  return continues ? 0 : is_wide ? 13 : 6.4;
}

}  // namespace

Path& Path::AddLine(absl::Span<const Point2> points) {
  if (points.empty()) return *this;
  StepTo(points.front(), false);
  const size_t moved = data_.size();
  for (const Point2 point : points.subspan(1)) StepTo(point, true);
  if (data_.size() == moved) data_ += "h0";  // Round caps make it a dot.
  return *this;
}

Path& Path::AddPolygon(absl::Span<const Point2> corners) {
  if (corners.empty()) return *this;
  AddLine(corners);
  data_ += 'z';
  x_ = Tenths(corners.front().x);
  y_ = Tenths(corners.front().y);
  return *this;
}

Path& Path::AddRect(const Rect& rect) {
  const auto [low, high] = rect;
  return AddPolygon({low, {high.x, low.y}, high, {low.x, high.y}});
}

Path& Path::AddCircle(Point2 centre, double radius) {
  const int64_t r = Tenths(radius);
  StepTo(centre - Point2{r / 10.0, 0}, false);
  Append('a', {r, r, 0, 10, 0, 2 * r, 0, r, r, 0, 10, 0, -2 * r, 0});
  data_ += 'z';
  return *this;
}

void Path::StepTo(Point2 point, bool draws) {
  const int64_t dx = Tenths(point.x) - x_;
  const int64_t dy = Tenths(point.y) - y_;
  x_ += dx;
  y_ += dy;
  if (!draws) {
    Append('m', {dx, dy});
  } else if (dx != 0 && dy != 0) {
    Append('l', {dx, dy});
  } else if (dx != 0) {
    Append('h', {dx});
  } else if (dy != 0) {
    Append('v', {dy});
  }
}

void Path::Append(char command, std::initializer_list<int64_t> tenths) {
  data_ += command;
  for (const int64_t number : tenths) {
    if (number < 0) {
      data_ += '-';
    } else if (data_.back() != command) {
      data_ += ' ';
    }
    const auto [whole, tenth] = std::div(std::abs(number), int64_t{10});
    absl::StrAppend(&data_, whole);
    if (tenth != 0) absl::StrAppend(&data_, ".", tenth);
  }
}

std::string Escaped(absl::string_view text) {
  return absl::StrReplaceAll(Printable(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string TextElement(Point2 place, absl::string_view text,
                        absl::string_view attributes) {
  return absl::StrFormat("<text x=\"%.0f\" y=\"%.0f\"%s%s>%s</text>\n", place.x,
                         place.y, attributes.empty() ? "" : " ", attributes,
                         Escaped(text));
}

double WidthOf(absl::string_view text) {
  double width = 0;
  for (const char byte : Printable(text)) width += WidthOfByte(byte);
  return width;
}

std::string Shortened(absl::string_view text, double width) {
  std::string shown;
  for (const char byte : Printable(text)) {
    width -= WidthOfByte(byte);
    if (width < 0) return shown + "…";
    shown += byte;
  }
  return shown;
}

}  // namespace hullcast::draw
