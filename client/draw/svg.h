// The pieces of an SVG document.

#ifndef HULLCAST_CLIENT_DRAW_SVG_H_
#define HULLCAST_CLIENT_DRAW_SVG_H_

#include <cstdint>
#include <initializer_list>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/geometry/point2.h"

namespace hullcast::draw {

// The `d` of a path, written briefly: to a tenth of a pixel, in relative steps,
// and without the steps that round to nothing.
class Path {
 public:
  Path& AddLine(absl::Span<const Point2> points);
  Path& AddPolygon(absl::Span<const Point2> corners);
  Path& AddRect(const Rect& rect);
  Path& AddCircle(Point2 centre, double radius);

  const std::string& data() const { return data_; }

 private:
  void StepTo(Point2 point, bool draws);
  void Append(char command, std::initializer_list<int64_t> tenths);

  std::string data_;
  // The current point, in tenths.
  int64_t x_ = 0;
  int64_t y_ = 0;
};

// A <text> element that shows `text`, whatever bytes it holds. Its baseline
// starts at `place`, unless `attributes` say otherwise.
std::string TextElement(Point2 place, absl::string_view text,
                        absl::string_view attributes = "");

// `text` as the content of an element.
std::string Escaped(absl::string_view text);

// Fonts differ, so this is a generous guess, in pixels, for 12-pixel type.
double WidthOf(absl::string_view text);

// As much of `text` as fits in `width`, with an ellipsis if that is not all.
std::string Shortened(absl::string_view text, double width);

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_SVG_H_
