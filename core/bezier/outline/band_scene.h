// BezierCheck among solids, in a band of heights. Each solid's Section() is a
// blocked area.
//
// There are two ways to check, and they give the same results to the last bit:
//
//  - CheckNearby() cuts only the solids near the trajectories. Its cost does
//    not depend on the size of the map or on earlier requests.
//  - CheckWhole() uses the outline of the whole band. That is slow to make and
//    much faster to use, so it is worth caching for a band in heavy use.
//
// In their results, Contact::solid is a number of the solids::Scene, and
// Contact::segment counts the sides of that solid's section.

#ifndef HULLCAST_CORE_BEZIER_OUTLINE_BAND_SCENE_H_
#define HULLCAST_CORE_BEZIER_OUTLINE_BAND_SCENE_H_

#include <cstddef>
#include <optional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/batch.h"
#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/outline/outline.h"
#include "core/solids/scene.h"

namespace hullcast::bezier {

// Immutable, so threads may share it.
class BandScene {
 public:
  // Checks `count` trajectories, from index `first`, against a scene, and
  // writes their results.
  using Check =
      absl::FunctionRef<absl::Status(const Scene&, size_t first, size_t count)>;

  // Cuts the scene's placed submodels, and none of the map's own solids.
  static absl::StatusOr<BandScene> Make(solids::Scene solids, Band band,
                                        absl::Span<const Segment2> obstacles,
                                        Budget& budget);

  const solids::Scene& solids() const { return solids_; }
  Band band() const { return band_; }
  UpAxis up() const { return up_; }

  // `check` must use `options`, and write to `results`. With `decompose`, each
  // outline is decomposed even where that does not pay, for pictures.
  absl::Status CheckNearby(const Options& options,
                           absl::Span<const Trajectory> trajectories,
                           absl::Span<Result> results, Check check,
                           Budget& budget, ListName list,
                           bool decompose = false) const;

  // `whole` is Outline::MakeWhole() of solids().fixed() in band().
  absl::Status CheckWhole(const Outline& whole, absl::Span<Result> results,
                          Check check) const {
    return CheckAgainst(whole, 0, results, check);
  }

 private:
  struct NearbyChecker;

  BandScene(solids::Scene solids, Band band, UpAxis up)
      : solids_(std::move(solids)), band_(band), up_(up) {}

  // Runs `check` against `fixed` and the added outline, and names the solids in
  // `results`, which start at index `first`.
  absl::Status CheckAgainst(const Outline& fixed, size_t first,
                            absl::Span<Result> results, Check check) const;

  solids::Scene solids_;
  Band band_;
  UpAxis up_;
  // Of the placed submodels and the request's obstacles, if there are any.
  std::optional<Outline> added_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_OUTLINE_BAND_SCENE_H_
