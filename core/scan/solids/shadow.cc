#include "core/scan/solids/shadow.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "core/solids/convex.h"
#include "hwy/cache_control.h"

namespace hullcast::scan {
namespace {

// Growing a triangle's shadow by tilting its sides is accurate to first order.
// That is enough if the eye is this many growths from the triangle's plane.
constexpr double kLeastEyeHeight = 64;

// No grown plane passes nearer to the eye than this many growths, which keeps
// its reciprocal distance well conditioned.
constexpr double kLeastPlaneDistance = 1.0 / 16;

// How far a cube of half-size 1 reaches along `normal`.
double CubeSupport(Vec3d normal) {
  return std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z);
}

// Tilts a side through the eye, so that it moves outward by the growth where
// Dot(gauge, x) is 1.
HalfSpace Tilted(const Frame& frame, Vec3d normal, Vec3d gauge) {
  return {normal - gauge * (frame.growth() * CubeSupport(normal)), 0};
}

// The first of `points` that is furthest along `direction`, found without a
// branch on their values.
Vec3d Furthest(absl::Span<const Vec3d> points, Vec3d direction) {
  size_t best = 0;
  double most = -std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < points.size(); ++i) {
    const double along = Dot(points[i], direction);
    best += (i - best) * size_t{along > most};
    most = std::max(most, along);
  }
  return points[best];
}

// The plane of a triangle.
class Facet {
 public:
  Facet(const Frame& frame, Vec3d a, Vec3d b, Vec3d c)
      : normal_(Cross(b - a, c - a)),
        height_(Dot(normal_, a)),
        thickness_(frame.growth() * CubeSupport(normal_)) {}

  bool IsEdgeOn() const {
    return std::abs(height_) <= kLeastEyeHeight * thickness_;
  }
  // 1 if the corners run clockwise as the eye sees them, and otherwise -1.
  double winding() const { return std::copysign(1.0, height_); }
  HalfSpace Beyond() const {
    return {normal_ * -winding(), thickness_ - std::abs(height_)};
  }
  // Growth moves an edge's shadow less than this, per unit of the MaxNorm of
  // the point that it falls on.
  double Spread() const { return 2 * thickness_ / std::abs(height_); }

 private:
  Vec3d normal_;
  double height_;
  double thickness_;
};

// A triangle on the far side of one edge of another.
struct OtherHalf {
  // It starts at the other's corner of this number.
  size_t edge;
  Vec3f corner;
};

// Meshes list the two halves of a quad one after the other.
std::optional<OtherHalf> FindOtherHalf(const solids::SolidSet& set,
                                       uint32_t index,
                                       const solids::Triangle& triangle) {
  for (const uint32_t next : {index + 1, index - 1}) {
    if (next >= set.size() || !set.is_triangle(next)) continue;
    const solids::Triangle other = set.triangle(next);
    // A bit for each corner of either that the two share.
    unsigned ours = 0;
    unsigned theirs = 0;
#pragma GCC unroll 9
    for (unsigned pair = 0; pair < 9; ++pair) {
      // Bits are quicker to compare than floats.
      const auto a = std::bit_cast<std::array<uint32_t, 3>>(triangle[pair / 3]);
      const auto b = std::bit_cast<std::array<uint32_t, 3>>(other[pair % 3]);
      const unsigned same{((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])) == 0};
      ours |= same << pair / 3;
      theirs |= same << pair % 3;
    }
    if (ours != 3 && ours != 5 && ours != 6) continue;
    // Then the same filters apply to both.
    if (set.label(next).contents != set.label(index).contents ||
        set.label(next).submodel != set.label(index).submodel) {
      continue;
    }
    return OtherHalf{static_cast<size_t>(std::countr_one(ours) + 1) % 3,
                     other[std::countr_one(theirs)]};
  }
  return std::nullopt;
}

}  // namespace

