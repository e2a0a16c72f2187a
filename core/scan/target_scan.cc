#include "core/scan/target_scan.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>

#include "absl/types/span.h"
#include "core/base/status.h"

namespace hullcast::scan {
namespace {

// The game scans each tile of a big unit as if a soldier stood there.
constexpr int kBigUnitRadius = 3;

// Budget steps. Dropping a probe costs about one.
constexpr int kStepsPerWalk = 100;
constexpr int kStepsPerTile = 20;

// Kept by each thread, so that scans allocate nothing.
struct Scratch {
  std::vector<Probe> probes;
  std::vector<Probe> clear;
};

// The clear probe that leaves a shot the most room to stray: the one with the
// most clear neighbours, near ones counting for more.
Probe BestAim(absl::Span<const Probe> clear) {
  constexpr int kReach = 5;
  // Trying an even sample keeps the work in proportion to the probes.
  constexpr size_t kMostTried = 48;
  const size_t stride = (clear.size() + kMostTried - 1) / kMostTried;
  Probe best = clear.front();
  int best_room = 0;
  for (size_t i = 0; i < clear.size(); i += stride) {
    const Vec3i aim = clear[i].offset();
    int room = 0;
    for (const Probe other : clear) {
      const Vec3i d = other.offset() - aim;
      room += std::max(0, kReach * kReach - d.x * d.x - d.y * d.y - d.z * d.z);
    }
    if (room > best_room) {
      best = clear[i];
      best_room = room;
    }
  }
  return best;
}

// A probe that aims beside the body, or at feet sunk in the floor, says nothing
// about cover unless it is clear.
float Exposure(const View& view, absl::Span<const Probe> all,
               absl::Span<const Probe> clear) {
  const auto count_on_body = [&](absl::Span<const Probe> probes) {
    return std::ranges::count_if(probes, [&](Probe probe) {
      return view.scene->IsTarget(view.anchor() + probe.offset(), view.pairing);
    });
  };
  const auto covered = count_on_body(all) - count_on_body(clear);
  return static_cast<float>(clear.size()) / (std::ssize(clear) + covered);
}

// Walks the probes in order, and collects the clear ones: all, or the first.
// What stops one line nearly always stops many of the rest, and those are
// dropped a vector at a time without being walked.
[[nodiscard]] bool CastProbes(const View& view, bool find_all, Scratch& scratch,
                              Impact& blocker, Budget& budget) {
  const Vec3i sight = view.anchor() - view.origin;
  const int tiles_crossed =
      (std::abs(sight.x) + std::abs(sight.y) + std::abs(sight.z)) / kTileWidth;
  const int walk_steps = kStepsPerWalk + kStepsPerTile * tiles_crossed;

  size_t left = scratch.probes.size();
  scratch.probes.resize(left + kProbePadding);
  Probe* next = scratch.probes.data();
  while (left > 0) {
    if (!budget.Spend(walk_steps)) return false;
    const Probe probe = *next++;
    --left;
    const Impact impact = WalkLine(view, probe);
    if (impact.body == view.pairing.target) {
      scratch.clear.push_back(probe);
      if (find_all) continue;
      break;
    }
    if (blocker.what == Struck::kNothing) blocker = impact;
    if (impact.what == Struck::kTerrain || impact.what == Struck::kUnit) {
      if (!budget.Spend(left)) return false;
      left = DropBlocked(view, impact.solid, next, left);
    }
  }
  return true;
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
  const auto [observer, target] = view.pairing;
  if (observer != nullptr &&
      (observer == target || observer->stands_for == target)) {
    return result;
  }

  thread_local Scratch scratch;
  scratch.clear.clear();
  ListProbes(view, settings.method, scratch.probes);
  budget.StartQuery();
  if (!CastProbes(view, settings.exposure, scratch, result.blocker, budget)) {
    return budget.status();
  }
  if (scratch.clear.empty()) return result;

  result.visible = true;
  result.blocker = {};
  Probe aim = scratch.clear.front();
  if (settings.exposure) {
    aim = BestAim(scratch.clear);
    ListProbes(view, settings.method, scratch.probes);
    result.exposure = Exposure(view, scratch.probes, scratch.clear);
  }
  result.aim = view.anchor() + aim.offset();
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
