#include "core/cross/box_survey.h"

#include <array>
#include <cmath>
#include <numbers>

#include "core/base/status.h"

namespace hullcast::cross {
namespace {

// Keeps a target on the cone's very edge inside it, however the angle rounds.
constexpr double kEdgeSlackDegrees = 1e-9;

constexpr int kStepsPerPair = 30;
constexpr int kStepsPerId = 10;

absl::Status FindAll(const BoxScene& scene, absl::Span<const uint32_t> ids,
                     const char* field, std::vector<const BoxUnit*>& units,
                     Budget& budget) {
  units.reserve(ids.size());
  for (const uint32_t id : ids) {
    if (!budget.Spend(kStepsPerId)) return budget.status();
    const absl::StatusOr<const BoxUnit*> unit = scene.Find(id, "");
    if (!unit.ok()) {
      return Prefixed(unit.status(), field, "[", units.size(), "]");
    }
    units.push_back(*unit);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<BoxSurvey> BoxSurvey::Create(
    const BoxScene& scene, absl::Span<const uint32_t> observers,
    absl::Span<const uint32_t> targets, const scan::FieldOfView& field,
    Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(scan::CheckSurvey(observers, targets, field));
  BoxSurvey survey(scene, field);
  HULLCAST_RETURN_IF_ERROR(
      FindAll(scene, observers, "observers", survey.observers_, budget));
  HULLCAST_RETURN_IF_ERROR(
      FindAll(scene, targets, "targets", survey.targets_, budget));
  for (const BoxUnit* observer : survey.observers_) {
    if (field.cone && !observer->yaw) {
      return Invalid("cone needs each observer's yaw, and unit ", observer->id,
                     " has none");
    }
  }
  return survey;
}

bool BoxSurvey::InView(const BoxUnit& observer, const BoxUnit& target) const {
  const Vec3d way = target.origin.As<double>() - observer.origin.As<double>();
  const double squared = way.x * way.x + way.y * way.y;
  if (field_.range && squared > *field_.range * *field_.range) return false;
  if (!field_.cone || squared == 0) return true;
  const double bearing = std::atan2(way.y, way.x) * (180 / std::numbers::pi);
  const double turn = std::remainder(bearing - observer.yaw.value_or(0), 360);
  return std::abs(turn) <= *field_.cone / 2 + kEdgeSlackDegrees;
}

absl::Status BoxSurvey::Run(const BoxScanSettings& settings, size_t first,
                            absl::Span<uint8_t> answers, Budget& budget) const {
  std::array<BoxView, kViewsPerGroup> views;
  std::array<BoxScanResult, kViewsPerGroup> results;
  std::array<size_t, kViewsPerGroup> places{};
  for (size_t next = 0; next < answers.size();) {
    size_t count = 0;
    for (; next < answers.size() && count < views.size(); ++next) {
      budget.StartQuery();
      if (!budget.Spend(kStepsPerPair)) return budget.status();
      const BoxUnit* observer = observers_[(first + next) / targets_.size()];
      const BoxUnit* target = targets_[(first + next) % targets_.size()];
      answers[next] = 0;
      if (!InView(*observer, *target)) continue;
      places[count] = next;
      views[count++] = {observer, target, observer->EyePoint()};
    }
    HULLCAST_RETURN_IF_ERROR(Scan(*scene_, settings, {views.data(), count},
                                  {results.data(), count}, budget));
    for (size_t i = 0; i < count; ++i) {
      answers[places[i]] =
          settings.exposure
              ? static_cast<uint8_t>(std::ceil(255 * results[i].exposure))
              : static_cast<uint8_t>(results[i].visible);
    }
  }
  return absl::OkStatus();
}

}  // namespace hullcast::cross
