#ifndef HULLCAST_CLIENT_DRAW_PANEL_H_
#define HULLCAST_CLIENT_DRAW_PANEL_H_

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "client/draw/pens.h"
#include "client/draw/svg.h"
#include "core/geometry/point2.h"

namespace hullcast::draw {

// A rectangle of the world, and the pixels that show it. Both axes have one
// scale.
struct Frame {
  // The frame of this size that has all of `content` in its middle.
  static Frame Around(const Rect& content, Point2 size, bool y_down);

  Point2 ToPixels(Point2 point) const {
    return Point2{point.x - world.low.x,
                  y_down ? point.y - world.low.y : world.high.y - point.y} *
           scale;
  }

  // The point in view that is nearest to `point`.
  Point2 Nearest(Point2 point) const {
    return {std::clamp(point.x, world.low.x, world.high.x),
            std::clamp(point.y, world.low.y, world.high.y)};
  }

  Rect world;
  Point2 size;
  double scale;  // Pixels for each unit.
  bool y_down;
};

struct Axes {
  absl::string_view across = "x";
  absl::string_view up = "y";
  absl::string_view unit = "unit";
};

// The heights that the ends of pens::kFloors stand for.
struct Ramp {
  double low;
  double high;
  absl::string_view axis{};  // The name of the one that is up.
};

// One view, with ticks and a scale bar. Later drawing covers earlier drawing.
// Paths are in pixels, and all else is in the frame's world.
class Panel {
 public:
  // The room that it takes around its frame.
  static constexpr Rect kMargins = {{58, 24}, {14, 42}};
  static constexpr double kMarkRadius = 4.5;

  Panel(std::string title, const Frame& frame, const Axes& axes)
      : title_(std::move(title)), frame_(frame), axes_(axes) {}

  const Frame& frame() const { return frame_; }
  std::vector<Point2> ToPixels(absl::Span<const Point2> points) const;
  bool Shows(Point2 point) const;

  // `path` has `zoom` units to a pixel.
  void Draw(const Pen& pen, const Path& path, int zoom = 1);
  // The same for lines, on a white edge that keeps them visible on any
  // background.
  void DrawEdged(const Pen& pen, const Path& path);
  // All that is within `radius` of the lines.
  void DrawBand(const Pen& pen, const Path& path, double radius);
  void Mark(const Pen& pen, absl::Span<const Point2> points,
            double radius = kMarkRadius);

  // Writes `text` next to `point`, over all drawing, unless there is no room
  // among the earlier labels and marks, or it could be taken for another's.
  void Label(Point2 point, absl::string_view text);
  // Keeps labels off these pixels.
  void Reserve(const Rect& pixels) { taken_.push_back(pixels); }
  // Like Label, but on the point.
  void Name(Point2 point, absl::string_view text);

  void set_title(std::string title) { title_ = std::move(title); }
  void set_ramp(Ramp ramp) { ramp_ = ramp; }
  const std::optional<Ramp>& ramp() const { return ramp_; }
  // In order of use, perhaps with repeats.
  const std::vector<const Pen*>& pens() const { return pens_; }

  // With its margins' top left at `corner`.
  std::string Svg(Point2 corner) const;

 private:
  bool TryText(Point2 centre, const std::string& text,
               absl::string_view attributes);
  std::string Ticks() const;
  std::string ScaleBar() const;

  std::string title_;
  Frame frame_;
  Axes axes_;
  std::string drawing_;
  std::string labels_;
  std::vector<Rect> taken_;
  std::vector<Point2> labelled_;
  std::vector<const Pen*> pens_;
  std::optional<Ramp> ramp_;
};

// A <path> element.
std::string Element(const Pen& pen, const Path& path, int zoom = 1);

void AddSymbol(Symbol symbol, Point2 centre, double radius, Path& path);

inline Rect Including(Rect bounds, absl::Span<const Point2> points) {
  for (const Point2 point : points) bounds = bounds.Including(point);
  return bounds;
}

inline bool Overlap(const Rect& a, const Rect& b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y &&
         b.low.y <= a.high.y;
}

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_PANEL_H_
