#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "client/draw/raster.h"

namespace hullcast::draw {
namespace {

// In samples. It is just more than the steps of a slanting edge.
constexpr double kTolerance = 1.1;
// Outlines no longer than this, in samples, are dropped as noise.
constexpr int kSpeck = 6;

struct Step {
  int x;
  int y;
};

// Douglas and Peucker's method. Appends what is kept of `line`, but its end.
void Simplify(absl::Span<const Point2> line, std::vector<Point2>& kept) {
  const Point2 chord = line.back() - line.front();
  size_t furthest = 0;
  double most = 0;
  for (size_t i = 1; i + 1 < line.size(); ++i) {
    const Point2 offset = line[i] - line.front();
    const double along =
        chord == Point2{0, 0}
            ? 0
            : std::clamp(Dot(offset, chord) / Dot(chord, chord), 0.0, 1.0);
    const double distance = Length(offset - chord * along);
    if (distance > most) {
      furthest = i;
      most = distance;
    }
  }
  if (most <= kTolerance) {
    kept.push_back(line.front());
    return;
  }
  Simplify(line.first(furthest + 1), kept);
  Simplify(line.subspan(furthest), kept);
}

// Follows the borders of regions of equal samples, with the inside on the
// right, so that holes wind the other way.
class ContourTracer {
 public:
  explicit ContourTracer(const Raster& raster)
      : raster_(raster), traced_(raster.samples.size()) {}

  // Whether an outline that is still to be traced runs along the sample's top.
  bool StartsAt(int x, int y) const {
    const Sample& sample = raster_.samples[Index(x, y)];
    return sample.pen != nullptr && !Holds(x, y - 1, sample) &&
           !traced_[Index(x, y)];
  }

  void Trace(const int start_x, const int start_y, Path& path) {
    // East, south, west and north; and from a corner, the sample that is ahead
    // on the right. That on the left is the one of the previous direction.
    static constexpr std::array<Step, 4> kForward = {
        {{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
    static constexpr std::array<Step, 4> kAhead = {
        {{0, 0}, {-1, 0}, {-1, -1}, {0, -1}}};
    const Sample& sample = raster_.samples[Index(start_x, start_y)];
    int x = start_x;
    int y = start_y;
    int direction = 0;
    int length = 0;
    const auto is_inside = [&](int way) {
      return Holds(x + kAhead[way].x, y + kAhead[way].y, sample);
    };
    corners_.clear();
    do {
      if (direction == 0) traced_[Index(x, y)] = true;
      x += kForward[direction].x;
      y += kForward[direction].y;
      ++length;
      const int left = (direction + 3) % 4;
      const int next = !is_inside(direction) ? (direction + 1) % 4
                       : is_inside(left)     ? left
                                             : direction;
      if (std::exchange(direction, next) != next) {
        corners_.push_back({static_cast<double>(x), static_cast<double>(y)});
      }
    } while (x != start_x || y != start_y || direction != 0);
    if (length <= kSpeck) return;
    corners_.push_back(corners_.front());
    kept_.clear();
    Simplify(corners_, kept_);
    path.AddPolygon(kept_);
  }

 private:
  size_t Index(int x, int y) const {
    return static_cast<size_t>(y) * raster_.width + x;
  }
  bool Holds(int x, int y, const Sample& sample) const {
    return x >= 0 && x < raster_.width && y >= 0 && y < raster_.height &&
           raster_.samples[Index(x, y)] == sample;
  }

  const Raster& raster_;
  std::vector<bool> traced_;
  std::vector<Point2> corners_;
  std::vector<Point2> kept_;
};

}  // namespace

void DrawOutlines(const Raster& raster, Panel& panel) {
  using PenPath = std::pair<const Pen*, Path>;
  std::vector<PenPath> paths;
  ContourTracer tracer(raster);
  const Sample* sample = raster.samples.data();
  for (int y = 0; y < raster.height; ++y) {
    for (int x = 0; x < raster.width; ++x, ++sample) {
      if (!tracer.StartsAt(x, y)) continue;
      const auto found = std::ranges::find(paths, sample->pen, &PenPath::first);
      tracer.Trace(x, y,
                   found != paths.end()
                       ? found->second
                       : paths.emplace_back(sample->pen, Path()).second);
    }
  }
  // Floors go first, so that their edges do not cover thin solids.
  for (const bool is_named : {false, true}) {
    for (const auto& [pen, path] : paths) {
      if (pen->name.empty() == is_named) continue;
      panel.Draw(*pen, path, kSamplesPerPixel);
    }
  }
}

}  // namespace hullcast::draw
