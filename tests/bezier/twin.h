// Slow, plain answers to compare BezierCheck with, and scenes to ask about.

#ifndef HULLCAST_TESTS_BEZIER_TWIN_H_
#define HULLCAST_TESTS_BEZIER_TWIN_H_

#include <random>
#include <string>
#include <vector>

#include "core/bezier/check.h"
#include "core/bezier/obstacles.h"
#include "gtest/gtest.h"

namespace hullcast::bezier {

using Points = std::vector<Point2>;

// These fail the test on an error.
Obstacles Make(Layout layout);
Result Check(const Scene& scene, const std::vector<Points>& trajectory,
             const Options& options = {});

// The distance from a point to a segment, by the textbook formula.
double DistanceTo(const Segment2& segment, Point2 point);

// Checks every report of the exact method, and the hull method's promises,
// against exact arithmetic on every segment. That arithmetic is the product's
// own last stage: oracle.py and the forty hard cases check it in turn.
testing::AssertionResult AgreesWithEverySegment(const Obstacles& obstacles,
                                                const Points& curve,
                                                double clearance = 0);

// Checks CheckCubics(), on every instruction set, against Check().
testing::AssertionResult BatchAgrees(const Scene& scene,
                                     const std::vector<Points>& cubics,
                                     const Options& options);

inline std::mt19937_64 Seeded(uint64_t seed) { return std::mt19937_64(seed); }

// A smoothly turning curve about `length` long that starts within `bounds`.
Points RandomCurve(std::mt19937_64& random, const Rect& bounds, double length,
                   int degree = 3);

// Text that pastes back into a test.
std::string Describe(const Points& curve);

}  // namespace hullcast::bezier

#endif  // HULLCAST_TESTS_BEZIER_TWIN_H_
