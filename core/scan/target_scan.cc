#include "core/scan/target_scan.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>

#include "core/base/status.h"
#include "core/scan/beam.h"
#include "core/scan/exposure.h"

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

// Walks the probes in order until one is clear, and uses them up. What stops
// one line nearly always stops many of the rest, and those are dropped a vector
// at a time without being walked.
absl::Status FindClear(const View& view, std::vector<Probe>& probes,
                       ScanResult& result, Budget& budget) {
  const Vec3i sight = view.anchor() - view.origin;
  const int tiles_crossed =
      (std::abs(sight.x) + std::abs(sight.y) + std::abs(sight.z)) / kTileWidth;
  const int walk_steps = kStepsPerWalk + kStepsPerTile * tiles_crossed;
  const auto found = [&](Probe probe) {
    result.visible = true;
    result.aim = view.anchor() + probe.offset();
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
    if (result.blocker.what == Struck::kNothing) result.blocker = impact;
    if (impact.what == Struck::kTerrain || impact.what == Struck::kUnit) {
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

absl::Status UnknownUnit(const char* field, uint32_t id) {
  return Invalid(field, " is ", id, ", and no unit has that id");
}

}  // namespace

View ViewOf(const Scene& scene, const Pairing& pairing, Origin origin) {
  const Unit& observer = pairing.observer->unit;
  return {&scene, pairing,
          origin == Origin::kEye
              ? EyeOf(scene, observer)
              : WeaponOf(scene, observer, pairing.target->unit.tile)};
}

void ListProbes(const View& view, Method method, std::vector<Probe>& probes) {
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

absl::StatusOr<ScanResult> TargetScan(const View& view,
                                      const Settings& settings,
                                      Budget& budget) {
  ScanResult result{.origin = view.origin};
  if (view.pairing.IsSelf()) return result;

  // Kept by each thread, so that scans allocate nothing.
  thread_local std::vector<Probe> probes;
  ListProbes(view, settings.method, probes);
  budget.StartQuery();
  if (!budget.Spend(std::ssize(probes))) return budget.status();
  HULLCAST_RETURN_IF_ERROR(FindClear(view, probes, result, budget));
  if (result.visible && settings.exposure) {
    ListProbes(view, settings.method, probes);
    HULLCAST_ASSIGN_OR_RETURN(const Exposure exposure,
                              MeasureExposure(view, probes, budget));
    result.exposure = exposure.share;
    result.aim = view.anchor() + exposure.best_aim.offset();
  }
  return result;
}

absl::StatusOr<ScanResult> TargetScan(const Scene& scene, const Scan& scan,
                                      const Settings& settings,
                                      Budget& budget) {
  Pairing pairing;
  if (scan.observer) {
    pairing.observer = scene.Find(*scan.observer);
    if (pairing.observer == nullptr) {
      return UnknownUnit("observer", *scan.observer);
    }
  } else if (!scan.from) {
    return Invalid("observer is missing, and so is a point to look from");
  }
  pairing.target = scene.Find(scan.target);
  if (pairing.target == nullptr) return UnknownUnit("target", scan.target);
  if (!scan.from) {
    return TargetScan(ViewOf(scene, pairing, settings.origin), settings,
                      budget);
  }
  if (!scene.grid().ContainsVoxel(*scan.from)) {
    return Invalid("look_from ", Describe(*scan.from),
                   " is outside the map, whose size in voxels is ",
                   Describe(CornerOf(scene.grid().size)));
  }
  return TargetScan(View{&scene, pairing, *scan.from}, settings, budget);
}

}  // namespace hullcast::scan
