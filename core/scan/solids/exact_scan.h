// Exact sight among solids: is any part of a box visible from an eye?
//
// Keep the region of the box that is not known to be hidden. Cast a line at
// the middle of one piece of it. If the line arrives, it proves the target
// visible. If not, take the shadow of what it struck away from the region. Once
// nothing is left, the target is hidden. Most views take one line or two, since
// a triangle that is near one already struck is found without a line.
//
// Below, the tolerance is 10⁻⁵ of the largest coordinate of the eye, the box
// and the occluders concerned, or of a sphere's radius if that is larger.
//
//  (1) Visible is proven. `aim` is a point of the box, and the ray kernel finds
//      the whole line from the eye to it clear of solids.
//  (2) Hidden means that no opening wider than the tolerance shows any part of
//      the box. Every line to the box passes within half the tolerance of an
//      occluder, or crosses a triangle just after it ends that near its plane.
//      A face that the eye is that near to hides only what is behind it.
//  (3) Solids that touch leak nothing, at shared edges and T-junctions alike.
//  (4) So a box that holds a visible box is visible, unless the opening is
//      narrower than the tolerance.
//  (5) An eye in or on the box sees all of it. But an eye in or on a solid, or
//      in smoke, sees nothing. A patch hides nothing from behind.
//  (6) Smoke errs only towards visible: a line may pass through the outermost
//      tolerance of a sphere.
//  (7) Exposure is as visible_part.h says, and is 0 exactly when hidden. Asking
//      for it changes no verdict.
//  (8) Running out of budget is an error, never "hidden".
//  (9) No result depends on the other views or on the instruction set. Scaling
//      everything by a power of two scales the result exactly.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_EXACT_SCAN_H_
#define HULLCAST_CORE_SCAN_SOLIDS_EXACT_SCAN_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/scan/scan.h"
#include "core/scan/solids/view.h"

namespace hullcast::scan {

// Bounds the memory of one view's search.
inline constexpr size_t kMaxOpenPieces = 4096;

// Answers each of `views` in the same place of `results`. Thread-safe.
absl::Status ScanExactly(const Occluders& occluders, bool exposure,
                         absl::Span<const SolidView> views,
                         absl::Span<Result> results, Budget& budget);

// The lines that the scan casts, and all that shows of the target.
absl::StatusOr<Explanation> ExplainExactly(const Occluders& occluders,
                                           const SolidView& view,
                                           Budget& budget);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_EXACT_SCAN_H_
