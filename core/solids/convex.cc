#include "core/solids/convex.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "core/base/status.h"
#include "core/geometry/clip.h"
#include "core/geometry/tolerances.h"
#include "core/solids/limits.h"

namespace hullcast::solids {
namespace {

constexpr Vec3d kAxes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
constexpr float kInfinity = std::numeric_limits<float>::infinity();

// A rotation may add this many axial bevels, so edge bevels leave room for
// them.
constexpr size_t kAxialPlanes = 6;

// Normals closer than this differ only by their rounding to float.
constexpr float kSameNormal = kFloatRounding;
// Corners this close, relative to their coordinates, differ only by the error
// of clipping.
constexpr double kSameCorner = 0x1p-36;
// Map compilers normalise in single precision, and snap the result.
constexpr double kUnitLengthTolerance = 0.01;

float RoundedUp(double value) {
  const float nearest = static_cast<float>(value);
  return nearest < value ? std::nextafter(nearest, kInfinity) : nearest;
}

// The plane that faces `direction` and rests on `corners`.
Plane Supporting(Vec3d direction, absl::Span<const Vec3d> corners,
                 uint32_t surface_flags) {
  // Adding zero turns -0 into 0.
  const Vec3f normal = Normalized(direction).As<float>() + Vec3f{};
  double distance = std::numeric_limits<double>::lowest();
  for (const Vec3d& corner : corners) {
    distance = std::max(distance, Dot(normal.As<double>(), corner));
  }
  return {normal, RoundedUp(distance), surface_flags};
}

// The box that the axis-aligned planes enclose. Open sides are infinite.
Box3f AxialBounds(absl::Span<const Plane> planes) {
  constexpr Vec3f kFar = {kInfinity, kInfinity, kInfinity};
  Box3f bounds = {-kFar, kFar};
  for (const Plane& plane : planes) {
    for (int axis = 0; axis < 3; ++axis) {
      if (plane.normal == kAxes[axis].As<float>()) {
        bounds.maxs[axis] = std::min(bounds.maxs[axis], plane.distance);
      } else if (plane.normal == -kAxes[axis].As<float>()) {
        bounds.mins[axis] = std::max(bounds.mins[axis], -plane.distance);
      }
    }
  }
  return bounds;
}

void AddAxialBevels(absl::Span<const Vec3d> corners, Convex& convex) {
  const uint32_t flags = convex.planes.front().surface_flags;
  for (const Vec3d& axis : kAxes) {
    for (const Vec3d& direction : {-axis, axis}) {
      const Plane bevel = Supporting(direction, corners, flags);
      if (std::ranges::count(convex.planes, bevel.normal, &Plane::normal) ==
          0) {
        convex.planes.push_back(bevel);
      }
    }
  }
  convex.bounds = AxialBounds(convex.planes);
}

// Adds the planes that hold the edge from `from` to `to`, are parallel to an
// axis, and have all `corners` behind them.
void AddEdgeBevels(Vec3d from, Vec3d to, absl::Span<const Vec3d> corners,
                   Convex& convex) {
  const uint32_t flags = convex.planes.front().surface_flags;
  const double tolerance = double{kFloatRounding} * MaxNorm(convex.bounds);
  for (const Vec3d& axis : kAxes) {
    const Vec3d across = Normalized(Cross(to - from, axis));
    if (across == Vec3d{}) continue;
    for (const Vec3d& direction : {-across, across}) {
      const auto is_beyond = [&](const Vec3d& corner) {
        return Dot(direction, corner - from) > tolerance;
      };
      const auto is_same = [&](const Plane& plane) {
        return MaxNorm(plane.normal - direction.As<float>()) < kSameNormal;
      };
      if (convex.planes.size() + kAxialPlanes < kMaxPlanesPerSolid &&
          std::ranges::none_of(corners, is_beyond) &&
          std::ranges::none_of(convex.planes, is_same)) {
        convex.planes.push_back(Supporting(direction, corners, flags));
      }
    }
  }
}

// Completes `convex`, which `faces` bound. False if there is nothing to bound.
bool AddBevels(absl::Span<const Polygon> faces, Convex& convex) {
  // Faces share their corners and edges, and each is needed only once.
  Polygon corners;
  const auto number_of = [&](const Vec3d& point) {
    const auto same = std::ranges::find_if(corners, [&](const Vec3d& corner) {
      return MaxNorm(corner - point) <= kSameCorner * MaxNorm(point);
    });
    const size_t number = same - corners.begin();
    if (number == corners.size()) corners.push_back(point);
    return number;
  };
  std::vector<std::pair<size_t, size_t>> edges;
  for (const Polygon& face : faces) {
    size_t from = number_of(face.back());
    for (const Vec3d& point : face) {
      const size_t to = number_of(point);
      if (from != to) edges.emplace_back(std::minmax(from, to));
      from = to;
    }
  }
  if (corners.empty()) return false;
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());

