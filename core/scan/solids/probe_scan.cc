#include "core/scan/solids/probe_scan.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <limits>

#include "core/base/status.h"
#include "core/scan/probes.h"
#include "core/scan/solids/lines.h"
#include "core/scan/solids/shadow.h"
#include "core/solids/limits.h"
#include "core/trace/sweep.h"

namespace hullcast::scan {
namespace {

// With an odd height, the fixed pattern has slices at both the top and bottom.
constexpr Cylinder kSoldier = {.base = {}, .height = 21, .radius = 3};
// The pattern fills this much of the box each way. The outermost lines then
// neither graze the box nor run along the floor that it stands on.
constexpr float kFill = 63.0F / 64;
// The length, along its longer axis, of the sight that turns the pattern.
constexpr float kSightLength = 1024;

// Lines are traced when this many are waiting.
constexpr size_t kLinesPerTrace = 4 * trace::kPacketSize;

struct BoxProbe {
  // Its place in the soldier's pattern, and on the target.
  Probe place;
  Vec3f point;
  // From the view's origin to where it meets the target's box.
  trace::Arc line;
};

absl::StatusOr<UpAxis> UpForProbes(const Occluders& occluders) {
  return RequireUp(occluders.solids.world().rules(), "a pattern of probes");
}

// Lays the pattern over one view's target.
class Aimer {
 public:
  Aimer(const SolidView& view, UpAxis up)
      : up_(up),
        bounds_(view.target),
        centre_(Centre(bounds_).As<float>()),
        reach_((bounds_.maxs - bounds_.mins) * (kFill / 2)),
        line_(view.ray) {}

  void ListPlaces(Method method, std::vector<Probe>& places) const {
    const Vec3f sight = ToUpright(up_, centre_ - line_.start);
    const float longer = std::max(std::abs(sight.x), std::abs(sight.y));
    const auto scaled = [&](float part) {
      return longer == 0 ? 0 : static_cast<int>(part / longer * kSightLength);
    };
    places.clear();
    AppendPattern(method, kSoldier, {scaled(sight.x), scaled(sight.y), 0},
                  places);
  }

  // Nothing if its line passes the target by.
  std::optional<BoxProbe> ProbeAt(Probe place) const {
    // The cylinder's rim is pushed out to the sides of the box.
    const Vec3f offset = place.offset().As<float>();
    const float rim = std::max({std::abs(offset.x), std::abs(offset.y), 1.0F});
    constexpr float kMiddle = (1 + kSoldier.height) / 2.0F;
    const Vec3f share =
        FromUpright(up_, Vec3f{offset.x / rim, offset.y / rim,
                               (offset.z - kMiddle) / (kMiddle - 1)});
    BoxProbe probe = {place,
                      centre_ + Vec3f{reach_.x * share.x, reach_.y * share.y,
                                      reach_.z * share.z},
                      line_};
    // Halved, the way between any two points is a speed that is in range.
    probe.line.velocity = (probe.point - line_.start) * 0.5F;
    float leaves = solids::kMaxMagnitude;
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
  UpAxis up_;
  Box3f bounds_;
  Vec3f centre_;
  Vec3f reach_;
  trace::Arc line_;
};

// Memory that a thread keeps from one batch to the next.
struct Scratch {
  // A line that has been cast, or is waiting to be.
  struct Cast {
    size_t view;
    Probe place;
    Vec3f point;
  };

  // The views that may have more to find out.
  std::vector<size_t> open;
  std::vector<Probe> places;
  // Each line has the same place in all three.
  std::vector<trace::Arc> lines;
  std::vector<Cast> casts;
  std::vector<Hit> hits;
  Shadow shadow;
};

// Gathers the lines of many scans, since they are traced fastest together.
class Caster {
 public:
  Caster(const Occluders& occluders, UpAxis up, const Settings& settings,
         absl::Span<const SolidView> views, absl::Span<Result> results,
         Scratch& scratch, Budget& budget)
      : occluders_(occluders),
        up_(up),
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
      results_[view] = {.origin = views_[view].eye()};
      if (!views_[view].is_self) Add(view, 1);
      if (!IsDue(view + 1 == views_.size())) continue;
      if (!CastWaiting()) return false;
      for (size_t i = 0; i < scratch_.casts.size(); ++i) {
        if (!Settles(i)) scratch_.open.push_back(scratch_.casts[i].view);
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
    const Aimer aimer(views_[view], up_);
    aimer.ListPlaces(settings_.method, scratch_.places);
    for (const Probe place : scratch_.places) {
      const std::optional<BoxProbe> probe = aimer.ProbeAt(place);
      if (!probe) continue;
      scratch_.lines.push_back(probe->line);
      scratch_.casts.push_back({view, place, probe->point});
      if (--count == 0) return;
    }
  }

