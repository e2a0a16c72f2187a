// A conservative SIMD prefilter for batches of cubics, in single precision.
//
// One curve's broad phase is a chain of dependent loads and unpredictable
// branches. The prefilter instead advances a few hundred curves in rounds, one
// to a SIMD lane, and tests each piece against a vector of borders. It decides
// only cases that are far outside its error bound, which are nearly all, and
// leaves the rest to the exact method. So it changes no answer.

#ifndef HULLCAST_CORE_BEZIER_PREFILTER_H_
#define HULLCAST_CORE_BEZIER_PREFILTER_H_

#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "core/bezier/check.h"
#include "core/bezier/decomposition.h"

namespace hullcast::bezier {

inline constexpr size_t kPrefilterBatch = 256;

// What is known of a curve. Results for several sets of obstacles combine by
// taking the greatest.
enum class PrefilterResult : uint8_t { kMisses, kUnsure, kTouches };

// Tests each cubic against the segments of `cells`, and combines the result
// into its entry of `findings`. kMisses and kTouches are proven, and a cubic
// that is not InRange() is kUnsure. Returns how many borders were tested.
//
// A cubic that touches gets `on_touch`: pass kUnsure if `clearance` is only an
// upper bound.
//
// Requires no more than kPrefilterBatch cubics. The work is bounded for each.
int64_t Prefilter(const Decomposition& cells, double clearance,
                  absl::Span<const Cubic> cubics,
                  absl::Span<PrefilterResult> findings,
                  PrefilterResult on_touch);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_PREFILTER_H_