  AddAxialBevels(corners, convex);
  for (const auto& [from, to] : edges) {
    AddEdgeBevels(corners[from], corners[to], corners, convex);
  }
  return true;
}

// A square on `plane` that covers all of it within `reach` of the origin.
Polygon SquareOn(const Plane& plane, double reach) {
  const Vec3d normal = plane.normal.As<double>();
  const Vec3d centre = normal * (plane.distance / Dot(normal, normal));
  const Vec3d& aside = kAxes[std::abs(normal.x) < std::abs(normal.y) ? 0 : 1];
  const Vec3d u = Normalized(Cross(normal, aside)) * reach;
  const Vec3d v = Cross(normal, u);
  return {centre - u - v, centre + u - v, centre + u + v, centre - u + v};
}

// Cuts away what lies outside `plane` by more than `tolerance`.
void Clip(const Plane& plane, double tolerance, Polygon& polygon) {
  const auto gap = [&](const Vec3d& point) {
    return Dot(plane.normal.As<double>(), point) - plane.distance;
  };
  const auto is_out = [&](const Vec3d& point) {
    return gap(point) > tolerance;
  };
  if (std::ranges::none_of(polygon, is_out)) return;
  polygon = Clipped(polygon, gap, tolerance);
}

// Rotates about one axis, exactly for right angles.
Vec3d Rotated(Vec3d v, int axis, float degrees) {
  if (degrees == 0) return v;
  const double radians = std::fmod(degrees, 360.0) * std::numbers::pi / 180;
  double sine = std::sin(radians);
  double cosine = std::cos(radians);
  if (std::fmod(degrees, 90.0) == 0) {
    sine = std::round(sine);
    cosine = std::round(cosine);
  }
  const int i = (axis + 1) % 3;
  const int j = (axis + 2) % 3;
  Vec3d rotated = v;
  rotated[i] = cosine * v[i] - sine * v[j];
  rotated[j] = sine * v[i] + cosine * v[j];
  return rotated;
}

}  // namespace

Vec3d Rotated(Vec3d v, Vec3f angles, UpAxis up) {
  v = ToUpright(up, v);
  return FromUpright(
      up, Rotated(Rotated(Rotated(v, 0, angles.z), 1, angles.x), 2, angles.y));
}

Convex MakeBox(const Box3f& box, uint32_t surface_flags) {
  Convex convex = {.planes = {}, .bounds = box};
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3f normal = kAxes[axis].As<float>();
    convex.planes.push_back({Vec3f{} - normal, -box.mins[axis], surface_flags});
    convex.planes.push_back({normal, box.maxs[axis], surface_flags});
  }
  return convex;
}

