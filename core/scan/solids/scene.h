// TargetScan's back end for solids, where units are boxes. It turns each scan
// into an eye and a box, for exact_scan.h or probe_scan.h to answer.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_SCENE_H_
#define HULLCAST_CORE_SCAN_SOLIDS_SCENE_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/scan/scene.h"
#include "core/scan/solids/view.h"
#include "core/trace/scene.h"

namespace hullcast::scan {

struct BoxUnit {
  Box3f bounds() const { return {origin + box.mins, origin + box.maxs}; }

  uint32_t id = 0;
  Vec3f origin{};
  // Both are relative to `origin`. By default the eye is in the middle of the
  // box, nine tenths of the way up.
  Box3f box{};
  std::optional<Vec3f> eye{};
  // Degrees counter-clockwise from +x, seen from above. Only a view cone needs
  // it.
  std::optional<float> yaw{};
  // A ghost exists only in scans where it observes or is the target. The unit
  // that it stands for is then absent.
  bool ghost = false;
  std::optional<uint32_t> stands_for{};
};

class SolidScene final : public Scene {
 public:
  // `settings` says what blocks the rays; each real unit is added to its
  // obstacles. An error names the unit, placement or sphere, and its field.
  // Smoke does not count if what blocks is what stops a shot.
  static absl::StatusOr<SolidScene> Make(const solids::World& world,
                                         std::vector<BoxUnit> units,
                                         solids::Settings settings,
                                         Budget& budget,
                                         std::vector<Sphere> smoke = {});

  const trace::Scene& rays() const { return occluders_.solids; }
  const BoxUnit& unit(uint32_t index) const { return units_[index]; }
  SolidView ViewOf(const View& view) const;

  absl::Status CastViews(const Settings& settings,
                         absl::Span<const BoxView> views,
                         absl::Span<Result> results, Budget& budget,
                         ListName list) const override;
  absl::Status Cast(const Settings& settings, absl::Span<const View> views,
                    absl::Span<Result> results, Budget& budget) const override;
  absl::StatusOr<Explanation> Explain(const Settings& settings,
                                      const View& view,
                                      Budget& budget) const override;
  BackEnd back_end() const override { return this; }
  Stance StanceOf(uint32_t index) const override;
  absl::string_view facing_field() const override { return "yaw"; }
  absl::Status CheckHasUp(absl::string_view needed_by) const override;
  absl::Status CheckHasEye(uint32_t observer) const override;

 private:
  SolidScene(Occluders occluders, std::vector<BoxUnit> units)
      : occluders_(std::move(occluders)), units_(std::move(units)) {}

  absl::Status CheckLookFrom(Vec3f point) const override;

  Occluders occluders_;
  // If the up axis is known, each has its `eye` filled in.
  std::vector<BoxUnit> units_;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_SCENE_H_
