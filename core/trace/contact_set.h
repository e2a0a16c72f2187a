// The surfaces that a sliding body is against, and the motion that they leave
// it. They have no friction, and nothing bounces off them.

#ifndef HULLCAST_CORE_TRACE_CONTACT_SET_H_
#define HULLCAST_CORE_TRACE_CONTACT_SET_H_

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "core/trace/controller.h"

namespace hullcast::trace {

class ContactSet {
 public:
  struct Surface {
    Vec3d normal;
    uint32_t solid = 0;
    // Where the body was when it was last known to be against it.
    Vec3f position;
    // Whether the acceleration holds the body against it.
    bool bears = false;
  };

  // It takes the place of any other on the same solid or with the same normal,
  // and of the oldest if there are too many.
  void Add(const Result& strike);
  void Remove(size_t index) { surfaces_.erase(surfaces_.begin() + index); }

  // After a leg: keeps the surfaces that bore the body, and those that it has
  // hardly moved from.
  void MoveTo(Vec3f position, float skin);

  // Changes the velocity and acceleration of `move` as little as possible, so
  // that neither goes into any surface, and notes which surfaces bear the body.
  void Constrain(Move& move);

  absl::Span<const Surface> surfaces() const { return surfaces_; }

 private:
  static constexpr size_t kMaxSurfaces = 6;

  absl::InlinedVector<Surface, kMaxSurfaces> surfaces_;
};

// A hop off a surface that rises less than this share of the skin is not made.
// Otherwise a body in a valley would cross it ever faster, without end.
inline constexpr double kLeastHop = 1.0 / 16;

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_CONTACT_SET_H_
