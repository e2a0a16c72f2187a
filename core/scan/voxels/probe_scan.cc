// VoxelScene's scans. A probe is clear if the first thing on its line is the
// target itself.

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <vector>

#include "core/base/status.h"
#include "core/scan/voxels/beam.h"
#include "core/scan/voxels/scene.h"

namespace hullcast::scan {
namespace {

// The game scans each tile of a big unit as if a soldier stood there.
constexpr int kBigUnitRadius = 3;

// A blocker close around the target may settle no line but its own. After this
// many such, it is quicker to cast all the remaining probes together.
constexpr int kMostWastedWalks = 32;

// Budget steps. Listing or dropping a probe costs about one.
constexpr int kStepsPerWalk = 100;
constexpr int kStepsPerTile = 20;

Blocker BlockerOf(const Impact& impact) {
  if (impact.what == BlockerKind::kUnit) {
    return {
        .kind = impact.what, .tile = impact.tile, .unit = impact.body->unit.id};
  }
  if (impact.what != BlockerKind::kTerrain) return {impact.what};
  return {impact.what, impact.tile, impact.slot};
}

// Walks the probes in order until one is clear, and uses them up. What stops
// one line nearly always stops many of the rest, and those are dropped a vector
// at a time without being walked.
absl::Status FindClear(const VoxelView& view, std::vector<Probe>& probes,
                       Result& result, Budget& budget) {
  const Vec3i sight = view.anchor() - view.origin;
  const int tiles_crossed =
      (std::abs(sight.x) + std::abs(sight.y) + std::abs(sight.z)) / kTileWidth;
  const int walk_steps = kStepsPerWalk + kStepsPerTile * tiles_crossed;
  const auto found = [&](Probe probe) {
    result.visible = true;
    result.aim = view.VoxelOf(probe).As<float>();
    result.blocker = {};
    return absl::OkStatus();
  };

  size_t left = probes.size();
  probes.resize(left + kProbePadding);
  Probe* next = probes.data();
  for (int wasted = 0; left > 0 && wasted < kMostWastedWalks;) {
    if (!budget.Spend(walk_steps)) return budget.status();
    const Probe probe = *next++;
    --left;
    const Impact impact = WalkLine(view, probe);
    if (impact.body == view.pairing.target) return found(probe);
    if (result.blocker.kind == BlockerKind::kNone) {
      result.blocker = BlockerOf(impact);
    }
    if (impact.what == BlockerKind::kTerrain ||
        impact.what == BlockerKind::kUnit) {
      if (!budget.Spend(left)) return budget.status();
      const size_t kept = DropBlocked(view, impact.solid, next, left);
      if (kept == left) ++wasted;
      left = kept;
    }
  }
  if (left == 0) return absl::OkStatus();

  std::copy(next, next + left, probes.begin());
  probes.resize(left);
  HULLCAST_RETURN_IF_ERROR(CastAll(view, probes, budget).status());
  return probes.empty() ? absl::OkStatus() : found(probes.front());
}

Vec3f CentreOf(Vec3i voxel) { return voxel.As<float>() + Vec3f{0.5, 0.5, 0.5}; }

VoxelView ViewOf(const VoxelScene& scene, const View& view, Origin origin) {
  const Pairing pairing = scene.PairingOf(view);
  if (view.look_from) return {&scene, pairing, VoxelAt(*view.look_from)};
  const TileUnit& observer = scene.body(view.observer).unit;
  return {&scene, pairing,
          origin == Origin::kEye
              ? EyeOf(scene, observer)
              : WeaponOf(scene, observer, pairing.target->unit.tile)};
}

// Sets `probes` to all that a scan may cast, in order.
void ListProbes(const VoxelView& view, Method method,
                std::vector<Probe>& probes) {
  const Body& target = *view.pairing.target;
  const Build& build = target.unit.build;
  const int radius = build.size == 1 ? build.templates[0] : kBigUnitRadius;
  probes.clear();
  for (const Body::Piece& piece : target.pieces) {
    Vec3i axis = CornerOf(piece.tile) + Vec3i{kTileWidth / 2, kTileWidth / 2};
    axis.z = BaseOn(*view.scene, target.unit, piece.tile);
    AppendPattern(method, {axis - view.anchor(), build.height, radius},
                  axis - view.origin, probes);
  }
  if (method != Method::kExact) return;
  for (const Body::Piece& piece : target.pieces) {
    Vec3i base = CornerOf(piece.tile);
    base.z = target.bounds.mins.z - 1;
    AppendEveryVoxel(*piece.footprint, base - view.anchor(), build.height,
                     probes);
  }
}

absl::Status ScanOne(const VoxelScene& scene, const Settings& settings,
                     const View& view, Result& result, Budget& budget) {
  const VoxelView voxels = ViewOf(scene, view, settings.origin);
  result = {.origin = voxels.origin.As<float>()};
  if (view.is_self) return absl::OkStatus();

  // Kept by each thread, so that scans allocate nothing.
  thread_local std::vector<Probe> probes;
  ListProbes(voxels, settings.method, probes);
  budget.StartQuery();
  if (!budget.Spend(std::ssize(probes))) return budget.status();
  HULLCAST_RETURN_IF_ERROR(FindClear(voxels, probes, result, budget));
  if (result.visible && settings.exposure) {
    ListProbes(voxels, settings.method, probes);
    HULLCAST_ASSIGN_OR_RETURN(const Tally tally,
                              CastAll(voxels, probes, budget));
    // A probe that aims beside the body, or at feet sunk in the floor, says
    // nothing about cover, so it is in neither count.
    result.exposure =
        static_cast<float>(tally.clear) / (tally.clear + tally.covered);
    // This leaves a shot the most room to stray.
    result.aim = voxels.VoxelOf(MostSurrounded(probes)).As<float>();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status VoxelScene::Cast(const Settings& settings,
                              absl::Span<const View> views,
                              absl::Span<Result> results,
                              Budget& budget) const {
  for (size_t i = 0; i < views.size(); ++i) {
    HULLCAST_RETURN_IF_ERROR(
        ScanOne(*this, settings, views[i], results[i], budget));
  }
  return absl::OkStatus();
}

absl::StatusOr<Explanation> VoxelScene::Explain(const Settings& settings,
                                                const View& view,
                                                Budget& budget) const {
  constexpr int kStepsPerProbe = 2000;
  using Outcome = Explanation::Outcome;
  const VoxelView voxels = ViewOf(*this, view, settings.origin);
  Explanation explanation = {CentreOf(voxels.origin)};
  if (view.is_self) return explanation;
  std::vector<Probe> probes;
  ListProbes(voxels, settings.method, probes);
  for (const Probe probe : probes) {
    if (!budget.Spend(kStepsPerProbe)) return budget.status();
    const Impact impact = WalkLine(voxels, probe);
    explanation.rays.push_back(
        {CentreOf(voxels.VoxelOf(probe)),
         impact.what == BlockerKind::kNone      ? Outcome::kMissed
         : impact.body == voxels.pairing.target ? Outcome::kClear
                                                : Outcome::kBlocked});
  }
  return explanation;
}

}  // namespace hullcast::scan