void Shadow::Prefetch(const Occluders& occluders, const Hit& hit) {
  if (hit.kind != Hit::Kind::kSolid) return;
  const auto [set, index] = occluders.solids.Locate(hit.number);
  // The ray kernel has just read the solid itself, but not its neighbours.
  for (const uint32_t next : {index + 1, index - 1}) {
    if (next >= set.size() || !set.is_triangle(next)) continue;
    const auto& record = set.triangles().records()[next - set.solids().size()];
    const solids::LeafCorners leaf =
        set.triangles().corners(solids::Leaf::Of(record.leaf));
#pragma GCC unroll 9
    for (size_t row = 0; row < 9; ++row) {
      hwy::Prefetch(leaf.row(0, row) + record.place_in_leaf);
    }
  }
}

bool Shadow::CastBy(const Occluders& occluders, const Frame& frame,
                    const Hit& hit) {
  if (hit.kind == Hit::Kind::kSmoke) {
    return CastBySmoke(frame, occluders.smoke[hit.number]);
  }
  const auto [set, index] = occluders.solids.Locate(hit.number);
  return (set.is_triangle(index) &&
          CastByTriangle(frame, set, index, /*may_pair=*/false)) ||
         CastByPlanes(frame, set, index);
}

void Shadow::CastToHold(Vec3d end, const Occluders& occluders,
                        const Frame& frame, const Hit& hit) {
  if (hit.kind == Hit::Kind::kSmoke) {
    CastBySmoke(frame, occluders.smoke[hit.number]);
    return;
  }
  const auto [set, index] = occluders.solids.Locate(hit.number);
  const auto holds_end = [&](bool may_pair) {
    return CastByTriangle(frame, set, index, may_pair) && Holds(end);
  };
  if (set.is_triangle(index) && (holds_end(true) || holds_end(false))) return;
  // The planes of a triangle far larger than the view are rounded by more than
  // the growth. They then stop lines that pass outside its corners.
  CastByPlanes(frame, set, index);
}

bool Shadow::Refine(Vec3d point) {
  const std::optional<HalfSpace> side =
      smoke_ ? smoke_->Separate(point) : SeparateFromPlanes(point);
  // A point that was clipped to a side may be outside it by rounding.
  if (!side || std::ranges::find(sides_, *side) != sides_.end()) return false;
  sides_.push_back(*side);
  return true;
}

bool Shadow::Refine(const Points& points, size_t count) {
  const unsigned all = (1U << count) - 1;
  for (unsigned rest = smoke_ ? all : all & OutsidePlanes(points); rest != 0;
       rest &= rest - 1) {
    const int i = std::countr_zero(rest);
    if (Refine(Vec3d{points[0][i], points[1][i], points[2][i]})) return true;
  }
  return false;
}

bool Shadow::Covers(const Frame& frame) {
  if (!sides_.empty() || has_all_sides()) return sides_.empty();
  const auto& [mins, maxs] = frame.box();
  const auto [x0, y0, z0] = mins;
  const auto [x1, y1, z1] = maxs;
  return !Refine({{{x0, x0, x0, x0, x1, x1, x1, x1},
                   {y0, y0, y1, y1, y0, y0, y1, y1},
                   {z1, z0, z1, z0, z1, z0, z1, z0}}},
                 kPoints);
}

bool Shadow::Holds(Vec3d point) {
  double gap = 0;
  for (const HalfSpace& side : sides_) gap = std::max(gap, side.Gap(point));
  return gap == 0 && (has_all_sides() || !Refine(point));
}

bool Shadow::HoldsAllBehind() const {
  return std::ranges::none_of(
      sides_, [](const HalfSpace& side) { return side.offset > 0; });
}

void Shadow::Clear() {
  sides_.clear();
  smoke_.reset();
  fronts_ = backs_ = {};
}

void Shadow::AddIfItCuts(const Frame& frame, const HalfSpace& side) {
  if (frame.GreatestGap(side) > 0) sides_.push_back(side);
}

