// A slow twin of trace::Trace, for tests to compare it with. It has no BVH and
// no SIMD, and shares none of its arithmetic: it lists every
// time at which a gap can open or close, and looks between them.

#ifndef HULLCAST_TESTS_TRACE_TWIN_H_
#define HULLCAST_TESTS_TRACE_TWIN_H_

#include <vector>

#include "core/trace/scene.h"
#include "core/trace/trace.h"

namespace hullcast::trace {

struct TwinResult {
  Outcome outcome = Outcome::kClear;
  double time = 0;
};

class Twin {
 public:
  // Takes the solids and the mover from `scene`.
  explicit Twin(const Scene& scene);

  // With exactly this skin, however small.
  TwinResult Trace(const Arc& arc, double skin) const;

  // Whether the box at `position` touches a solid other than a patch.
  bool Touches(Vec3f position) const;

 private:
  struct Entry {
    solids::Convex convex;
    solids::Label label;
  };

  Mover mover_;
  std::vector<Entry> solids_;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_TESTS_TRACE_TWIN_H_
