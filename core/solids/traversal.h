// An ordered traversal of a SolidSet's BVH, steered by a visitor. Boxes on
// parabolas have a fused SIMD kernel of their own, in trace/sweep.h.
//
//   class Nearest final : public Visitor {
//     void Rank(const ChildBounds& children, ChildKeys& keys) override {
//       for (int i = 0; i < kNodeWidth; ++i) keys[i] = Distance(children[i]);
//     }
//     bool Visit(uint32_t solid) override {
//       cutoff = std::min(cutoff, DistanceTo(solid));
//       return true;
//     }
//   } nearest;
//   if (!Traverse(scene.fixed(), nearest, budget)) return budget.status();

#ifndef HULLCAST_CORE_SOLIDS_TRAVERSAL_H_
#define HULLCAST_CORE_SOLIDS_TRAVERSAL_H_

#include <array>
#include <cstdint>
#include <limits>

#include "core/base/budget.h"
#include "core/solids/bvh.h"
#include "core/solids/scene.h"

namespace hullcast::solids {

// For each child of a node, a lower bound on whatever the visitor minimises,
// such as a distance or a time. It is aligned for SIMD stores.
using ChildKeys = std::array<float, kNodeWidth>;

// The key of a child that cannot matter, whatever the cutoff.
inline constexpr float kCulled = std::numeric_limits<float>::infinity();

class Visitor {
 public:
  virtual ~Visitor() = default;

  // Sets every key. Unused children have finite bounds, and their keys are
  // ignored. No key may be NaN.
  virtual void Rank(const ChildBounds& children, ChildKeys& keys) = 0;

  // Takes the index of a solid in the subset's set. False ends the traversal.
  virtual bool Visit(uint32_t solid) = 0;

  // Children whose keys are above this are skipped. Visit() may lower it.
  float cutoff = std::numeric_limits<float>::max();
};

// Visits the solids of `subset` that the visitor does not cull.
//
//  (1) No solid is visited twice, and none that the subset leaves out.
//  (2) A solid's own AABB is ranked before it is visited, unless it is the
//      subset's root.
//  (3) The traversal is depth first, and takes each node's children in rising
//      order of key. So near solids tend to come first, but not strictly.
//  (4) A key equal to the cutoff is kept, so the visitor can break ties.
//
// Spends `budget` for each node, and returns false if it stops the traversal.
// The visitor pays for its own work. Thread-safe; does not allocate.
[[nodiscard]] bool Traverse(const Subset& subset, Visitor& visitor,
                            Budget& budget);

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_TRAVERSAL_H_
