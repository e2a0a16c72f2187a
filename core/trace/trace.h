// ParabolicTrace: sweeps an axis-aligned box or a capsule along a parabola.
// This is the kernel's own interface. TraceQuery is the usual way to it.
//
//   HULLCAST_ASSIGN_OR_RETURN(const maps::Map arena,
//                             maps::Load(maps::BuiltInMaps().front()));
//   HULLCAST_ASSIGN_OR_RETURN(const trace::Scene scene,
//                             trace::Scene::Make(*arena.solids, {}, budget));
//   const trace::Arc drop = {.start = {0, 0, 100}, .duration = 2};
//   HULLCAST_ASSIGN_OR_RETURN(const trace::Result result, Trace(scene, drop));
//   if (result.outcome == trace::Outcome::kHit && result.walkable) ...

#ifndef HULLCAST_CORE_TRACE_TRACE_H_
#define HULLCAST_CORE_TRACE_TRACE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/solids/limits.h"
#include "core/solids/solid_set.h"
#include "core/trace/arc.h"
#include "core/trace/scene.h"

namespace hullcast::trace {

enum class Outcome : uint32_t {
  kUnset = 0,
  // Strikes nothing.
  kClear = 1,
  // Starts free, then strikes.
  kHit = 2,
  // Starts in or touching a solid, and leaves it. It may strike later.
  kStartSolid = 3,
  // One solid holds it throughout.
  kAllSolid = 4,
};

// Ground is walkable if its normal points at least this much up, as in Quake.
inline constexpr float kMinWalkableNormal = 0.7F;

struct Result {
  Outcome outcome{};
  // Of the strike; the duration if there is none; 0 for kAllSolid.
  float time = 0;
  // `time` over the duration. Without a duration, 1 if clear and otherwise 0.
  float fraction = 0;
  Vec3f position{};
  Vec3f velocity{};
  // Zero if there is no strike.
  Vec3f normal{};
  uint32_t surface_flags = 0;
  // The solid struck. Without a strike, the one that the arc starts in, if any.
  solids::Label solid{};
  // The speed into the surface.
  float impact_speed = 0;
  bool walkable = false;
  // For kStartSolid and kAllSolid, the first solid that holds it at the start.
  solids::Label started_in{};
  // The number in the Scene of the solid struck.
  uint32_t solid_number = solids::kNoSolid;

  bool has_strike() const { return normal != Vec3f{}; }
  friend bool operator==(const Result&, const Result&) = default;
};

// Whether `arc` may be traced.
inline bool IsValid(const Arc& arc) {
  return solids::InRange(arc.start) && solids::InRange(arc.velocity) &&
         solids::InRange(arc.duration) && arc.duration >= 0;
}

// Why not. An error starts with the name of the field.
absl::Status Validate(const Arc& arc);

// Traces each of `arcs`, which must be valid, into the same place in `results`.
//
//  (1) The arc strikes when its box comes within the skin of every plane of a
//      solid. No stepping is involved, so nothing is too thin to be struck.
//  (2) Within the skin at the start, moving along or away from the surface is
//      free, and moving into it is a strike at time 0.
//  (3) For kClear and kHit, `position` is strictly outside every solid. To
//      that end the skin is never less than 2⁻²² of the coordinates involved.
//  (4) A patch blocks from its front only. It holds a box that stands still
//      across it, as with no duration, but no point and nothing that moves.
//  (5) Equal times resolve to the solid that was added first. No result
//      depends on the other arcs or on the instruction set.
//  (6) An arc that comes down on a surface of facets gets the normal of a face,
//      even at an edge between two of them.
//  (7) No unit of length is assumed. Scaling the world and all the inputs by a
//      power of two scales the result exactly.
//
// A capsule meets the true faces, edges and corners of solids. In place of (1),
// (2), (4) and (6) it has guarantees (1) to (5) of bezier_trace.h, with a
// tolerance of 2⁻²⁸ of the coordinates involved.
//
// Fails only if `budget` stops it. Thread-safe; allocates nothing in the
// steady state. Batches are several times as fast as single arcs.
//
// `mover` is the scene's own, but may have another acceleration and skin.
absl::Status Trace(const Scene& scene, const Mover& mover,
                   absl::Span<const Arc> arcs, absl::Span<Result> results,
                   Budget& budget);
inline absl::Status Trace(const Scene& scene, absl::Span<const Arc> arcs,
                          absl::Span<Result> results, Budget& budget) {
  return Trace(scene, scene.mover(), arcs, results, budget);
}

// Validates and traces one arc.
absl::StatusOr<Result> Trace(const Scene& scene, const Arc& arc);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_TRACE_H_
