// BezierCheck among solids: their outline from above, in a band of heights.
//
//   OutlineCache cache(kOutlineCacheBytes);  // One, for all maps and threads.
//   HULLCAST_ASSIGN_OR_RETURN(
//       const Outline outline,
//       Outline::Make(scene, {.band = {18, 56}}, {&cache, map.hash}, budget));
//   HULLCAST_RETURN_IF_ERROR(
//       checker.Check(outline.scene(), {}, curves, budget, result));
//   outline.SideOf(result.contacts[0].segment).solid ...
//
// Each solid's Section() is a blocked area. Bands whose ends round alike share
// one cached layer, of the solids whose section is the same in all those bands:
// walls, mostly. Slopes, submodels and whatever ends near the band's own ends
// are cut afresh, and only where the paths go. So an outline is always that of
// the very band asked for, and does not depend on what the cache holds.

#ifndef HULLCAST_CORE_BEZIER_OUTLINE_OUTLINE_H_
#define HULLCAST_CORE_BEZIER_OUTLINE_OUTLINE_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/base/lru_cache.h"
#include "core/bezier/check.h"
#include "core/bezier/obstacles.h"
#include "core/bezier/outline/section.h"
#include "core/solids/scene.h"

namespace hullcast::bezier {

// For the cached layer, and again for the rest.
inline constexpr size_t kMaxOutlineSegments = size_t{1} << 19;
inline constexpr size_t kOutlineCacheBytes = size_t{256} << 20;

// Searching for the solids in one of Use::regions costs about as much as
// cutting this many. Where there are fewer for each region, all are cut.
inline constexpr size_t kCutsPerSearch = 4;

// What a segment of an outline is part of.
struct OutlineSide {
  // For one of Use::walls, an obstacle with its place among them as the id.
  solids::Label solid;
  // From 0, anticlockwise round the solid's section.
  uint32_t number = 0;

  friend bool operator==(const OutlineSide&, const OutlineSide&) = default;
};

// Sections, ready to be checked against. A segment's feature is its place in
// `owners`.
struct Sections {
  struct Owner {
    solids::Label label;
    uint32_t first_segment = 0;
  };

  Obstacles obstacles;
  std::vector<Owner> owners;
};

// What is cached for all the bands that lie between two.
struct SharedSections {
  struct Key {
    uint64_t map_hash = 0;
    uint32_t mask = 0;
    // As in solids::Subset.
    uint32_t passes = 0;
    // The bands' ends lie in the steps of this height that start here.
    float step = 0;
    float low = 0;
    float high = 0;

    friend auto operator<=>(const Key&, const Key&) = default;
  };

  size_t bytes() const;

  Sections steady;
  // The solids that some of the bands meet and `steady` leaves out, in order.
  std::vector<uint32_t> varying;
};

using OutlineCache = LruCache<SharedSections::Key, SharedSections>;

// The layer of `world` that has `key`, built and cached if need be.
OutlineCache::Held GetSections(const solids::World& world,
                               const SharedSections::Key& key,
                               OutlineCache& cache, Budget& budget);

// Immutable, so the threads that share a batch may share its outline.
class Outline {
 public:
  // What an outline must be good for.
  struct Use {
    Band band{};
    // Boxes that hold each path, grown by its clearance and tolerance. Solids
    // outside them may be left out. Without these, none are.
    std::optional<absl::Span<const Rect>> regions{};
    // Leave out nothing that may be nearest to a path.
    bool distance = false;
    // About how many curves will be checked.
    size_t curve_count = 0;
    // Thin walls to add.
    absl::Span<const Segment2> walls{};
  };

  // Without a cache, all the solids that are needed are cut afresh.
  struct Sharing {
    OutlineCache* cache = nullptr;
    // Tells the scene's world from the others in the cache.
    uint64_t map_hash = 0;
    // If set, is told of a layer that the budget did not wait for. Unless
    // someone calls GetSections() for it, hasty callers may never see it built.
    std::function<void(const SharedSections::Key&)> on_given_up{};
  };

  // Outlines the solids of `scene`.
  // An error starts with "heights", or is the budget's.
  static absl::StatusOr<Outline> Make(const solids::Scene& scene,
                                      const Use& use, const Sharing& sharing,
                                      Budget& budget);

  // The outline must outlive it.
  Scene scene() const {
    const bool has_fresh = !fresh_.obstacles.segments().empty();
    return {shared_ != nullptr ? &shared_->steady.obstacles : nullptr,
            has_fresh ? &fresh_.obstacles : nullptr};
  }

  // Requires the number of a segment of scene().
  OutlineSide SideOf(uint32_t segment) const;

 private:
  Outline(std::shared_ptr<const SharedSections> shared, Sections fresh)
      : shared_(std::move(shared)), fresh_(std::move(fresh)) {}

  std::shared_ptr<const SharedSections> shared_;
  Sections fresh_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_OUTLINE_OUTLINE_H_
