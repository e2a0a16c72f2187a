// A slow twin of exact sight, which shares neither code nor method with it. It
// has no BVH, casts no ray and grows nothing. It projects every triangle onto
// the box's front faces, cuts each face into vertical slabs wherever two edges
// cross, and reads the gaps off each slab.

#ifndef HULLCAST_TESTS_SCAN_SIGHT_TWIN_H_
#define HULLCAST_TESTS_SCAN_SIGHT_TWIN_H_

#include <array>
#include <vector>

namespace hullcast::sight_twin {

using Point = std::array<double, 3>;

struct Triangle {
  std::array<Point, 3> corners;
  // It hides nothing unless the eye sees its corners run anticlockwise.
  bool is_one_sided = false;
};

struct Answer {
  // The visible share of the box's perspective picture.
  double exposure = 0;
  // Among lines through the largest gaps, the greatest distance that one keeps
  // from every triangle, up to 1. It is 0 if there is no gap.
  double clearance = 0;
};

// The eye must be outside the box.
Answer Look(const std::vector<Triangle>& triangles, Point eye, Point mins,
            Point maxs);

}  // namespace hullcast::sight_twin

#endif  // HULLCAST_TESTS_SCAN_SIGHT_TWIN_H_
