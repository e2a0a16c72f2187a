// The gap between a body and one solid, at one position.

#ifndef HULLCAST_CORE_TRACE_SEPARATION_H_
#define HULLCAST_CORE_TRACE_SEPARATION_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "core/geometry/vec3.h"
#include "core/solids/solid_set.h"
#include "core/trace/body.h"
#include "core/trace/triangle_gap.h"

namespace hullcast::trace {

// A separating axis. The gap is always measured along `normal` against the
// whole solid, so an error in finding the axis can only make it too small.
struct Separation {
  // Of length 1, from the solid towards the body. It may be zero if they
  // overlap.
  Vec3d normal{};
  // 0 or less if they touch. It is not the depth of penetration.
  double gap = 0;
};

// A body and a solid.
class Pair {
 public:
  // `body` and `set` must outlive it.
  Pair(const Body& body, const solids::SolidSet& set, uint32_t solid)
      : body_(body) {
    if (set.is_triangle(solid)) {
      SetTriangle(set.triangle(solid));
    } else {
      set_ = &set;
      solid_ = solid;
    }
  }
  Pair(const Body& body, const solids::Triangle& triangle) : body_(body) {
    SetTriangle(triangle);
  }

  // With the moving point at `position`, the axis with the widest gap, which is
  // then the distance. Where that is above `enough`, it may settle for any axis
  // with a gap above `enough`.
  Separation At(Vec3d position, double enough) {
    if (set_ != nullptr) return FromPlanes(position + body_.centre, enough);
    steps_ += kStepsPerTriangle;
    return FromTriangle(position + body_.centre, enough);
  }

  // The cost to a Budget of the calls to At() since the last call to this.
  int64_t TakeSteps() { return std::exchange(steps_, 0); }

 private:
  static constexpr int64_t kStepsPerTriangle = 50;
  // An axis that falls short of the distance by this share is the best.
  static constexpr double kShortfall = 0x1p-40;

  void SetTriangle(const solids::Triangle& corners) {
    for (int i = 0; i < 3; ++i) triangle_[i] = corners[i].As<double>();
    face_normal_ = Normalized(
        Cross(triangle_[1] - triangle_[0], triangle_[2] - triangle_[0]));
  }

  // Each of these takes the place of the core's centre.
  Separation FromTriangle(Vec3d centre, double enough) const;
  Separation BoxFromTriangle(Vec3d centre, Separation face,
                             double enough) const;
  Separation FromPlanes(Vec3d centre, double enough);
  void FindCorners();

  const Body& body_;
  // Null for a triangle.
  const solids::SolidSet* set_ = nullptr;
  uint32_t solid_ = 0;
  int64_t steps_ = 0;
  Vec3d triangle_[3];
  Vec3d face_normal_;
  // Of a solid that is stored as planes. Only an edge or a corner needs them.
  absl::InlinedVector<Vec3d, 8> corners_;
};

inline Separation Pair::FromTriangle(Vec3d centre, double enough) const {
  const Vec3d a = triangle_[0] - centre;
  const Vec3d b = triangle_[1] - centre;
  const Vec3d c = triangle_[2] - centre;
  // Adding zero turns -0 into 0.
  const Vec3d normal =
      face_normal_ * std::copysign(1.0, -Dot(face_normal_, a)) + Vec3d{};
  const Vec3d deepest = body_.Deepest(normal);
  const auto furthest = [&](Vec3d axis) {
    return std::max(std::max(Dot(axis, a), Dot(axis, b)), Dot(axis, c));
  };
  Separation best = {normal,
                     Dot(normal, deepest) - furthest(normal) - body_.radius};
  const double ab = SideOf(deepest, a, b, face_normal_);
  const double bc = SideOf(deepest, b, c, face_normal_);
  const double ca = SideOf(deepest, c, a, face_normal_);
  const double least_side = std::min(std::min(ab, bc), ca);
  if (best.gap > enough || (best.gap > -body_.radius && least_side >= 0)) {
    return best;
  }
  if (body_.half_size != Vec3d{}) return BoxFromTriangle(centre, best, enough);

  // A segment that does not pierce the triangle is now nearest to an edge:
  // most often, the one that its deepest point is furthest beyond.
  int edge =
      int{bc == least_side} + 2 * int{ca == least_side && bc != least_side};
  for (int tries = 0; tries < 3; ++tries) {
    const int next = edge == 2 ? 0 : edge + 1;
    const Vec3d from = triangle_[edge] - centre;
    const Vec3d axis =
        FromEdge(body_.half_axis, from, triangle_[next] - centre);
    const double distance = Length(axis);
    if (distance == 0) break;
    const double scale = 1 / distance;
    const double core_gap =
        (-std::abs(Dot(axis, body_.half_axis)) - furthest(axis)) * scale;
    if (core_gap - body_.radius > best.gap) {
      best = {axis * scale, core_gap - body_.radius};
    }
    if (best.gap > enough || distance - core_gap <= kShortfall * distance) {
      break;
    }
    edge = next;
  }
  return best;
}

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_SEPARATION_H_