  bool CastWaiting() {
    scratch_.hits.resize(scratch_.lines.size());
    return CastLines(occluders_, scratch_.lines, absl::MakeSpan(scratch_.hits),
                     budget_);
  }

  // Records a view's first line, and says whether that is all there is to know.
  bool Settles(size_t line) {
    const Scratch::Cast& cast = scratch_.casts[line];
    const Hit& hit = scratch_.hits[line];
    Result& result = results_[cast.view];
    if (hit.is_clear()) {
      result = {.visible = true, .aim = cast.point, .origin = result.origin};
      return !settings_.exposure;
    }
    result.blocker = BlockerOf(occluders_, hit);
    if (hit.holds_eye) return true;
    const Frame frame(views_[cast.view]);
    return scratch_.shadow.CastBy(occluders_, frame, hit) &&
           scratch_.shadow.Covers(frame);
  }

  void JudgeAll() {
    const absl::Span<const Scratch::Cast> casts = scratch_.casts;
    for (size_t first = 0, end = 0; first < casts.size(); first = end) {
      while (end < casts.size() && casts[end].view == casts[first].view) ++end;
      Judge(casts.subspan(first, end - first), &scratch_.hits[first],
            results_[casts[first].view]);
    }
  }

  // Takes all the lines of one view.
  void Judge(absl::Span<const Scratch::Cast> casts, const Hit* hits,
             Result& result) {
    std::vector<Probe>& clear = scratch_.places;
    clear.clear();
    for (const Scratch::Cast& cast : casts) {
      if (!hits++->is_clear()) continue;
      if (clear.empty()) {
        result = {.visible = true, .aim = cast.point, .origin = result.origin};
      }
      clear.push_back(cast.place);
    }
    if (clear.empty() || !settings_.exposure) return;
    result.exposure =
        static_cast<float>(clear.size()) / static_cast<float>(casts.size());
    const Vec3i best = MostSurrounded(clear).offset();
    for (const Scratch::Cast& cast : casts) {
      if (cast.place.offset() == best) result.aim = cast.point;
    }
  }

  const Occluders& occluders_;
  const UpAxis up_;
  const Settings& settings_;
  const absl::Span<const SolidView> views_;
  const absl::Span<Result> results_;
  Scratch& scratch_;
  Budget& budget_;
};

}  // namespace

absl::Status ScanProbes(const Occluders& occluders, const Settings& settings,
                        absl::Span<const SolidView> views,
                        absl::Span<Result> results, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const UpAxis up, UpForProbes(occluders));
  thread_local Scratch scratch;
  Caster caster(occluders, up, settings, views, results, scratch, budget);
  return caster.Run() ? absl::OkStatus() : budget.status();
}

absl::StatusOr<Explanation> ExplainProbes(const Occluders& occluders,
                                          Method method, const SolidView& view,
                                          Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const UpAxis up, UpForProbes(occluders));
  Explanation explanation = {view.eye()};
  if (view.is_self) return explanation;
  const Aimer aimer(view, up);
  std::vector<Probe> places;
  aimer.ListPlaces(method, places);
  for (const Probe place : places) {
    const std::optional<BoxProbe> probe = aimer.ProbeAt(place);
    if (!probe) continue;
    Hit hit;
    if (!CastLines(occluders, {probe->line}, {&hit, 1}, budget)) {
      return budget.status();
    }
    explanation.rays.push_back(
        {probe->point, hit.is_clear() ? Explanation::Outcome::kClear
                                      : Explanation::Outcome::kBlocked});
  }
  return explanation;
}

}  // namespace hullcast::scan
