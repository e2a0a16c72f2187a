#ifndef HULLCAST_CORE_MAPS_PLANAR_MOVING_AI_H_
#define HULLCAST_CORE_MAPS_PLANAR_MOVING_AI_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/bezier/layout.h"

namespace hullcast::maps {

// Whether `text` starts with a word of a Moving AI header. Other programs use
// the extension `.map` too.
bool LooksLikeMovingAi(absl::string_view text);

// Reads a grid of the Moving AI pathfinding benchmarks. A cell is one unit
// wide, and y is the row's number, so it grows down the file. `.`, `G` and `S`
// are free; `@`, `O`, `T` and `W` are blocked.
absl::StatusOr<bezier::Layout> ParseMovingAi(absl::string_view text);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_MOVING_AI_H_
