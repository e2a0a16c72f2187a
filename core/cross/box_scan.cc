#include "core/cross/box_scan.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <limits>

#include "core/base/status.h"
#include "core/scan/exposure.h"
#include "core/trace/limits.h"

namespace hullcast::cross {
namespace {

// With an odd height, the fixed pattern has slices at both the top and bottom.
constexpr scan::Cylinder kSoldier = {.base = {}, .height = 21, .radius = 3};
// The pattern fills this much of the box each way. The outermost lines then
// neither graze the box nor run along the floor that it stands on.
constexpr float kFill = 63.0F / 64;
// The length, along its longer axis, of the sight that turns the pattern.
constexpr float kSightLength = 1024;

// Lines are traced when this many are waiting.
constexpr size_t kLinesPerTrace = 4 * trace::kMaxFlights;
constexpr int64_t kStepsPerScan = 200;

// The obstacle that `unit` is, or takes the place of.
trace::OptionalId BodyOf(const BoxUnit* unit) {
  if (unit == nullptr) return trace::kNoObstacle;
  if (!unit->ghost) return unit->id;
  return unit->stands_for ? trace::OptionalId{*unit->stands_for}
                          : trace::kNoObstacle;
}

bool LooksAtItself(const BoxView& view) {
  return view.observer != nullptr &&
         (view.observer == view.target ||
          view.observer->stands_for == view.target->id);
}

// Lays the pattern over one view's target.
class Aimer {
 public:
  explicit Aimer(const BoxView& view)
      : bounds_(view.target->bounds()),
        centre_(Centre(bounds_).As<float>()),
        reach_((bounds_.maxs - bounds_.mins) * (kFill / 2)),
        line_{.start = view.origin,
              .ignore_id = BodyOf(view.observer),
              .also_ignore_id = BodyOf(view.target)} {}

  void ListPlaces(scan::Method method, std::vector<scan::Probe>& places) const {
    const Vec3f sight = centre_ - line_.start;
    const float longer = std::max(std::abs(sight.x), std::abs(sight.y));
    const auto scaled = [&](float part) {
      return longer == 0 ? 0 : static_cast<int>(part / longer * kSightLength);
    };
    places.clear();
    AppendPattern(method, kSoldier, {scaled(sight.x), scaled(sight.y), 0},
                  places);
  }

  // Nothing if its line passes the target by.
  std::optional<BoxProbe> ProbeAt(scan::Probe place) const {
    // The cylinder's rim is pushed out to the sides of the box.
    const Vec3f offset = place.offset().As<float>();
    const float rim = std::max({std::abs(offset.x), std::abs(offset.y), 1.0F});
    constexpr float kMiddle = (1 + kSoldier.height) / 2.0F;
    BoxProbe probe = {
        place,
        centre_ + Vec3f{reach_.x * (offset.x / rim),
                        reach_.y * (offset.y / rim),
                        reach_.z * ((offset.z - kMiddle) / (kMiddle - 1))},
        line_};
    // Halved, the way between any two points is a speed that is in range.
    probe.line.velocity = (probe.point - line_.start) * 0.5F;
    float leaves = trace::kMaxMagnitude;
    for (int axis = 0; axis < 3; ++axis) {
      const float to_min = bounds_.mins[axis] - line_.start[axis];
      const float to_max = bounds_.maxs[axis] - line_.start[axis];
      const float speed = probe.line.velocity[axis];
      if (speed == 0) {
        if (to_min > 0 || to_max < 0) return std::nullopt;
        continue;
      }
      const auto [first, last] = std::minmax({to_min / speed, to_max / speed});
      probe.line.duration = std::max(probe.line.duration, first);
      leaves = std::min(leaves, last);
    }
    if (probe.line.duration > leaves) return std::nullopt;
    return probe;
  }

 private:
  Box3f bounds_;
  Vec3f centre_;
  Vec3f reach_;
  trace::Arc line_;
};

// Memory that a thread keeps from one batch to the next.
struct Scratch {
  std::vector<scan::Probe> places;
  // The lines that are waiting, and for each its probe and its view.
  std::vector<trace::Arc> lines;
  struct Owner {
    size_t view;
    scan::Probe place;
    Vec3f point;
  };
  std::vector<Owner> owners;
  std::vector<trace::Result> traced;
};

// Gathers the lines of many scans, since they are traced fastest together.
class Caster {
 public:
  Caster(const BoxScene& scene, const BoxScanSettings& settings,
         absl::Span<const BoxView> views, absl::Span<BoxScanResult> results,
         Scratch& scratch, Budget& budget)
      : scene_(scene),
        settings_(settings),
        views_(views),
        results_(results),
        scratch_(scratch),
        budget_(budget) {}

