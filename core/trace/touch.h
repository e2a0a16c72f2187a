// A sliding body and one solid that it has struck: whether the strike is sure,
// and for how long the solid bears the body.

#ifndef HULLCAST_CORE_TRACE_TOUCH_H_
#define HULLCAST_CORE_TRACE_TOUCH_H_

#include <cstdint>
#include <optional>

#include "core/base/budget.h"
#include "core/trace/controller.h"

namespace hullcast::trace {

// For a box, the skin grows a solid past its edges. So a box that slides over a
// convex crest strikes the far side's bevel, which it would never touch: a
// ghost collision.
//
// If the bare box might not touch the surface that `move` reported as `strike`,
// this returns the time that it takes to get past. A trace of that length with
// a thinner skin then settles the matter. A capsule's strikes are all sure.
std::optional<double> TimeToPassGhost(const Scene& scene, const Move& move,
                                      const Result& strike);

// Whether the body at `position` overlaps the solid with this `number`.
bool Overlaps(const Scene& scene, uint32_t number, Vec3d position);

// When the body, which starts `move` against the solid with this `number`, has
// slid off it; at most the move's duration. A box has done so when it is a
// quarter of a skin further away. A capsule may round an edge, and gets a
// further 1/256 of its radius, or about 5 degrees of the turn, for each leg.
double TimeToSlideOff(const Scene& scene, uint32_t number, const Move& move,
                      Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_TOUCH_H_
