// Proves the verdicts of most of a batch of cubics, without the exact method.

#ifndef HULLCAST_CORE_BEZIER_BATCH_VERDICTS_H_
#define HULLCAST_CORE_BEZIER_BATCH_VERDICTS_H_

#include <array>

#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/prefilter.h"

namespace hullcast::bezier {

using BatchVerdicts = std::array<Verdict, kPrefilterBatch>;

// Each verdict is the one that a check of that cubic alone gives, or kPossible
// if that takes more work or the cubic is not valid. If `budget` runs out, the
// verdicts mean nothing. Requires no more than kPrefilterBatch cubics.
BatchVerdicts ProveVerdicts(const Scene& scene, const Options& options,
                            absl::Span<const Cubic> cubics,
                            Workspace& workspace, Budget& budget);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_BATCH_VERDICTS_H_
