#include "core/cross/box_scan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <limits>

#include "core/base/status.h"
#include "core/scan/exposure.h"
#include "core/trace/limits.h"
#include "core/trace/sweep.h"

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
constexpr int64_t kStepsPerLine = 20;

// Relative to the coordinates. A box grown by this holds the end of each line
// to it, however that was rounded to floats.
constexpr double kShadowMargin = 0x1p-18;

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

// Whether every line from the view's origin to its target enters `solid` by the
// plane `face`. The shadow of a face is convex, so the box's corners decide.
bool IsInShadow(const BoxView& view, const trace::SolidSet& set, uint32_t solid,
                uint32_t face) {
  const auto gap = [](const trace::Plane& plane, Vec3d point) {
    return Dot(plane.normal.As<double>(), point) - plane.distance;
  };
  const Box3f box = view.target->bounds();
  const double margin =
      kShadowMargin * std::max(MaxNorm(box), MaxNorm(view.origin));
  const Vec3d origin = view.origin.As<double>();
  const trace::Plane front = set.plane(solid, face);
  const double before = gap(front, origin);
  std::array<Vec3d, 8> crossings;
  for (size_t i = 0; i < crossings.size(); ++i) {
    Vec3d corner;
    for (int axis = 0; axis < 3; ++axis) {
      corner[axis] = (i >> axis & 1) != 0 ? box.maxs[axis] + margin
                                          : box.mins[axis] - margin;
    }
    const double after = gap(front, corner);
    if (before <= 0 || after >= 0) return false;
    crossings[i] = origin + (corner - origin) * (before / (before - after));
  }
  for (uint32_t i = 0; i < set.solids()[solid].plane_count; ++i) {
    const trace::Plane side = set.plane(solid, i);
    const auto is_out = [&](Vec3d point) { return gap(side, point) > 0; };
    if (i != face && std::ranges::any_of(crossings, is_out)) return false;
  }
  return true;
}

// Memory that a thread keeps from one batch to the next.
struct Scratch {
  // A line that has been cast, or is waiting to be.
  struct Cast {
    size_t view;
    scan::Probe place;
    Vec3f point;
    // By the scene's numbers: what it touches first, if anything, and where.
    uint32_t solid = trace::kNoSolid;
    uint32_t plane = 0;
    bool starts_solid = false;
  };

  // The views that may have more to find out.
  std::vector<size_t> open;
  std::vector<scan::Probe> places;
  // Each has its place in both.
  std::vector<trace::Arc> lines;
  std::vector<Cast> casts;
};

// Gathers the lines of many scans, since they are traced fastest together.
class Caster {
 public:
  Caster(const BoxScene& scene, const BoxScanSettings& settings,
         absl::Span<const BoxView> views, absl::Span<BoxScanResult> results,
         Scratch& scratch, Budget& budget)
      : scene_(scene.lines()),
        settings_(settings),
        views_(views),
        results_(results),
        scratch_(scratch),
        budget_(budget) {}

  // False if the budget stopped it.
  bool Run() {
    scratch_.open.clear();
    Forget();
    // Most scans need one line: it is clear, or what stops it hides all the
    // rest.
    for (size_t view = 0; view < views_.size(); ++view) {
      results_[view] = {};
      if (!LooksAtItself(views_[view])) Add(view, 1);
      if (!IsDue(view + 1 == views_.size())) continue;
      if (!CastWaiting()) return false;
      for (const Scratch::Cast& cast : scratch_.casts) {
        if (!Settles(cast)) scratch_.open.push_back(cast.view);
      }
      Forget();
    }
    for (const size_t view : scratch_.open) {
      Add(view, std::numeric_limits<size_t>::max());
      if (!IsDue(view == scratch_.open.back())) continue;
      if (!CastWaiting()) return false;
      JudgeAll();
      Forget();
    }
    return true;
  }

 private:
  bool IsDue(bool is_last) const {
    return is_last || scratch_.lines.size() >= kLinesPerTrace;
  }

  void Forget() {
    scratch_.lines.clear();
    scratch_.casts.clear();
  }

  // Readies the first `count` of a view's probes.
  void Add(size_t view, size_t count) {
    const Aimer aimer(views_[view]);
    aimer.ListPlaces(settings_.method, scratch_.places);
    for (const scan::Probe place : scratch_.places) {
      const std::optional<BoxProbe> probe = aimer.ProbeAt(place);
      if (!probe) continue;
      scratch_.lines.push_back(probe->line);
      scratch_.casts.push_back({view, place, probe->point});
      if (--count == 0) return;
    }
  }

  // Uses the kernel under Trace(), which alone says which plane was struck.
  bool CastWaiting() {
    const absl::Span<const trace::Arc> lines = scratch_.lines;
    trace::Flights flights;
    for (size_t first = 0; first < lines.size(); first += trace::kMaxFlights) {
      budget_.StartQuery();
      Launch(scene_.mover(), lines.subspan(first, trace::kMaxFlights), flights);
      if (!budget_.Spend(kStepsPerLine * std::ssize(flights.arcs)) ||
          !Sweep(scene_.mover(), scene_.fixed(), flights, budget_) ||
          !Sweep(scene_.mover(), scene_.added(), flights, budget_)) {
        return false;
      }
      for (size_t i = 0; i < flights.size(); ++i) {
        Scratch::Cast& cast = scratch_.casts[first + i];
        cast.solid = flights.FirstTouch(i).solid;
        cast.starts_solid = flights.starts_in[i] != trace::kNoSolid;
        if (flights.struck[i] != trace::kNoSolid) cast.plane = flights.plane[i];
      }
    }
    return true;
  }

  // Records a view's first line, and says whether that is all there is to know.
  bool Settles(const Scratch::Cast& cast) {
    BoxScanResult& result = results_[cast.view];
    if (cast.solid == trace::kNoSolid) {
      result = {.visible = true, .aim = cast.point};
      return !settings_.exposure;
    }
    const auto [set, index] = scene_.Locate(cast.solid);
    result.blocker = set.label(index);
    return cast.starts_solid ||
           IsInShadow(views_[cast.view], set, index, cast.plane);
  }

  void JudgeAll() {
    const absl::Span<const Scratch::Cast> casts = scratch_.casts;
    for (size_t first = 0, end = 0; first < casts.size(); first = end) {
      while (end < casts.size() && casts[end].view == casts[first].view) ++end;
      Judge(casts.subspan(first, end - first), results_[casts[first].view]);
    }
  }

  // Takes all the lines of one view.
  void Judge(absl::Span<const Scratch::Cast> casts, BoxScanResult& result) {
    std::vector<scan::Probe>& clear = scratch_.places;
    clear.clear();
    for (const Scratch::Cast& cast : casts) {
      if (cast.solid != trace::kNoSolid) continue;
      if (clear.empty()) result = {.visible = true, .aim = cast.point};
      clear.push_back(cast.place);
    }
    if (clear.empty() || !settings_.exposure) return;
    result.exposure =
        static_cast<float>(clear.size()) / static_cast<float>(casts.size());
    const Vec3i best = scan::MostSurrounded(clear).offset();
    for (const Scratch::Cast& cast : casts) {
      if (cast.place.offset() == best) result.aim = cast.point;
    }
  }

  const trace::Scene& scene_;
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
  Caster caster(scene, settings, views, results, scratch, budget);
  return caster.Run() ? absl::OkStatus() : budget.status();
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
