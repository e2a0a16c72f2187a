#include "core/scan/survey.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/base/status.h"

namespace hullcast::scan {
namespace {

// Keeps a tile on the cone's very edge inside it, however the cosine rounds.
// It is far less than the cosines of two bearings between tiles can differ by.
constexpr double kEdgeSlack = 1e-13;

constexpr int kStepsPerPair = 10;
constexpr int kStepsPerId = 10;

absl::StatusOr<std::vector<const Body*>> FindAll(const Scene& scene,
                                                 absl::Span<const uint32_t> ids,
                                                 const char* field,
                                                 Budget& budget) {
  std::vector<const Body*> bodies;
  bodies.reserve(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    if (!budget.Spend(kStepsPerId)) return budget.status();
    if (bodies.emplace_back(scene.Find(ids[i])) == nullptr) {
      return Invalid(field, "[", i, "] is ", ids[i],
                     ", and no unit has that id");
    }
  }
  return bodies;
}

int64_t VoxelsOf(const Body& body) {
  int64_t area = 0;
  for (const Body::Piece& piece : body.pieces) {
    area += std::ssize(piece.footprint->cells);
  }
  return area * body.unit.build.height;
}

}  // namespace

absl::Status CheckSurvey(absl::Span<const uint32_t> observers,
                         absl::Span<const uint32_t> targets,
                         const FieldOfView& field) {
  if (observers.empty()) return Invalid("observers is empty");
  if (targets.empty()) return Invalid("targets is empty");
  if (observers.size() * targets.size() > kMaxSurveyPairs) {
    return OverLimit("observers and targets make ",
                     observers.size() * targets.size(), " pairs; the limit is ",
                     kMaxSurveyPairs);
  }
  if (field.range && !(std::isfinite(*field.range) && *field.range >= 0)) {
    return Invalid("range must be finite and not negative");
  }
  if (field.cone && !(*field.cone > 0 && *field.cone <= 360)) {
    return Invalid("cone must be over 0 and at most 360 degrees");
  }
  return absl::OkStatus();
}

absl::StatusOr<Survey> Survey::Create(const Scene& scene,
                                      absl::Span<const uint32_t> observers,
                                      absl::Span<const uint32_t> targets,
                                      const FieldOfView& field,
                                      Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(CheckSurvey(observers, targets, field));
  Survey survey;
  survey.scene_ = &scene;
  survey.range_ = field.range;
  HULLCAST_ASSIGN_OR_RETURN(survey.observers_,
                            FindAll(scene, observers, "observers", budget));
  HULLCAST_ASSIGN_OR_RETURN(survey.targets_,
                            FindAll(scene, targets, "targets", budget));
  if (field.cone) {
    survey.cosine_ = std::cos(*field.cone / 360 * std::numbers::pi);
    for (const Body* observer : survey.observers_) {
      if (observer->unit.direction) continue;
      return Invalid("cone needs each observer's direction, and unit ",
                     observer->unit.id, " has none");
    }
  }
  HULLCAST_RETURN_IF_ERROR(survey.CheckVoxels(budget));
  return survey;
}

absl::Status Survey::CheckVoxels(Budget& budget) const {
  int64_t voxels = 0;
  for (const Body* target : targets_) {
    if (!budget.Spend(kStepsPerId)) return budget.status();
    voxels += VoxelsOf(*target) * std::ssize(observers_);
  }
  // Only an outsize survey needs its pairs looked at.
  for (const Body* target : targets_) {
    if (voxels <= kMaxSurveyVoxels) break;
    const int64_t each = VoxelsOf(*target);
    for (const Body* observer : observers_) {
      if (!budget.Spend(kStepsPerPair)) return budget.status();
      if (!InView({observer, target})) voxels -= each;
    }
  }
  if (voxels <= kMaxSurveyVoxels) return absl::OkStatus();
  return OverLimit("targets have ", voxels,
                   " voxels, over all the pairs in view; the limit is ",
                   kMaxSurveyVoxels);
}

bool Survey::InView(const Pairing& pairing) const {
  return std::ranges::any_of(pairing.target->pieces, [&](const auto& piece) {
    return InView(pairing.observer->unit, piece.tile);
  });
}

bool Survey::InView(const Unit& observer, Vec3i tile) const {
  static constexpr std::array kEast{0, 1, 1, 1, 0, -1, -1, -1};
  static constexpr std::array kSouth{-1, -1, 0, 1, 1, 1, 0, -1};
  const Vec3i offset = tile - observer.tile;
  const int squared = offset.x * offset.x + offset.y * offset.y;
  if (range_ && squared > *range_ * *range_) return false;
  if (!cosine_) return true;
  const int east = kEast[*observer.direction];
  const int south = kSouth[*observer.direction];
  return offset.x * east + offset.y * south >=
         (*cosine_ - kEdgeSlack) *
             std::sqrt(squared * (east * east + south * south));
}

absl::Status Survey::Run(const Settings& settings, size_t first,
                         absl::Span<uint8_t> answers, Budget& budget) const {
  for (size_t i = 0; i < answers.size(); ++i) {
    budget.StartQuery();
    if (!budget.Spend(kStepsPerPair)) return budget.status();
    const Pairing pairing{observers_[(first + i) / targets_.size()],
                          targets_[(first + i) % targets_.size()]};
    answers[i] = 0;
    if (!InView(pairing)) continue;
    HULLCAST_ASSIGN_OR_RETURN(
        const ScanResult result,
        TargetScan(ViewOf(*scene_, pairing, settings.origin), settings,
                   budget));
    answers[i] = settings.exposure
                     ? static_cast<uint8_t>(std::ceil(255 * result.exposure))
                     : static_cast<uint8_t>(result.visible);
  }
  return absl::OkStatus();
}

}  // namespace hullcast::scan
