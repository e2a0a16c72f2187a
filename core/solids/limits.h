// The limits on maps and requests, and the checks that name them.

#ifndef HULLCAST_CORE_SOLIDS_LIMITS_H_
#define HULLCAST_CORE_SOLIDS_LIMITS_H_

#include <cmath>
#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "core/geometry/vec3.h"

namespace hullcast::solids {

// Of any coordinate, speed, acceleration or duration. Nothing that is computed
// from such values overflows.
inline constexpr float kMaxMagnitude = 1e9F;

inline constexpr size_t kMaxPlanesPerSolid = 1024;
inline constexpr size_t kMaxPlanesPerMap = size_t{1} << 25;
inline constexpr size_t kMaxTriangles = 20'000'000;
inline constexpr size_t kMaxObstacles = 65'536;
inline constexpr size_t kMaxBounces = 64;
// Of one sliding flight: the strikes that it lists, and the legs that it flies.
inline constexpr size_t kMaxSlideStrikes = 64;
inline constexpr size_t kMaxSlideLegs = 4096;

// False for NaN too.
inline bool InRange(float value) { return std::abs(value) <= kMaxMagnitude; }
inline bool InRange(Vec3f v) {
  return InRange(v.x) && InRange(v.y) && InRange(v.z);
}

// Each error starts with the name of the `field`.
absl::Status CheckVector(Vec3f value, absl::string_view field);
absl::Status CheckNonNegative(float value, absl::string_view field);
absl::Status CheckBox(const Box3f& box, absl::string_view field);

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_LIMITS_H_
