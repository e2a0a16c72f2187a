#ifndef HULLCAST_CORE_BEZIER_AREAS_H_
#define HULLCAST_CORE_BEZIER_AREAS_H_

#include <cstdint>
#include <vector>

#include "core/base/budget.h"
#include "core/bezier/decomposition.h"
#include "core/bezier/layout.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// Says exactly whether a point is in a blocked area.
//
// Each tile of the decomposition has an anchor, a point whose area is worked
// out at load. A query counts the rings crossed on the way to a near anchor.
// Every call must pass the layout and cells that the constructor was given.
class Areas {
 public:
  Areas(const Layout& layout, const Decomposition& cells);

  // `point` must lie on no segment. If `budget` runs out, the result means
  // nothing.
  bool Contain(Point2 point, const Layout& layout, const Decomposition& cells,
               Candidates& scratch, Budget& budget) const {
    return !area_at_anchor_.empty() &&
           Search(point, layout, cells, scratch, budget);
  }

 private:
  bool Search(Point2 point, const Layout& layout, const Decomposition& cells,
              Candidates& scratch, Budget& budget) const;

  // By band, then column. Empty if there are no areas.
  std::vector<uint32_t> area_at_anchor_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_AREAS_H_
