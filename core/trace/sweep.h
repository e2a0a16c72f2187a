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

// Arcs advance in rounds of one node, leaf or solid each, so that the processor
// overlaps their work and has few branches to predict. It takes this many to
// come near full speed, and a packet of capsules may have no more.
inline constexpr size_t kPacketSize = 64;
// A packet of boxes may have this many. Each arc that ends then makes way for
// another, so that few rounds are part empty. With 256, the arrays of a packet
// would compete for a few sets of the cache.
inline constexpr size_t kPacketCapacity = 272;

// Arcs along one axis, in the form that tests a node fastest. For a child's
// AABB, (min - min_origin) * scale and (max - max_origin) * scale are the
// times when the box meets its two sides, or on a curved axis the squares of
// those times, counted from the apex.
struct AxisPaths {
  float min_origin[kPacketCapacity];
  float max_origin[kPacketCapacity];
  float scale[kPacketCapacity];
  float apex_time[kPacketCapacity];
  int32_t is_curved[kPacketCapacity];
};

// A packet of arcs, and what they have met so far. Every array has one element
// for each arc.
struct alignas(64) ArcPacket {
  AxisPaths axes[3];
  // The skin, plus the error of testing an AABB in single precision.
  float padding[kPacketCapacity];
  // Only for rays: two linear functions of a point, each as three factors and
  // a constant, that are zero all along the ray. No factor is larger than 1.
  float shear[2][4][kPacketCapacity];
  // As in Arc.
  float start[3][kPacketCapacity];
  float duration[kPacketCapacity];
  // Of the box, at the start.
  double centre[3][kPacketCapacity];
  double velocity[3][kPacketCapacity];
  // The duration, or less if by then the arc has left the scene for good.
  double horizon[kPacketCapacity];
  // Well above the error of rounding a position to float.
  double margin[kPacketCapacity];
  // At least `margin`.
  double skin[kPacketCapacity];

  // The first strike, or the horizon. Equal times go to the lowest solid.
  double time[kPacketCapacity];
  float cutoff[kPacketCapacity];  // `time`, in single precision.
  uint32_t struck[kPacketCapacity];
  uint32_t plane[kPacketCapacity];
  // The lowest solids that hold it at the start, and throughout.
  uint32_t starts_in[kPacketCapacity];
  uint32_t stays_in[kPacketCapacity];
  // Whether it starts so near a plane that rounding may carry its end across.
  uint32_t is_tight[kPacketCapacity];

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
    Vec3f normal() const {
      // 1 for the front and -1 for the back, without a branch.
      const auto sign = static_cast<float>(1 - 2 * static_cast<int>(plane));
      // Adding zero turns -0 into 0.
      return Vec3f{front[0], front[1], front[2]} * sign + Vec3f{};
    }

    double time;
    uint32_t solid;
    uint32_t plane;
    // The normal of its front.
    float front[3];
  } first_face[kPacketCapacity + 1];

  absl::Span<const Arc> arcs;

  size_t size() const { return arcs.size(); }

  bool StrikesFirstFace(size_t i) const {
    return first_face[i].solid == struck[i] && first_face[i].plane == plane[i];
  }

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

// Fills `packet` with at most kPacketCapacity `arcs`, which must outlive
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
