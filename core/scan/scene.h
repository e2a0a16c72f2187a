// TargetScan's front end: unit ids and ghosts, whatever the map is made of.
// The two back ends, VoxelScene and SolidScene, supply the geometry.

#ifndef HULLCAST_CORE_SCAN_SCENE_H_
#define HULLCAST_CORE_SCAN_SCENE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/base/batch.h"
#include "core/base/budget.h"
#include "core/base/status.h"
#include "core/geometry/point2.h"
#include "core/scan/scan.h"

namespace hullcast::scan {

inline constexpr size_t kMaxUnits = 200'000;
inline constexpr size_t kMaxSmoke = 1024;

// The back ends reach full speed on this many views at a time.
inline constexpr size_t kViewsPerGroup = 256;

inline constexpr uint32_t kNoUnit = ~uint32_t{0};

// A valid Scan, with indices into the scene's units in place of ids.
struct View {
  uint32_t observer = kNoUnit;
  uint32_t target = 0;
  std::optional<Vec3f> look_from{};
  // The observer is the target, or a ghost that stands for it.
  bool is_self = false;
};

// A unit as the range and view cone of a survey see it, from above.
struct Stance {
  Point2 position{};
  // A big unit also covers the tiles to the east and south, this many across.
  int size = 1;
  // A unit vector.
  std::optional<Point2> facing{};
  // How many voxels an exact scan of it may probe.
  int64_t voxels = 0;
};

class SolidScene;
class VoxelScene;

// A map at one moment, with everyone on it. Immutable, so threads may share it.
// The map must outlive it.
class Scene {
 public:
  virtual ~Scene() = default;

  // Answers each of `scans` in the same place of `results`.
  absl::Status Run(const Settings& settings, absl::Span<const Scan> scans,
                   absl::Span<Result> results, Budget& budget,
                   ListName list = {"scans"}) const;

  // The same for eyes and boxes, which every real unit blocks. Fails on a voxel
  // map.
  absl::Status RunViews(const Settings& settings,
                        absl::Span<const BoxView> views,
                        absl::Span<Result> results, Budget& budget,
                        ListName list = {"views"}) const {
    return CastViews(settings, views, results, budget, list);
  }

  // An error starts with the name of the field at fault.
  absl::StatusOr<View> Resolve(const Scan& scan) const;
  // An error starts with `field`.
  absl::StatusOr<uint32_t> IndexOf(uint32_t id, absl::string_view field) const;
  // Takes indices.
  View Pair(uint32_t observer, uint32_t target) const {
    return {.observer = observer,
            .target = target,
            .is_self = observer == target || stands_for_[observer] == target};
  }

  // The back end. Cast() and Explain() fail only if they exceed a limit of
  // work, or if they need an up axis that is unknown.
  virtual absl::Status Cast(const Settings& settings,
                            absl::Span<const View> views,
                            absl::Span<Result> results,
                            Budget& budget) const = 0;
  virtual absl::StatusOr<Explanation> Explain(const Settings& settings,
                                              const View& view,
                                              Budget& budget) const = 0;
  virtual absl::Status CastViews(const Settings& settings,
                                 absl::Span<const BoxView> views,
                                 absl::Span<Result> results, Budget& budget,
                                 ListName list) const = 0;
  // This scene, for those who list its geometry.
  using BackEnd = std::variant<const SolidScene*, const VoxelScene*>;
  virtual BackEnd back_end() const = 0;
  virtual Stance StanceOf(uint32_t index) const = 0;
  // The field of a unit that Stance::facing comes from.
  virtual absl::string_view facing_field() const = 0;
  // Errors if the map's up axis is unknown. Without it no unit has a Stance,
  // and only those that state an eye have one.
  virtual absl::Status CheckHasUp(absl::string_view /*needed_by*/) const {
    return absl::OkStatus();
  }
  virtual absl::Status CheckHasEye(uint32_t /*observer*/) const {
    return absl::OkStatus();
  }

 protected:
  Scene() = default;
  Scene(Scene&&) = default;
  Scene& operator=(Scene&&) = default;

  // Checks the units' `id`, `ghost` and `stands_for`, and indexes them.
  template <typename Unit>
  absl::Status IndexUnits(absl::Span<const Unit> units, Budget& budget);

  // The index of the real unit that a ghost stands for, or kNoUnit.
  uint32_t stands_for(uint32_t unit) const { return stands_for_[unit]; }

  virtual absl::Status CheckLookFrom(Vec3f point) const = 0;

 private:
  absl::flat_hash_map<uint32_t, uint32_t> index_by_id_;
  std::vector<uint32_t> stands_for_;
};

template <typename Unit>
absl::Status Scene::IndexUnits(absl::Span<const Unit> units, Budget& budget) {
  constexpr int kStepsPerUnit = 50;
  HULLCAST_RETURN_IF_ERROR(CheckLength("units", units.size(), kMaxUnits));
  index_by_id_.reserve(units.size());
  for (uint32_t i = 0; i < units.size(); ++i) {
    if (!budget.Spend(kStepsPerUnit)) return budget.status();
    if (!index_by_id_.emplace(units[i].id, i).second) {
      return Invalid("units[", i, "].id is ", units[i].id,
                     ", and so is an earlier unit's");
    }
  }
  stands_for_.assign(units.size(), kNoUnit);
  for (uint32_t i = 0; i < units.size(); ++i) {
    const Unit& unit = units[i];
    if (!unit.stands_for) continue;
    if (!budget.Spend(kStepsPerUnit)) return budget.status();
    if (!unit.ghost) {
      return Invalid("units[", i, "].stands_for is only for a ghost");
    }
    const auto real = index_by_id_.find(*unit.stands_for);
    if (real == index_by_id_.end() || units[real->second].ghost) {
      return Invalid("units[", i, "].stands_for is ", *unit.stands_for,
                     ", and no real unit has that id");
    }
    stands_for_[i] = real->second;
  }
  return absl::OkStatus();
}

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SCENE_H_
