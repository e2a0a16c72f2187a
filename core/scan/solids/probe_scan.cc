// SolidScene::Cast() and Explain(): lays a pattern of probes over each target,
// and traces their rays in packets.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <limits>

#include "core/base/status.h"
#include "core/scan/probes.h"
#include "core/scan/solids/scene.h"
#include "core/scan/voxels/exposure.h"
#include "core/solids/limits.h"
#include "core/trace/sweep.h"
#include "core/trace/trace.h"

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
constexpr int64_t kStepsPerLine = 20;

// Relative to the coordinates. A box grown by this holds the end of each line
// to it, however that was rounded to floats.
constexpr double kShadowMargin = 0x1p-18;

struct BoxProbe {
  // Its place in the soldier's pattern, and on the target.
  Probe place;
  Vec3f point;
  // From the view's origin to where it meets the target's box.
  trace::Arc line;
};

Blocker BlockerOf(const solids::Label& label) {
  if (label.kind == solids::SolidKind::kObstacle) {
    return {.kind = BlockerKind::kUnit, .unit = label.id};
  }
  return {.kind = BlockerKind::kSolid, .solid = label};
}

absl::StatusOr<UpAxis> UpForProbes(const SolidScene& scene) {
  return RequireUp(scene.rays().world().rules(), "a pattern of probes");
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

// Whether every line from the view's origin to its target enters `solid` by the
// plane `face`. The shadow of a face is convex, so the box's corners decide.
bool IsInShadow(const SolidView& view, const solids::SolidSet& set,
                uint32_t solid, uint32_t face) {
  const auto gap = [](const solids::Plane& plane, Vec3d point) {
    return Dot(plane.normal.As<double>(), point) - plane.distance;
  };
  const Box3f box = view.target;
  const double margin =
      kShadowMargin * std::max(MaxNorm(box), MaxNorm(view.ray.start));
  const Vec3d origin = view.ray.start.As<double>();
  const solids::Plane front = set.plane(solid, face);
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
    const solids::Plane side = set.plane(solid, i);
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
    Probe place;
    Vec3f point;
    // By the scene's numbers: what it touches first, if anything, and where.
    uint32_t solid = solids::kNoSolid;
    uint32_t plane = 0;
    bool starts_solid = false;
  };

  // The views that may have more to find out.
  std::vector<size_t> open;
  std::vector<Probe> places;
  // Each has its place in both.
  std::vector<trace::Arc> lines;
  std::vector<Cast> casts;
};

// Gathers the lines of many scans, since they are traced fastest together.
class Caster {
 public:
  Caster(const SolidScene& scene, UpAxis up, const Settings& settings,
         absl::Span<const View> views, absl::Span<Result> results,
         Scratch& scratch, Budget& budget)
      : scene_(scene),
        up_(up),
        rays_(scene.rays()),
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
      const SolidView geometry = scene_.ViewOf(views_[view]);
      results_[view] = {.origin = geometry.ray.start};
      if (!views_[view].is_self) Add(view, geometry, 1);
      if (!IsDue(view + 1 == views_.size())) continue;
      if (!CastWaiting()) return false;
      for (const Scratch::Cast& cast : scratch_.casts) {
        if (!Settles(cast)) scratch_.open.push_back(cast.view);
      }
      Forget();
    }
    for (const size_t view : scratch_.open) {
      Add(view, scene_.ViewOf(views_[view]),
          std::numeric_limits<size_t>::max());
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
  void Add(size_t view, const SolidView& geometry, size_t count) {
    const Aimer aimer(geometry, up_);
    aimer.ListPlaces(settings_.method, scratch_.places);
    for (const Probe place : scratch_.places) {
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
    trace::ArcPacket packet;
    for (size_t first = 0; first < lines.size(); first += trace::kPacketSize) {
      budget_.StartQuery();
      InitPacket(rays_.mover(), lines.subspan(first, trace::kPacketSize),
                 packet);
      if (!budget_.Spend(kStepsPerLine * std::ssize(packet.arcs)) ||
          !Sweep(rays_.mover(), rays_.fixed(), packet, budget_) ||
          !Sweep(rays_.mover(), rays_.added(), packet, budget_)) {
        return false;
      }
      for (size_t i = 0; i < packet.size(); ++i) {
        Scratch::Cast& cast = scratch_.casts[first + i];
        cast.solid = packet.FirstTouch(i).solid;
        cast.starts_solid = packet.starts_in[i] != solids::kNoSolid;
        if (packet.struck[i] != solids::kNoSolid) cast.plane = packet.plane[i];
      }
    }
    return true;
  }

  // Records a view's first line, and says whether that is all there is to know.
  bool Settles(const Scratch::Cast& cast) {
    Result& result = results_[cast.view];
    if (cast.solid == solids::kNoSolid) {
      result = {.visible = true, .aim = cast.point, .origin = result.origin};
      return !settings_.exposure;
    }
    const auto [set, index] = rays_.Locate(cast.solid);
    result.blocker = BlockerOf(set.label(index));
    return cast.starts_solid ||
           IsInShadow(scene_.ViewOf(views_[cast.view]), set, index, cast.plane);
  }

  void JudgeAll() {
    const absl::Span<const Scratch::Cast> casts = scratch_.casts;
    for (size_t first = 0, end = 0; first < casts.size(); first = end) {
      while (end < casts.size() && casts[end].view == casts[first].view) ++end;
      Judge(casts.subspan(first, end - first), results_[casts[first].view]);
    }
  }

  // Takes all the lines of one view.
  void Judge(absl::Span<const Scratch::Cast> casts, Result& result) {
    std::vector<Probe>& clear = scratch_.places;
    clear.clear();
    for (const Scratch::Cast& cast : casts) {
      if (cast.solid != solids::kNoSolid) continue;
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

  const SolidScene& scene_;
  const UpAxis up_;
  const trace::Scene& rays_;
  const Settings& settings_;
  const absl::Span<const View> views_;
  const absl::Span<Result> results_;
  Scratch& scratch_;
  Budget& budget_;
};

}  // namespace

absl::Status SolidScene::Cast(const Settings& settings,
                              absl::Span<const View> views,
                              absl::Span<Result> results,
                              Budget& budget) const {
  HULLCAST_ASSIGN_OR_RETURN(const UpAxis up, UpForProbes(*this));
  thread_local Scratch scratch;
  Caster caster(*this, up, settings, views, results, scratch, budget);
  return caster.Run() ? absl::OkStatus() : budget.status();
}

absl::StatusOr<Explanation> SolidScene::Explain(const Settings& settings,
                                                const View& view,
                                                Budget& budget) const {
  HULLCAST_ASSIGN_OR_RETURN(const UpAxis up, UpForProbes(*this));
  const SolidView geometry = ViewOf(view);
  Explanation explanation = {geometry.ray.start};
  if (view.is_self) return explanation;
  const Aimer aimer(geometry, up);
  std::vector<Probe> places;
  aimer.ListPlaces(settings.method, places);
  for (const Probe place : places) {
    const std::optional<BoxProbe> probe = aimer.ProbeAt(place);
    if (!probe) continue;
    trace::Result result;
    HULLCAST_RETURN_IF_ERROR(
        trace::Trace(rays_, {probe->line}, {&result, 1}, budget));
    explanation.rays.push_back(
        {probe->point, result.outcome == trace::Outcome::kClear
                           ? Explanation::Outcome::kClear
                           : Explanation::Outcome::kBlocked});
  }
  return explanation;
}

}  // namespace hullcast::scan
