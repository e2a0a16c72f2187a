// BezierTrace: sweeps a point, box or capsule along chains of Bézier curves.
//
//   const Vec3f climb[] = {{0, 0, 1}, {1, 0, 1}, {2, 0, 3}, {3, 0, 3}};
//   const SpaceCurve path[] = {climb};
//   PathResult result;
//   HULLCAST_RETURN_IF_ERROR(Trace(scene, {}, {path}, {&result, 1}, budget));
//   if (result.outcome != Outcome::kClear) ...

#ifndef HULLCAST_CORE_TRACE_BEZIER_TRACE_H_
#define HULLCAST_CORE_TRACE_BEZIER_TRACE_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/base/batch.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/solids/solid_set.h"
#include "core/trace/scene.h"
#include "core/trace/trace.h"

namespace hullcast::trace {

// The default tolerance, as a share of the size of a curve plus that of the
// body. A curve's size is how far its control points lie from its first along
// any axis, and a body's how far it reaches from its centre.
inline constexpr double kToleranceShare = 0x1p-20;

// From 1 to kMaxDegree + 1 control points: see curve.h.
using SpaceCurve = absl::Span<const Vec3f>;
// At least one curve. A gap between two is crossed in a straight line.
using Path = absl::Span<const SpaceCurve>;

struct PathOptions {
  // How far outside the skin a strike may be reported, and how far
  // Nearest::distance may be off. It is never less than 2⁻²⁸ of the coordinates
  // involved.
  std::optional<float> tolerance{};
  // Whether to fill in PathResult::nearest.
  bool distance = false;
};

// A place along a path.
struct PathPoint {
  uint32_t curve = 0;
  // On the straight line from this curve's end to the next one's start.
  bool in_gap = false;
  float t = 0;
  Vec3f position{};

  friend bool operator==(const PathPoint&, const PathPoint&) = default;
};

// Where the body comes nearest to a solid, over the whole path.
struct Nearest {
  // From the body's surface to the solid's, whatever the skin. A patch counts
  // from both sides. If it is 0, the rest is that of the strike, if any.
  float distance = 0;
  PathPoint where{};
  // The unit vector along which moving the body widens that gap fastest. Zero
  // for a body that starts in a solid or passes through a patch.
  Vec3f direction{};
  solids::Label solid{};

  friend bool operator==(const Nearest&, const Nearest&) = default;
};

struct PathResult {
  Outcome outcome{};
  // The strike; the path's end if there is none; its start for kAllSolid.
  PathPoint where{};
  // These four are as in Result.
  Vec3f normal{};
  uint32_t surface_flags = 0;
  solids::Label solid{};
  solids::Label started_in{};
  // If asked for, and the scene has any solid.
  std::optional<Nearest> nearest{};

  bool has_strike() const { return normal != Vec3f{}; }
  friend bool operator==(const PathResult&, const PathResult&) = default;
};

// An error starts with the name of the field.
absl::Status Validate(const PathOptions& options);
absl::Status Validate(SpaceCurve curve);
absl::Status Validate(Path path);

// Traces each of `paths`, which must be valid, into the same place in
// `results`. The scene's acceleration plays no part.
//
//  (1) kClear is a guarantee, rounding included: the body stays outside the
//      skin of every solid for every t. Nothing is sampled, so nothing is too
//      thin to be struck. Before a strike the same holds.
//  (2) At a strike the gap is at most the skin plus the tolerance. Gaps are
//      true distances, for a box too, and the normal is the direction of the
//      gap. The skin is never less than 2⁻²¹ of the coordinates involved.
//  (3) A body that starts within the skin of a surface may move along it, and
//      on to what continues it, as long as it comes no nearer by more than
//      2⁻²² of the coordinates or half its gap. Otherwise it strikes.
//  (4) For kClear and kHit, the position is strictly outside every solid.
//  (5) A patch blocks only a body that meets it from the front or at the rim.
//      It holds a body that stands still across it, but no point.
//  (6) The least gap is at most the tolerance below Nearest::distance.
//  (7) No result depends on the other paths or on the instruction set, and no
//      unit of length is assumed, as in Trace().
//
// Fails only if `budget` stops it. An error names paths by `list`. Thread-safe.
// Batches are several times as fast as single paths.
absl::Status Trace(const Scene& scene, const PathOptions& options,
                   absl::Span<const Path> paths, absl::Span<PathResult> results,
                   Budget& budget, ListName list = {"paths"});

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_BEZIER_TRACE_H_
