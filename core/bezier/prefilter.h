// A quick first look at many cubics at once, in single precision.
//
// One curve's walk is a chain of dependent loads and unpredictable branches.
// The screen steps a few hundred curves in turns instead, a vector of them per
// instruction, and tests each piece against a vector of borders. It settles
// only what is plain by a wide margin, which is nearly everything, and leaves
// the rest to the exact method. So it changes no answer.

#ifndef HULLCAST_CORE_BEZIER_PREFILTER_H_
#define HULLCAST_CORE_BEZIER_PREFILTER_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "core/bezier/check.h"
#include "core/bezier/decomposition.h"

namespace hullcast::bezier {

inline constexpr size_t kPrefilterBatch = 256;

// What is known of a curve. The worse of two findings is the greater.
enum class PrefilterResult : uint8_t { kMisses, kUnsure, kTouches };

// Raises each of `findings` to what its cubic does to the segments of `cells`.
// kMisses and kTouches are proven, and a cubic that is not
// InRange() is kUnsure. Returns how many borders were tested.
//
// Requires no more than kPrefilterBatch cubics. The work is bounded for each.
int64_t Prefilter(const Decomposition& cells, double clearance,
                  absl::Span<const Cubic> cubics,
                  absl::Span<PrefilterResult> findings);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_PREFILTER_H_
