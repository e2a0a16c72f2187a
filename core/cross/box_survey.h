// Many observers against many targets among solids, as in scan/survey.h.

#ifndef HULLCAST_CORE_CROSS_BOX_SURVEY_H_
#define HULLCAST_CORE_CROSS_BOX_SURVEY_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/cross/box_scan.h"
#include "core/scan/survey.h"

namespace hullcast::cross {

// Pair number i has observer i / targets.size() and target i % targets.size().
// Immutable, so threads may share its pairs out. The scene must outlive it.
class BoxSurvey {
 public:
  // Takes unit ids. The range is in map units, and the cone is about each
  // observer's yaw. Both are judged between origins, seen from above. An error
  // starts with the name of the field at fault, or is the budget's.
  static absl::StatusOr<BoxSurvey> Create(const BoxScene& scene,
                                          absl::Span<const uint32_t> observers,
                                          absl::Span<const uint32_t> targets,
                                          const scan::FieldOfView& field,
                                          Budget& budget);

  size_t pair_count() const { return observers_.size() * targets_.size(); }

  // Answers as scan::Survey::Run does.
  absl::Status Run(const BoxScanSettings& settings, size_t first,
                   absl::Span<uint8_t> answers, Budget& budget) const;

 private:
  BoxSurvey(const BoxScene& scene, const scan::FieldOfView& field)
      : scene_(&scene), field_(field) {}

  bool InView(const BoxUnit& observer, const BoxUnit& target) const;

  const BoxScene* scene_;
  scan::FieldOfView field_;
  std::vector<const BoxUnit*> observers_;
  std::vector<const BoxUnit*> targets_;
};

}  // namespace hullcast::cross

#endif  // HULLCAST_CORE_CROSS_BOX_SURVEY_H_
