#include "core/trace/separation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "absl/types/span.h"
#include "core/solids/convex.h"

namespace hullcast::trace {
namespace {

constexpr int64_t kStepsPerPlane = 8;
constexpr int64_t kStepsPerCorner = 20;

// GJK ends in a few rounds, unless the solid has hundreds of corners.
constexpr int kMaxRounds = 128;

// Bounds on a distance that differ by this share of the coordinates are equal.
constexpr double kSameDistance = 0x1p-50;

double Squared(Vec3d v) { return Dot(v, v); }

// The fewest points of a simplex whose hull holds its point nearest the origin.
struct Feature {
  Vec3d points[3];
  int size = 0;
  Vec3d nearest{};
};

Feature Nearer(const Feature& a, const Feature& b) {
  return Squared(b.nearest) < Squared(a.nearest) ? b : a;
}

Feature FeatureOf(Vec3d a, Vec3d b) {
  const Vec3d edge = b - a;
  if (Dot(a, edge) >= 0) return {{a}, 1, a};
  if (Dot(b, edge) <= 0) return {{b}, 1, b};
  return {{a, b}, 2, Cross(edge, Cross(a, edge)) * (1 / Squared(edge))};
}

Feature FeatureOf(Vec3d a, Vec3d b, Vec3d c) {
  const Vec3d normal = Cross(b - a, c - a);
  if (Squared(normal) > 0 &&
      std::min({SideOf({}, a, b, normal), SideOf({}, b, c, normal),
                SideOf({}, c, a, normal)}) >= 0) {
    return {{a, b, c}, 3, normal * (Dot(a, normal) / Squared(normal))};
  }
  return Nearer(Nearer(FeatureOf(a, b), FeatureOf(a, c)), FeatureOf(b, c));
}

// The nearest feature of `old` with one more `point`. If the origin is inside
// that tetrahedron this gives one of its faces, and no axis will show a gap.
Feature Grown(const Feature& old, Vec3d point) {
  const auto& [a, b, c] = old.points;
  if (old.size == 1) return FeatureOf(point, a);
  if (old.size == 2) return FeatureOf(point, a, b);
  return Nearer(Nearer(FeatureOf(point, a, b), FeatureOf(point, b, c)),
                FeatureOf(point, c, a));
}

// The point of the Minkowski difference of the core and the hull of `corners`
// that lies furthest against `direction`.
Vec3d Support(const Body& body, Vec3d centre, absl::Span<const Vec3d> corners,
              Vec3d direction) {
  Vec3d lowest = centre - corners[0];
  for (const Vec3d& corner : corners.subspan(1)) {
    const Vec3d offset = centre - corner;
    if (Dot(direction, offset) < Dot(direction, lowest)) lowest = offset;
  }
  return lowest + body.Deepest(direction);
}

// The Gilbert-Johnson-Keerthi (GJK) distance algorithm. `best` is a first axis.
Separation FromCorners(const Body& body, Vec3d centre,
                       absl::Span<const Vec3d> corners, Separation best,
                       double enough) {
  const Vec3d first = Support(body, centre, corners, best.normal);
  Feature feature = {{first}, 1, first};
  for (int round = 0; round < kMaxRounds; ++round) {
    const double distance = Length(feature.nearest);
    if (distance == 0) break;
    const Vec3d normal = Normalized(feature.nearest);
    const Vec3d point = Support(body, centre, corners, normal);
    const double core_gap = Dot(normal, point);
    if (core_gap - body.radius > best.gap) {
      best = {normal, core_gap - body.radius};
    }
    if (best.gap > enough ||
        distance - core_gap <= kSameDistance * MaxNorm(point)) {
      break;
    }
    // Near the end the axis still turns while the distance no longer shrinks
    // by as much as doubles can show, so an equal distance goes on.
    const Feature next = Grown(feature, point);
    if (next.nearest == feature.nearest ||
        Length(next.nearest) > distance + kSameDistance * MaxNorm(point)) {
      break;
    }
    feature = next;
  }
  return best;
}

}  // namespace

Separation Pair::BoxFromTriangle(Vec3d centre, Separation face,
                                 double enough) const {
  return FromCorners(body_, centre, triangle_, face, enough);
}

Separation Pair::FromPlanes(Vec3d centre, double enough) {
  const size_t count = set_->plane_count(solid_);
  steps_ += kStepsPerPlane * static_cast<int64_t>(count);
  Separation face = {.gap = std::numeric_limits<double>::lowest()};
  size_t face_index = 0;
  for (size_t i = 0; i < count; ++i) {
    const solids::Plane plane = set_->plane(solid_, i);
    const Vec3d normal = plane.normal.As<double>();
    const double scale = 1 / Length(normal);
    const double gap =
        (Dot(normal, centre + body_.Deepest(normal)) - plane.distance) * scale -
        body_.radius;
    if (gap > face.gap) {
      face = {normal * scale, gap};
      face_index = i;
    }
  }
  if (face.gap > enough) return face;

  // That gap is the distance if the deepest point is over the face, or inside.
  const Vec3d foot = centre + body_.Deepest(face.normal) -
                     face.normal * std::max(face.gap + body_.radius, 0.0);
  const auto is_outside = [&](size_t i) {
    const solids::Plane plane = set_->plane(solid_, i);
    return i != face_index &&
           Dot(plane.normal.As<double>(), foot) > plane.distance;
  };
  if (std::ranges::none_of(std::views::iota(size_t{0}, count), is_outside)) {
    return face;
  }
  if (corners_.empty()) FindCorners();
  steps_ += kStepsPerCorner * static_cast<int64_t>(corners_.size());
  // Planes that enclose nothing are at an infinite distance.
  if (corners_.empty()) {
    return {face.normal, std::numeric_limits<double>::infinity()};
  }
  return FromCorners(body_, centre, corners_, face, enough);
}

void Pair::FindCorners() {
  const size_t count = set_->plane_count(solid_);
  // The planes include the six of the AABB.
  if (count == 6) {
    const auto [mins, maxs] = set_->bounds(solid_);
    for (const double x : {mins.x, maxs.x}) {
      for (const double y : {mins.y, maxs.y}) {
        for (const double z : {mins.z, maxs.z}) corners_.push_back({x, y, z});
      }
    }
    return;
  }
  steps_ += kStepsPerCorner * static_cast<int64_t>(count * count);
  for (const solids::Polygon& face : solids::Faces(set_->convex(solid_))) {
    corners_.insert(corners_.end(), face.begin(), face.end());
  }
}

}  // namespace hullcast::trace
