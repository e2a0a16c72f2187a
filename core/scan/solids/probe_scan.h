// The methods that sample, among solids. The pattern of probes is that of a
// soldier on a voxel map, stretched to fill the target's box. A probe is clear
// if its line reaches that box without touching anything.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_PROBE_SCAN_H_
#define HULLCAST_CORE_SCAN_SOLIDS_PROBE_SCAN_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/scan/scan.h"
#include "core/scan/solids/view.h"

namespace hullcast::scan {

// Answers each of `views` in the same place of `results`. Thread-safe.
absl::Status ScanProbes(const Occluders& occluders, const Settings& settings,
                        absl::Span<const SolidView> views,
                        absl::Span<Result> results, Budget& budget);

absl::StatusOr<Explanation> ExplainProbes(const Occluders& occluders,
                                          Method method, const SolidView& view,
                                          Budget& budget);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_PROBE_SCAN_H_
