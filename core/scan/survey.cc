#include "core/scan/survey.h"

#include <array>
#include <cmath>
#include <numbers>

#include "core/base/status.h"

namespace hullcast::scan {
namespace {

// Keeps a target on the cone's very edge inside it, however the cosine rounds.
// It is far less than the cosines of two bearings between tiles can differ by.
constexpr double kEdgeSlack = 1e-13;

constexpr int kStepsPerPair = 10;
constexpr int kStepsPerId = 10;

absl::Status Validate(size_t observers, size_t targets,
                      const FieldOfView& field) {
  if (observers == 0) return Invalid("observers is empty");
  if (targets == 0) return Invalid("targets is empty");
  if (observers * targets > kMaxSurveyPairs) {
    return OverLimit("observers and targets make ", observers * targets,
                     " pairs; the limit is ", kMaxSurveyPairs);
  }
  if (field.range && !(std::isfinite(*field.range) && *field.range >= 0)) {
    return Invalid("range must be finite and not negative");
  }
  if (field.cone && !(*field.cone > 0 && *field.cone <= 360)) {
    return Invalid("cone must be over 0 and at most 360 degrees");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Survey> Survey::Make(const Scene& scene,
                                    const Settings& settings,
                                    absl::Span<const uint32_t> observers,
                                    absl::Span<const uint32_t> targets,
                                    const FieldOfView& field, Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Validate(observers.size(), targets.size(), field));
  if (field.range) HULLCAST_RETURN_IF_ERROR(scene.CheckHasUp("range"));
  if (field.cone) HULLCAST_RETURN_IF_ERROR(scene.CheckHasUp("cone"));
  Survey survey(scene, settings);
  survey.range_ = field.range;
  HULLCAST_ASSIGN_OR_RETURN(survey.observers_,
                            survey.FindAll(observers, {"observers"}, budget));
  HULLCAST_ASSIGN_OR_RETURN(survey.targets_,
                            survey.FindAll(targets, {"targets"}, budget));
  for (const Member& observer : survey.observers_) {
    HULLCAST_RETURN_IF_ERROR(scene.CheckHasEye(observer.index));
  }
  if (field.cone) {
    survey.cosine_ = std::cos(*field.cone / 360 * std::numbers::pi);
    for (size_t i = 0; i < observers.size(); ++i) {
      if (survey.observers_[i].facing) continue;
      return Invalid("cone needs each observer's ", scene.facing_field(),
                     ", and unit ", observers[i], " has none");
    }
  }
  HULLCAST_RETURN_IF_ERROR(survey.CheckVoxels(budget));
  return survey;
}

absl::StatusOr<std::vector<Survey::Member>> Survey::FindAll(
    absl::Span<const uint32_t> ids, ListName list, Budget& budget) const {
  std::vector<Member> members;
  members.reserve(ids.size());
  for (const uint32_t id : ids) {
    if (!budget.Spend(kStepsPerId)) return budget.status();
    const absl::StatusOr<uint32_t> index = scene_->IndexOf(id, "");
    if (!index.ok()) {
      return Prefixed(index.status(), list.name, "[", members.size(), "]");
    }
    members.push_back({scene_->StanceOf(*index), *index});
  }
  return members;
}

absl::Status Survey::CheckVoxels(Budget& budget) const {
  int64_t voxels = 0;
  for (const Member& target : targets_) {
    voxels += target.voxels * std::ssize(observers_);
  }
  // Only an outsize survey needs its pairs looked at.
  for (const Member& target : targets_) {
    if (voxels <= kMaxSurveyVoxels) break;
    for (const Member& observer : observers_) {
      if (!budget.Spend(kStepsPerPair)) return budget.status();
      if (!InView(observer, target)) voxels -= target.voxels;
    }
  }
  if (voxels <= kMaxSurveyVoxels) return absl::OkStatus();
  return OverLimit("targets have ", voxels,
                   " voxels, over all the pairs in view; the limit is ",
                   kMaxSurveyVoxels);
}

bool Survey::InView(const Stance& observer, const Stance& target) const {
  const auto covers = [&](Point2 offset) {
    const double squared = Dot(offset, offset);
    if (range_ && squared > *range_ * *range_) return false;
    return !cosine_ || Dot(offset, *observer.facing) >=
                           (*cosine_ - kEdgeSlack) * std::sqrt(squared);
  };
  const Point2 offset = target.position - observer.position;
  return covers(offset) ||
         (target.size == 2 &&
          (covers(offset + Point2{1, 0}) || covers(offset + Point2{0, 1}) ||
           covers(offset + Point2{1, 1})));
}

absl::Status Survey::Run(size_t first, absl::Span<uint8_t> answers,
                         Budget& budget) const {
  if (first > pair_count() || answers.size() > pair_count() - first) {
    return Invalid("answers reaches past the last of ", pair_count(), " pairs");
  }
  std::array<View, kViewsPerGroup> views;
  std::array<Result, kViewsPerGroup> results;
  std::array<uint8_t*, kViewsPerGroup> destinations{};
  for (size_t next = 0; next < answers.size();) {
    size_t count = 0;
    for (; next < answers.size() && count < views.size(); ++next) {
      budget.StartQuery();
      if (!budget.Spend(kStepsPerPair)) return budget.status();
      const Member& observer = observers_[(first + next) / targets_.size()];
      const Member& target = targets_[(first + next) % targets_.size()];
      answers[next] = 0;
      if (!InView(observer, target)) continue;
      destinations[count] = &answers[next];
      views[count++] = scene_->Pair(observer.index, target.index);
    }
    HULLCAST_RETURN_IF_ERROR(scene_->Cast(settings_, {views.data(), count},
                                          {results.data(), count}, budget));
    for (size_t i = 0; i < count; ++i) {
      *destinations[i] =
          settings_.exposure
              ? static_cast<uint8_t>(std::ceil(255 * results[i].exposure))
              : static_cast<uint8_t>(results[i].visible);
    }
  }
  return absl::OkStatus();
}

}  // namespace hullcast::scan