bool Shadow::CastBySmoke(const Frame& frame, const Sphere& sphere) {
  Clear();
  return !smoke_.emplace(sphere, frame.eye().As<float>()).IsNegligible();
}

// False if the eye is too near the triangle's plane.
bool Shadow::CastByTriangle(const Frame& frame, const solids::SolidSet& set,
                            uint32_t index, bool may_pair) {
  Clear();
  const solids::Triangle triangle = set.triangle(index);
  const auto relative = [&](size_t i) {
    return triangle[i].As<double>() - frame.eye();
  };
  const Facet first(frame, relative(0), relative(1), relative(2));
  if (first.IsEdgeOn()) return false;
  // The plane of one that is wholly before the box would cut off nothing more
  // than its edges do.
  const bool is_before = frame.IsBeforeBox(relative(0)) &&
                         frame.IsBeforeBox(relative(1)) &&
                         frame.IsBeforeBox(relative(2));
  if (!is_before) AddIfItCuts(frame, first.Beyond());
  const double sign = first.winding();
  if (const auto other =
          may_pair ? FindOtherHalf(set, index, triangle) : std::nullopt) {
    const std::array quad = {
        relative(other->edge), other->corner.As<double>() - frame.eye(),
        relative((other->edge + 1) % 3), relative((other->edge + 2) % 3)};
    const Facet second(frame, quad[0], quad[1], quad[2]);
    const Vec3d diagonal = Cross(quad[1], quad[3]) * sign;
    // It need not be flat, so long as it looks convex.
    if (!second.IsEdgeOn() && second.winding() == sign &&
        ((is_before && frame.IsBeforeBox(quad[1])) ||
         frame.GreatestGap(second.Beyond()) <= 0) &&
        Dot(diagonal, quad[0]) > 0 && Dot(diagonal, quad[2]) < 0) {
      AddEdges(frame, quad, sign, std::max(first.Spread(), second.Spread()));
      return true;
    }
  }
  AddEdges(frame, std::array{relative(0), relative(1), relative(2)}, sign,
           first.Spread());
  return true;
}

// Takes a polygon that looks convex, and the values of its Facets.
template <size_t kCount>
void Shadow::AddEdges(const Frame& frame,
                      const std::array<Vec3d, kCount>& corners, double winding,
                      double spread) {
  const double reach = spread * MaxNorm(frame.box());
  // A bit for each edge that the box comes near or crosses.
  unsigned near = 0;
  std::array<Vec3d, kCount> normals;
#pragma GCC unroll 4
  for (size_t i = 0; i < kCount; ++i) {
    normals[i] = Cross(corners[(i + 1) % kCount], corners[i]) * winding;
    const HalfSpace well_inside = {normals[i],
                                   -reach * CubeSupport(normals[i])};
    near |= unsigned{frame.GreatestGap(well_inside) > 0} << i;
  }
  for (unsigned rest = near; rest != 0; rest &= rest - 1) {
    const size_t i = std::countr_zero(rest);
    // It is 1 all along the edge.
    const Vec3d gauge =
        Cross(normals[i], corners[(i + 1) % kCount] - corners[i]) *
        (winding / Dot(normals[i], normals[i]));
    AddIfItCuts(frame, Tilted(frame, normals[i], gauge));
  }
  // Sides that have moved outward meet far beyond a corner that looks sharp.
  // One more side cuts off that spike.
  for (unsigned rest = near & (near << 1 | near >> (kCount - 1)); rest != 0;
       rest &= rest - 1) {
    const size_t i = std::countr_zero(rest);
    const Vec3d gauge = corners[i] * (1 / Dot(corners[i], corners[i]));
    const Vec3d next = corners[(i + 1) % kCount];
    const Vec3d outward = corners[i] * Dot(gauge, next) - next;
    if (Dot(outward, corners[(i + kCount - 1) % kCount]) < 0) {
      AddIfItCuts(frame, Tilted(frame, outward, gauge));
    }
  }
}

