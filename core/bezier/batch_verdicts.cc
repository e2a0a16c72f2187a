#include "core/bezier/batch_verdicts.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/bezier/footprint.h"
#include "core/bezier/workspace.h"

namespace hullcast::bezier {
namespace {

// Runs the prefilter on `cubics`, for a disc of radius `clearance`.
void PrefilterDisc(const Scene& scene, double clearance,
                   absl::Span<const Cubic> cubics,
                   absl::Span<PrefilterResult> findings, Workspace& workspace,
                   Budget& budget) {
  constexpr int kStepsPerCubic = 50;
  // With no obstacles, nothing would check that the cubics are in range.
  const bool is_empty =
      ForEachObstacleSet(scene, [](const ObstacleSet&) { return false; });
  std::ranges::fill(
      findings, is_empty ? PrefilterResult::kUnsure : PrefilterResult::kMisses);
  ForEachObstacleSet(scene, [&](const ObstacleSet& set) {
    const Obstacles& obstacles = set.obstacles;
    const int64_t tested =
        Prefilter(obstacles.cells(), clearance + obstacles.greatest_radius(),
                  cubics, findings,
                  obstacles.least_radius() == obstacles.greatest_radius()
                      ? PrefilterResult::kTouches
                      : PrefilterResult::kUnsure);
    workspace.segments_tested += tested;
    // If this fails, so does the check, and no finding is used.
    return budget.Spend(kStepsPerCubic * std::ssize(cubics) + tested);
  });
  budget.StartQuery();  // That work was shared.
}

// A footprint misses what its circumscribed disc misses, and touches what its
// inscribed disc touches. Both keep a margin of the tolerance, so that the
// sweep would have given the same verdict.
void PrefilterFootprint(const Scene& scene, const Options& options,
                        absl::Span<const Cubic> cubics,
                        absl::Span<PrefilterResult> findings,
                        Workspace& workspace, Budget& budget) {
  PrefilterDisc(scene, ReachOf(options), cubics, findings, workspace, budget);
  std::array<Cubic, kPrefilterBatch> rest;
  size_t count = 0;
  for (size_t i = 0; i < cubics.size(); ++i) {
    if (findings[i] == PrefilterResult::kMisses) continue;
    findings[i] = PrefilterResult::kUnsure;
    rest[count++] = cubics[i];
  }
  const double inner = options.footprint->inner_radius() - ToleranceOf(options);
  if (options.report != Report::kVerdict || inner <= 0) return;
  std::array<PrefilterResult, kPrefilterBatch> inscribed{};
  PrefilterDisc(scene, inner + options.clearance, {rest.data(), count},
                {inscribed.data(), count}, workspace, budget);
  count = 0;
  for (PrefilterResult& finding : findings) {
    if (finding == PrefilterResult::kMisses) continue;
    finding = std::max(finding, inscribed[count++]);
  }
}

void PrefilterScene(const Scene& scene, const Options& options,
                    absl::Span<const Cubic> cubics,
                    absl::Span<PrefilterResult> findings, Workspace& workspace,
                    Budget& budget) {
  if (options.footprint != nullptr) {
    PrefilterFootprint(scene, options, cubics, findings, workspace, budget);
  } else if (options.method == Method::kExact) {
    PrefilterDisc(scene, options.clearance, cubics, findings, workspace,
                  budget);
  } else {
    std::ranges::fill(findings, PrefilterResult::kUnsure);
  }
}

// Some of a batch's cubics. Whether one belongs is hard to predict, so they are
// listed without a branch.
class Selection {
 public:
  void AddIf(bool belongs, size_t index) {
    indices_[size_] = static_cast<uint16_t>(index);
    size_ += belongs;
  }

  const uint16_t* begin() const { return indices_.data(); }
  const uint16_t* end() const { return begin() + size_; }

 private:
  std::array<uint16_t, kPrefilterBatch> indices_;
  size_t size_ = 0;
};

// Sets `inside` for those of `missing` that lie in a blocked area. They touch
// no segment, so either end of one tells.
void MarkInside(const Obstacles& obstacles, absl::Span<const Cubic> cubics,
                const Selection& missing, absl::Span<bool> inside,
                Candidates& scratch, Budget& budget) {
  Selection unknown;
  for (const size_t i : missing) {
    const Occupancy occupancy = std::max(obstacles.LookUp(cubics[i].front()),
                                         obstacles.LookUp(cubics[i].back()));
    inside[i] |= occupancy == Occupancy::kBlocked;
    unknown.AddIf(occupancy == Occupancy::kUnknown, i);
  }
  for (const size_t i : unknown) {
    budget.StartQuery();
    inside[i] |= obstacles.Blocks(cubics[i].back(), scratch, budget);
  }
}

}  // namespace

BatchVerdicts ProveVerdicts(const Scene& scene, const Options& options,
                            absl::Span<const Cubic> cubics,
                            Workspace& workspace, Budget& budget) {
  std::array<PrefilterResult, kPrefilterBatch> findings;
  PrefilterScene(scene, options, cubics, {findings.data(), cubics.size()},
                 workspace, budget);
  Selection missing;
  for (size_t i = 0; i < cubics.size(); ++i) {
    missing.AddIf(findings[i] == PrefilterResult::kMisses, i);
  }
  std::array<bool, kPrefilterBatch> inside{};
  ForEachObstacleSet(scene, [&](const ObstacleSet& set) {
    MarkInside(set.obstacles, cubics, missing, absl::MakeSpan(inside),
               workspace.candidates, budget);
    return true;
  });
  budget.StartQuery();

  // By PrefilterResult, then by whether the cubic is inside.
  constexpr Verdict kVerdicts[3][2] = {
      {Verdict::kClear, Verdict::kInside},
      {Verdict::kPossible, Verdict::kPossible},
      {Verdict::kCollision, Verdict::kCollision}};
  BatchVerdicts verdicts;
  for (size_t i = 0; i < cubics.size(); ++i) {
    verdicts[i] = kVerdicts[static_cast<int>(findings[i])][inside[i]];
  }
  return verdicts;
}

}  // namespace hullcast::bezier
