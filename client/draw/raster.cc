#include "client/draw/raster.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hullcast::draw {
namespace {

// The samples whose centres are from `low` up to `high`, of `count`.
std::pair<int, int> Covered(double low, double high, int count) {
  const auto first_from = [&](double place) {
    return static_cast<int>(
        std::fmin(std::fmax(std::ceil(place - 0.5), 0), count));
  };
  return {first_from(low), first_from(high)};
}

// A face in samples, with a depth that varies evenly across it.
struct Projection {
  const Face* face;
  size_t first_corner;
  size_t end_corner;
  std::pair<int, int> rows;
};

class Rasterizer {
 public:
  Rasterizer(const Camera& camera, const Frame& frame, double left,
             double right)
      : camera_(camera),
        frame_(frame),
        width_(static_cast<int>(frame.size.x) * kSamplesPerPixel),
        height_(static_cast<int>(frame.size.y) * kSamplesPerPixel),
        columns_(
            Covered(ToSamples({left, 0}).x, ToSamples({right, 0}).x, width_)),
        row_(width_) {}

  void Add(const Face& face, absl::Span<const Vec3f> corners) {
    if (columns_.first >= columns_.second) return;
    const size_t first = corners_.size();
    // With perspective, what is nearer than this is cut off.
    const double nearest =
        camera_.focus == 0 ? -Rect::kInfinity : camera_.focus / 4096;
    Vec3d from = camera_.Locate(corners.back().As<double>());
    for (const Vec3f& corner : corners) {
      const Vec3d to = camera_.Locate(corner.As<double>());
      if ((from.z < nearest) != (to.z < nearest)) {
        AddCorner(from + (to - from) * ((nearest - from.z) / (to.z - from.z)));
      }
      if (to.z >= nearest) AddCorner(to);
      from = to;
    }
    Rect box;
    for (size_t i = first; i < corners_.size(); ++i) {
      box = box.Including(FromAbove(corners_[i]));
    }
    const auto rows = Covered(box.low.y, box.high.y, height_);
    const auto [begin, end] = Columns(box.low.x, box.high.x);
    if (rows.first < rows.second && begin < end) {
      projections_.push_back({&face, first, corners_.size(), rows});
    } else {
      corners_.resize(first);
    }
  }

  void Scan(absl::FunctionRef<void(size_t, absl::Span<const Crossing>)> visit) {
    // Each strip of rows looks only at its own faces.
    constexpr int kStrip = 16;
    std::vector<const Projection*> strip;
    for (int y = 0; y < height_; ++y) {
      if (y % kStrip == 0) {
        strip.clear();
        for (const Projection& each : projections_) {
          if (each.rows.first < y + kStrip && each.rows.second > y) {
            strip.push_back(&each);
          }
        }
      }
      for (const Projection* each : strip) Cross(*each, y);
      for (int x = columns_.first; x < columns_.second; ++x) {
        if (row_[x].empty()) continue;
        // Faces are in one array, so ties go the same way on every run.
        std::ranges::sort(row_[x], {}, [](const Crossing& crossing) {
          return std::pair(crossing.enter, crossing.face);
        });
        visit(static_cast<size_t>(y) * width_ + x, row_[x]);
        row_[x].clear();
      }
    }
  }

 private:
  Point2 ToSamples(Point2 point) const {
    return frame_.ToPixels(point) * kSamplesPerPixel;
  }

  std::pair<int, int> Columns(double low, double high) const {
    const auto [begin, end] = Covered(low, high, width_);
    return {std::max(begin, columns_.first), std::min(end, columns_.second)};
  }

  void AddCorner(Vec3d place) {
    const double shrink = camera_.focus == 0 ? 1 : camera_.focus / place.z;
    const Point2 sample = ToSamples(FromAbove(place) * shrink);
    corners_.push_back(
        {sample.x, sample.y, camera_.focus == 0 ? place.z : -shrink});
  }

  // Adds a face to the samples that it covers in row `y`.
  void Cross(const Projection& projection, int y) {
    if (y < projection.rows.first || y >= projection.rows.second) return;
    const double middle = y + 0.5;
    Vec3d left = {Rect::kInfinity};
    Vec3d right = {-Rect::kInfinity};
    for (size_t i = projection.first_corner, j = projection.end_corner - 1;
         i < projection.end_corner; j = i++) {
      // Faces that share an edge must round it alike, so it runs downwards.
      const auto [top, bottom] =
          std::ranges::minmax(corners_[i], corners_[j], {}, &Vec3d::y);
      if (top.y > middle || bottom.y <= middle) continue;
      const Vec3d point =
          top + (bottom - top) * ((middle - top.y) / (bottom.y - top.y));
      if (point.x < left.x) left = point;
      if (point.x > right.x) right = point;
    }
    const auto [begin, end] = Columns(left.x, right.x);
    const double slope = (right.z - left.z) / (right.x - left.x);
    for (int x = begin; x < end; ++x) {
      const auto depth =
          static_cast<float>(left.z + slope * (x + 0.5 - left.x));
      std::vector<Crossing>& crossings = row_[x];
      // A shape is convex, and its faces come one after another.
      if (crossings.empty() ||
          crossings.back().face->shape != projection.face->shape) {
        crossings.push_back({depth, depth, projection.face});
      } else if (Crossing& last = crossings.back(); depth < last.enter) {
        last = {depth, last.leave, projection.face};
      } else {
        last.leave = std::max(last.leave, depth);
      }
    }
  }

  const Camera& camera_;
  const Frame& frame_;
  const int width_;
  const int height_;
  const std::pair<int, int> columns_;
  std::vector<Vec3d> corners_;
  std::vector<Projection> projections_;
  std::vector<std::vector<Crossing>> row_;
};

}  // namespace

void Rasterize(
    const Model& model, const Camera& camera, const Frame& frame,
    absl::FunctionRef<void(size_t, absl::Span<const Crossing>)> visit,
    double left, double right) {
  Rasterizer rasterizer(camera, frame, left, right);
  for (const Face& face : model.faces) {
    rasterizer.Add(face, model.CornersOf(face));
  }
  rasterizer.Scan(visit);
}

}  // namespace hullcast::draw
