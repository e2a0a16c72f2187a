// TargetScan: can this unit see, or shoot, any part of that one?
//
//   const Box3f player = BoxOf(Preset::kPlayer);
//   HULLCAST_ASSIGN_OR_RETURN(
//       const ScanQuery query,
//       ScanQuery::Make(
//           map,
//           {.units = {{.id = 1, .origin = Vec3f{0, 0, 25}, .box = player},
//                      {.id = 2, .origin = Vec3f{300, 0, 25}, .box = player}}},
//           budget));
//   scan::Result result;
//   HULLCAST_RETURN_IF_ERROR(
//       query.Run({{.observer = 1, .target = 2}}, {&result, 1}, budget));
//   if (result.visible) ...
//
// A target is visible if it is the first thing on any line from the observer.
// Method::kExact tries all of it, and the other methods try a few probes.
//
//  (1) On a voxel map each line is the game's own Bresenham line. Under kExact,
//      hidden means that no line to any voxel of the body is clear, and
//      whatever kFixed sees is seen, at the same probe.
//  (2) Among solids under kExact, the line to `aim` is clear, and hidden means
//      that no opening wider than 10⁻⁵ of the coordinates involved shows any
//      part of the box. core/scan/solids/exact_scan.h has all its guarantees.
//  (3) Nobody sees itself, and a ghost does not see the unit it stands for.
//  (4) Among solids, nothing is seen from within a solid, another unit or
//      smoke.
//  (5) No result depends on the other scans or on the instruction set.

#ifndef HULLCAST_CORE_ENGINE_SCAN_QUERY_H_
#define HULLCAST_CORE_ENGINE_SCAN_QUERY_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/batch.h"
#include "core/base/budget.h"
#include "core/engine/loaded_map.h"
#include "core/scan/scene.h"
#include "core/scan/survey.h"
#include "core/scan/voxels/terrain_change.h"
#include "core/solids/scene.h"

namespace hullcast {

// As Unit in target_scan.proto, which describes each field.
struct Unit {
  uint32_t id = 0;
  bool ghost = false;
  std::optional<uint32_t> stands_for{};

  // On a map of solids. The first two are required.
  std::optional<Vec3f> origin{};
  std::optional<Box3f> box{};
  std::optional<Vec3f> eye{};
  std::optional<float> yaw{};

  // On a voxel map. Required are `tile`, and `type` or `height`.
  std::optional<Vec3i> tile{};
  std::string type{};
  bool kneeling = false;
  std::optional<int> height{};
  std::optional<int> float_height{};
  std::optional<int> radius{};
  std::optional<int> size{};
  std::vector<int> templates{};
  std::optional<int> direction{};
};

// A door or damage on a voxel map.
struct TerrainChange {
  Vec3i tile{};
  scan::Slot slot = scan::kFloor;
  scan::Action action = scan::Action::kDestroy;
  // With kReplace: the new part is this record of this MCD file. If there is no
  // file, the part is removed.
  std::optional<std::string> data_set{};
  int record = 0;
};

class ScanQuery {
 public:
  struct Settings {
    std::vector<Unit> units{};
    scan::Method method = scan::Method::kExact;
    scan::Origin origin = scan::Origin::kEye;
    bool exposure = false;
    // On a voxel map; applied in order.
    std::vector<TerrainChange> changes{};
    // On a map of solids, as in solids::Settings.
    bool world_only = false;
    std::vector<solids::Placement> placements{};
    // On a map of solids. It stops sight, and not Origin::kWeapon.
    std::vector<scan::Sphere> smoke{};
  };

  static absl::StatusOr<ScanQuery> Make(const LoadedMap& map,
                                        const Settings& settings,
                                        Budget& budget);

  absl::Status Run(absl::Span<const scan::Scan> scans,
                   absl::Span<scan::Result> results, Budget& budget,
                   ListName list = {"scans"}) const {
    return scene_->Run(settings_, scans, results, budget, list);
  }

  // The same for eyes and boxes, on a map of solids. These need no units, and
  // every real unit blocks them.
  absl::Status RunViews(absl::Span<const scan::BoxView> views,
                        absl::Span<scan::Result> results, Budget& budget,
                        ListName list = {"views"}) const {
    return scene_->RunViews(settings_, views, results, budget, list);
  }

  // Every one of `observers` against every one of `targets`. This query must
  // outlive the survey.
  absl::StatusOr<scan::Survey> MakeSurvey(absl::Span<const uint32_t> observers,
                                          absl::Span<const uint32_t> targets,
                                          const scan::FieldOfView& field,
                                          Budget& budget) const {
    return scan::Survey::Make(*scene_, settings_, observers, targets, field,
                              budget);
  }

  absl::StatusOr<scan::Explanation> Explain(const scan::Scan& scan,
                                            Budget& budget) const;

  const scan::Scene& scene() const { return *scene_; }

 private:
  ScanQuery(std::unique_ptr<scan::Scene> scene, const scan::Settings& settings)
      : scene_(std::move(scene)), settings_(settings) {}

  std::unique_ptr<const scan::Scene> scene_;
  scan::Settings settings_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_SCAN_QUERY_H_
