#include "core/geometry/predicates.h"

#include <gmpxx.h>

namespace hullcast {

int ExactOrientation(Point2 a, Point2 b, Point2 c) {
  const mpq_class x = a.x;
  const mpq_class y = a.y;
  return sgn((b.x - x) * (c.y - y) - (b.y - y) * (c.x - x));
}

}  // namespace hullcast
