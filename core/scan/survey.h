// Many observers against many targets, without listing the pairs.

#ifndef HULLCAST_CORE_SCAN_SURVEY_H_
#define HULLCAST_CORE_SCAN_SURVEY_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/scan/scene.h"

namespace hullcast::scan {

inline constexpr size_t kMaxSurveyPairs = 4'000'000;
// A few bytes can name many pairs, and a pair can take a ray to each voxel of
// its target. This bounds those voxels, over all the pairs in view. It is more
// than the most pairs of soldiers come to.
inline constexpr int64_t kMaxSurveyVoxels = 4'000'000'000;

// Which targets an observer attends to. Both are judged from above, between
// tiles or origins, edges included. Any one tile of a big target will do.
struct FieldOfView {
  // In tiles, or among solids in map units. X-COM's is 20.
  std::optional<double> range{};
  // The whole width in degrees, about where the observer faces. X-COM's is 90.
  std::optional<double> cone{};
};

// Pair number i has observer i / targets.size() and target i % targets.size().
// Immutable, so threads may share its pairs out. The scene must outlive it.
class Survey {
 public:
  // Takes unit ids. An error starts with the name of the field at fault, or is
  // the budget's.
  static absl::StatusOr<Survey> Make(const Scene& scene,
                                     const Settings& settings,
                                     absl::Span<const uint32_t> observers,
                                     absl::Span<const uint32_t> targets,
                                     const FieldOfView& field, Budget& budget);

  size_t pair_count() const { return observers_.size() * targets_.size(); }

  // Answers the pairs from number `first` on, a byte each: 0 if the target is
  // hidden or out of view. Otherwise 1, or with Settings::exposure that in
  // 255ths, rounded up.
  absl::Status Run(size_t first, absl::Span<uint8_t> answers,
                   Budget& budget) const;

 private:
  struct Member : Stance {
    uint32_t index;
  };

  Survey(const Scene& scene, const Settings& settings)
      : scene_(&scene), settings_(settings) {}

  absl::StatusOr<std::vector<Member>> FindAll(absl::Span<const uint32_t> ids,
                                              ListName list,
                                              Budget& budget) const;
  absl::Status CheckVoxels(Budget& budget) const;
  bool InView(const Stance& observer, const Stance& target) const;

  const Scene* scene_;
  Settings settings_;
  std::vector<Member> observers_;
  std::vector<Member> targets_;
  std::optional<double> range_;
  // Of half the cone.
  std::optional<double> cosine_;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SURVEY_H_