  // Casts the probes from number `first` up to `end`, for the views whose
  // targets have not yet been seen.
  absl::Status Cast(size_t first, size_t end) {
    scratch_.lines.clear();
    scratch_.owners.clear();
    for (size_t i = 0; i < views_.size(); ++i) {
      if (results_[i].visible || LooksAtItself(views_[i])) continue;
      const Aimer aimer(views_[i]);
      aimer.ListPlaces(settings_.method, scratch_.places);
      for (size_t k = first; k < std::min(end, scratch_.places.size()); ++k) {
        if (const auto probe = aimer.ProbeAt(scratch_.places[k])) {
          scratch_.lines.push_back(probe->line);
          scratch_.owners.push_back({i, probe->place, probe->point});
        }
      }
      if (scratch_.lines.size() >= kLinesPerTrace) {
        HULLCAST_RETURN_IF_ERROR(TraceWaiting());
      }
    }
    return TraceWaiting();
  }

 private:
  absl::Status TraceWaiting() {
    const size_t count = scratch_.lines.size();
    budget_.StartQuery();
    if (!budget_.Spend(kStepsPerScan)) return budget_.status();
    scratch_.traced.resize(std::max(count, scratch_.traced.size()));
    HULLCAST_RETURN_IF_ERROR(Trace(scene_.lines(), scratch_.lines,
                                   {scratch_.traced.data(), count}, budget_));
    for (size_t first = 0, end = 0; first < count; first = end) {
      const size_t view = scratch_.owners[first].view;
      while (end < count && scratch_.owners[end].view == view) ++end;
      Judge(first, end, results_[view]);
    }
    scratch_.lines.clear();
    scratch_.owners.clear();
    return absl::OkStatus();
  }

  // Takes the traced lines of one view.
  void Judge(size_t first, size_t end, BoxScanResult& result) {
    std::vector<scan::Probe>& clear = scratch_.places;
    clear.clear();
    for (size_t i = first; i < end; ++i) {
      if (scratch_.traced[i].outcome != trace::Outcome::kClear) continue;
      if (clear.empty()) {
        result = {.visible = true, .aim = scratch_.owners[i].point};
      }
      clear.push_back(scratch_.owners[i].place);
    }
    if (!result.visible) {
      if (result.blocker.kind == trace::SolidKind::kNone) {
        result.blocker = scratch_.traced[first].solid;
      }
    } else if (settings_.exposure) {
      result.exposure =
          static_cast<float>(clear.size()) / static_cast<float>(end - first);
      const Vec3i best = scan::MostSurrounded(clear).offset();
      for (size_t i = first; i < end; ++i) {
        const Scratch::Owner& owner = scratch_.owners[i];
        if (owner.place.offset() == best) result.aim = owner.point;
      }
    }
  }

  const BoxScene& scene_;
  const BoxScanSettings& settings_;
  const absl::Span<const BoxView> views_;
  const absl::Span<BoxScanResult> results_;
  Scratch& scratch_;
  Budget& budget_;
};

}  // namespace

absl::StatusOr<BoxView> ViewOf(const BoxScene& scene,
                               std::optional<uint32_t> observer,
                               uint32_t target, std::optional<Vec3f> from) {
  BoxView view;
  if (observer) {
    HULLCAST_ASSIGN_OR_RETURN(view.observer, scene.Find(*observer, "observer"));
    view.origin = view.observer->EyePoint();
  } else if (!from) {
    return Invalid("observer is missing, and so is a point to look from");
  }
  HULLCAST_ASSIGN_OR_RETURN(view.target, scene.Find(target, "target"));
  if (from) {
    HULLCAST_RETURN_IF_ERROR(trace::CheckVector(*from, "look_from"));
    view.origin = *from;
  }
  return view;
}

absl::Status Scan(const BoxScene& scene, const BoxScanSettings& settings,
                  absl::Span<const BoxView> views,
                  absl::Span<BoxScanResult> results, Budget& budget) {
  thread_local Scratch scratch;
  constexpr size_t kAll = std::numeric_limits<size_t>::max();
  std::ranges::fill(results, BoxScanResult{});
  Caster caster(scene, settings, views, results, scratch, budget);
  if (settings.exposure) return caster.Cast(0, kAll);
  // Most targets that show at all show their middle.
  HULLCAST_RETURN_IF_ERROR(caster.Cast(0, 1));
  return caster.Cast(1, kAll);
}

void ListProbes(const BoxView& view, scan::Method method,
                std::vector<BoxProbe>& probes) {
  probes.clear();
  if (LooksAtItself(view)) return;
  const Aimer aimer(view);
  std::vector<scan::Probe> places;
  aimer.ListPlaces(method, places);
  for (const scan::Probe place : places) {
    if (const auto probe = aimer.ProbeAt(place)) probes.push_back(*probe);
  }
}

}  // namespace hullcast::cross
