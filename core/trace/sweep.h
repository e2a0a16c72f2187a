// The kernel under every query: sweeps a box along arcs through a SolidSet.
// Callers outside this folder want trace.h.
//
// The BVH is traversed in single precision, with padding, and only culls. The
// narrow phase is in double precision, and alone decides the answer.

#ifndef HULLCAST_CORE_TRACE_SWEEP_H_
#define HULLCAST_CORE_TRACE_SWEEP_H_

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/trace/arc.h"
#include "core/trace/scene.h"

namespace hullcast::trace {

// This many arcs advance in rounds of one node, leaf or solid each, so that the
// processor overlaps their work and has few branches to predict.
inline constexpr size_t kPacketSize = 64;

// Arcs along one axis, in the form that tests a node fastest. For a child's
// AABB, (min - min_origin) * scale and (max - max_origin) * scale are the
// times when the box meets its two sides, or on a curved axis the squares of
// those times, counted from the apex.
struct AxisPaths {
  float min_origin[kPacketSize];
  float max_origin[kPacketSize];
  float scale[kPacketSize];
  float apex_time[kPacketSize];
  int32_t is_curved[kPacketSize];
};

// A packet of arcs, and what they have met so far. Every array has one element
// for each arc.
struct alignas(64) ArcPacket {
  AxisPaths axes[3];
  // The skin, plus the error of testing an AABB in single precision.
  float padding[kPacketSize];
  // The axis along which it starts fastest.
  uint32_t main_axis[kPacketSize];
  // Of the box, at the start.
  double centre[3][kPacketSize];
  double velocity[3][kPacketSize];
  // The duration, or less if by then the arc has left the scene for good.
  double horizon[kPacketSize];
  // Well above the error of rounding a position to float.
  double margin[kPacketSize];
  // At least `margin`.
  double skin[kPacketSize];

  // The first strike, or the horizon. Equal times go to the lowest solid.
  double time[kPacketSize];
  float cutoff[kPacketSize];  // `time`, in single precision.
  uint32_t struck[kPacketSize];
  uint32_t plane[kPacketSize];
  // The lowest solids that hold it at the start, and throughout.
  uint32_t starts_in[kPacketSize];
  uint32_t stays_in[kPacketSize];
  // Whether it starts so near a plane that rounding may carry its end across.
  uint32_t is_tight[kPacketSize];

  // For a capsule, in place of `plane` and `is_tight`: a free float position
  // at the end and, after a strike, the surface there.
  struct CapsuleEnd {
    Vec3f position;
    solids::Plane surface;
  };
  absl::InlinedVector<CapsuleEnd, kPacketSize> capsule_ends;

  // The first strike that is well inside the face of a triangle, kept so that
  // the face need not be found or derived again. The last element is spare.
  struct FaceStrike {
    double time;
    uint32_t solid;
    uint32_t plane;
    float normal[3];
    float distance;
  } first_face[kPacketSize + 1];

  absl::Span<const Arc> arcs;

  size_t size() const { return arcs.size(); }

  // The first solid that an arc touches, at its start or later, and when.
  // kNoSolid and the horizon if there is none.
  struct Touch {
    uint32_t solid;
    double time;
  };
  Touch FirstTouch(size_t i) const {
    return starts_in[i] != solids::kNoSolid ? Touch{starts_in[i], 0}
                                            : Touch{struck[i], time[i]};
  }
};

// Fills `packet` with at most kPacketSize `arcs`, which must outlive
// it.
void InitPacket(const Mover& mover, absl::Span<const Arc> arcs,
                ArcPacket& packet);

// Updates `packet` with what its arcs meet among `subset`.
// False if `budget` stopped it. A capsule's packet takes only one sweep.
[[nodiscard]] bool Sweep(const Mover& mover, const solids::Subset& subset,
                         ArcPacket& packet, Budget& budget);

// The same among all the solids of `scene`, for a box or a capsule.
[[nodiscard]] bool Sweep(const Mover& mover, const solids::Scene& scene,
                         ArcPacket& packet, Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_SWEEP_H_
