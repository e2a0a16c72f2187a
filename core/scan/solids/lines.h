// Casts lines of sight through solids and smoke, for every method.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_LINES_H_
#define HULLCAST_CORE_SCAN_SOLIDS_LINES_H_

#include <cstdint>

#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/scan/scan.h"
#include "core/scan/solids/view.h"
#include "core/trace/arc.h"

namespace hullcast::scan {

// The first thing on a line.
struct Hit {
  enum class Kind : uint8_t { kNone, kSolid, kSmoke };

  bool is_clear() const { return kind == Kind::kNone; }

  Kind kind = Kind::kNone;
  // The line starts in it, so it stops every line from that eye.
  bool holds_eye = false;
  // A solid's number in the scene, or a sphere's index.
  uint32_t number = 0;
};

// The line from the view's eye to `end`.
inline trace::Arc LineTo(const SolidView& view, Vec3f end) {
  trace::Arc line = view.ray;
  // Halved, the way between any two points is a speed that is in range.
  line.velocity = (end - line.start) * 0.5F;
  line.duration = 2;
  return line;
}

// Puts what each of `lines` meets first in the same place of `hits`. Lines are
// fastest in multiples of trace::kPacketSize. False if `budget` stopped it.
[[nodiscard]] bool CastLines(const Occluders& occluders,
                             absl::Span<const trace::Arc> lines,
                             absl::Span<Hit> hits, Budget& budget);

// `hit` must not be clear.
inline Blocker BlockerOf(const Occluders& occluders, const Hit& hit) {
  if (hit.kind == Hit::Kind::kSmoke) return {.kind = BlockerKind::kSmoke};
  const auto [set, index] = occluders.solids.Locate(hit.number);
  const solids::Label label = set.label(index);
  if (label.kind == solids::SolidKind::kObstacle) {
    return {.kind = BlockerKind::kUnit, .unit = label.id};
  }
  return {.kind = BlockerKind::kSolid, .solid = label};
}

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_LINES_H_
