// A slow, plain answer to compare a footprint's sweep with: it tests thousands
// of poses against every segment, and shares no geometry with the product.

#ifndef HULLCAST_TESTS_BEZIER_FOOTPRINT_TWIN_H_
#define HULLCAST_TESTS_BEZIER_FOOTPRINT_TWIN_H_

#include <vector>

#include "core/bezier/check.h"
#include "gtest/gtest.h"
#include "tests/bezier/twin.h"

namespace hullcast::bezier {

struct Drive {
  Points footprint;
  std::vector<Points> curves{};
  // One entry for each curve, or none.
  std::vector<std::vector<double>> headings{};
  double clearance = 0;
};

// Fails the test on an error.
Result Sweep(const Scene& scene, const Drive& drive, Options options = {});

// Checks every report against the poses, and sets `verdict`.
testing::AssertionResult AgreesWithPoses(const Obstacles& obstacles,
                                         const Drive& drive, Verdict& verdict);

// By counting the sides that a ray crosses.
bool IsInPolygon(const Points& polygon, Point2 point);

}  // namespace hullcast::bezier

#endif  // HULLCAST_TESTS_BEZIER_FOOTPRINT_TWIN_H_