absl::StatusOr<std::optional<Convex>> MakeBrush(absl::Span<const Plane> sides,
                                                Budget& budget) {
  // Leaves room for bevels.
  constexpr size_t kMaxSides = kMaxPlanesPerSolid / 2;
  if (sides.size() > kMaxSides) {
    return OverLimit("has ", sides.size(), " sides; the limit is ", kMaxSides);
  }
  if (sides.empty()) return std::nullopt;
  for (const Plane& side : sides) {
    const double length = Length(side.normal.As<double>());
    if (!(std::abs(length - 1) < kUnitLengthTolerance)) {
      return Invalid("has a normal of length ", length);
    }
    if (!InRange(side.distance)) {
      return Invalid("has a plane at distance ", side.distance);
    }
  }
  Convex brush = {{sides.begin(), sides.end()}, AxialBounds(sides)};
  if (std::isinf(MaxNorm(brush.bounds))) {
    if (!budget.Spend(StepsToBevel(sides.size()))) return budget.status();
    if (!AddBevels(Faces(brush), brush)) return std::nullopt;
  }
  if (!InRange(MaxNorm(brush.bounds))) return Invalid("is not closed");
  if (Min(brush.bounds.mins, brush.bounds.maxs) != brush.bounds.mins) {
    return std::nullopt;
  }
  return brush;
}

std::optional<Convex> MakeFacet(absl::Span<const Vec3d> corners,
                                uint32_t surface_flags) {
  const Vec3d front = Cross(corners[1] - corners[0], corners[2] - corners[0]);
  if (front == Vec3d{}) return std::nullopt;
  Convex facet = {{Supporting(front, corners, surface_flags),
                   Supporting(-front, corners, surface_flags)},
                  {}};
  AddAxialBevels(corners, facet);
  for (size_t i = 0; i < corners.size(); ++i) {
    AddEdgeBevels(corners[i], corners[(i + 1) % corners.size()], corners,
                  facet);
  }
  return facet;
}

std::vector<Polygon> Faces(const Convex& convex) {
  // Twice the largest coordinate is more than the distance to any corner.
  const double reach = 2.0 * std::min(MaxNorm(convex.bounds), kMaxMagnitude);
  const double tolerance = reach * kClippingError;
  std::vector<Polygon> faces;
  for (const Plane& plane : convex.planes) {
    Polygon face = SquareOn(plane, reach);
    for (const Plane& other : convex.planes) Clip(other, tolerance, face);
    if (!face.empty()) faces.push_back(std::move(face));
  }
  return faces;
}

Polygon FacetCorners(const Convex& facet) {
  const double reach = 2.0 * MaxNorm(facet.bounds);
  Polygon front = SquareOn(facet.planes[kFrontPlane], reach);
  // Its front was rounded outward, and may lie that far outside its bounds.
  for (const Plane& plane : facet.planes) {
    Clip(plane, kFloatRounding * reach, front);
  }
  return front;
}

Convex Translated(Convex convex, Vec3f offset) {
  for (Plane& plane : convex.planes) {
    plane.distance = RoundedUp(
        plane.distance + Dot(plane.normal.As<double>(), offset.As<double>()));
  }
  convex.bounds = AxialBounds(convex.planes);
  return convex;
}

std::optional<Convex> Transformed(const Convex& convex, Vec3f pivot,
                                  const Pose& pose, UpAxis up) {
  if (pose.angles == Vec3f{}) return Translated(convex, pose.offset);
  const Vec3d from = pivot.As<double>();
  const Vec3d to = from + pose.offset.As<double>();
  Convex posed = convex;
  for (Plane& plane : posed.planes) {
    const Vec3d normal = plane.normal.As<double>();
    plane.normal = Rotated(normal, pose.angles, up).As<float>() + Vec3f{};
    plane.distance = RoundedUp(plane.distance - Dot(normal, from) +
                               Dot(plane.normal.As<double>(), to));
  }
  std::vector<Polygon> faces = Faces(convex);
  for (Polygon& face : faces) {
    for (Vec3d& corner : face) {
      corner = Rotated(corner - from, pose.angles, up) + to;
    }
  }
  if (!AddBevels(faces, posed)) return std::nullopt;
  return posed;
}

}  // namespace hullcast::solids