// False for a patch that faces away.
bool Shadow::CastByPlanes(const Frame& frame, const solids::SolidSet& set,
                          uint32_t index) {
  Clear();
  // Growth may swallow an eye that is just outside a plane. The solid still
  // hides only the lines that head into that plane.
  const auto add_horizon = [&](const solids::Plane& plane) {
    const Vec3d normal = plane.normal.As<double>();
    AddIfItCuts(frame, {normal, frame.growth() * CubeSupport(normal)});
  };
  const auto gap_to = [&](const solids::Plane& plane) {
    return Dot(plane.normal.As<double>(), frame.eye()) - plane.distance;
  };
  const size_t room = set.plane_count(index);
  if (planes_.size() < 2 * room) planes_.resize(2 * room);
  Vec3d* const fronts = planes_.data();
  Vec3d* const backs = fronts + room;
  size_t front_count = 0;
  size_t back_count = 0;
  // Each plane is written to both lists and then kept or not, since a branch
  // would go either way.
  const auto add = [&](const solids::Plane& plane) {
    const Vec3d normal = plane.normal.As<double>();
    const double growth = frame.growth() * CubeSupport(normal);
    const double gap = gap_to(plane);
    const double least = kLeastPlaneDistance * growth;
    const double depth = growth - gap;
    const size_t is_front{depth < -least};
    const double distance =
        std::copysign(std::max(std::abs(depth), least), depth + least);
    fronts[front_count] = backs[back_count] = normal * (1 / distance);
    front_count += is_front;
    back_count += ~is_front & size_t{frame.GreatestGap({normal, distance}) > 0};
    if (size_t{gap > 0} > is_front) add_horizon(plane);
  };
  if (set.is_triangle(index)) {
    std::ranges::for_each(set.convex(index).planes, add);
  } else {
    for (size_t i = 0; i < set.plane_count(index); ++i) {
      add(set.plane(index, i));
    }
  }
  fronts_ = {fronts, front_count};
  backs_ = {backs, back_count};
  if (set.label(index).kind != solids::SolidKind::kPatch) return true;
  add_horizon(set.plane(index, solids::kFrontPlane));
  return gap_to(set.plane(index, solids::kBackPlane)) < 0;
}

// A bit for each point that is outside by more than clipping can have left it.
unsigned Shadow::OutsidePlanes(const Points& points) const {
  const auto& [x, y, z] = points;
  std::array<double, kPoints> last_in{};
  std::array<double, kPoints> first_out{};
  last_in.fill(std::numeric_limits<double>::infinity());
  first_out.fill(1);
  for (const Vec3d plane : fronts_) {
    for (size_t i = 0; i < kPoints; ++i) {
      last_in[i] = std::min(Dot(plane, {x[i], y[i], z[i]}), last_in[i]);
    }
  }
  for (const Vec3d plane : backs_) {
    for (size_t i = 0; i < kPoints; ++i) {
      first_out[i] = std::max(Dot(plane, {x[i], y[i], z[i]}), first_out[i]);
    }
  }
  unsigned outside = 0;
  for (size_t i = 0; i < kPoints; ++i) {
    outside |= unsigned{last_in[i] < first_out[i] * (1 - kClippingError)} << i;
  }
  return outside;
}

std::optional<HalfSpace> Shadow::SeparateFromPlanes(Vec3d point) const {
  if (fronts_.empty()) return std::nullopt;
  const Vec3d last_in = Furthest(fronts_, -point);
  const double entry = Dot(last_in, point);
  if (!backs_.empty()) {
    const Vec3d first_out = Furthest(backs_, point);
    // The line leaves by one plane before it enters by another.
    if (Dot(first_out, point) > std::max(entry, 1.0)) {
      return HalfSpace{first_out - last_in, 0};
    }
  }
  // The line ends before it enters.
  if (entry < 1) return HalfSpace{-last_in, -1};
  return std::nullopt;
}

}  // namespace hullcast::scan
