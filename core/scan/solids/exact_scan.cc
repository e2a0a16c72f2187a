#include "core/scan/solids/exact_scan.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "core/base/batch.h"
#include "core/base/status.h"
#include "core/scan/solids/lines.h"
#include "core/scan/solids/region.h"
#include "core/scan/solids/shadow.h"
#include "core/scan/solids/visible_part.h"
#include "core/trace/sweep.h"

namespace hullcast::scan {
namespace {

// What a line and its shadow cost when few others share its packet.
constexpr int64_t kStepsPerLine = 1000;
constexpr int64_t kStepsPerSphere = 5;
// A search is first held to the limit per query after this many steps.
constexpr int64_t kStepsBeforeAudit = 50'000;

// The exposure of a visible target whose visible part is too thin to measure.
constexpr float kLeastExposure = 0x1p-24F;

// A picture has no use for more lines or pieces than this.
constexpr size_t kMaxExplained = 20'000;

// The point of the target's box at `offset` from the eye, in spite of rounding.
Vec3f PointOnTarget(const SolidView& view, Vec3d offset) {
  const Vec3f point = (view.eye().As<double>() + offset).As<float>();
  return Min(Max(point, view.target.mins), view.target.maxs);
}

absl::Status NamingView(const absl::Status& status, const SolidView& view) {
  const Vec3f eye = view.eye();
  const Vec3d centre = Centre(view.target);
  return Prefixed(status, "the view from (", eye.x, ", ", eye.y, ", ", eye.z,
                  ") to (", centre.x, ", ", centre.y, ", ", centre.z, "): ");
}

// One view, while it is undecided.
struct Search {
  size_t view = 0;
  Frame frame;
  // Where its latest line ends, relative to the eye and then in the world.
  Vec3d offset;
  Vec3f aim;
  // What `region` began as. The silhouette is one piece where the faces are up
  // to three, but it cannot show what a solid beside the box hides.
  enum class Start : uint8_t { kNotYet, kSilhouette, kFaces } start{};
  // The point of `region` that the line passes through.
  Vec3d picked;
  Region region;
  int64_t steps = 0;
  int64_t next_audit = 0;
};

// Memory that a thread keeps from one batch to the next.
struct Scratch {
  std::array<Search, trace::kPacketSize> searches;
  std::array<trace::Arc, trace::kPacketSize> lines;
  std::array<Hit, trace::kPacketSize> hits;
  Shadow shadow;
};

Scratch& ThreadScratch() {
  // On the heap: static thread-local data is taken from every thread's stack.
  thread_local const auto scratch = std::make_unique<Scratch>();
  return *scratch;
}

// Runs a packet of searches side by side, a line each per round. A search that
// ends gives its place to the next view.
class Scanner {
 public:
  // Lines are added to `log`, if there is one.
  Scanner(const Occluders& occluders, absl::Span<const SolidView> views,
          absl::Span<Result> results, Budget& budget,
          std::vector<Explanation::Ray>* log = nullptr)
      : occluders_(occluders),
        views_(views),
        results_(results),
        budget_(budget),
        log_(log),
        scratch_(ThreadScratch()) {}

  absl::Status Run() {
    // The first `count` are under way.
    std::array<Search*, trace::kPacketSize> searches{};
    for (size_t i = 0; i < searches.size(); ++i) {
      searches[i] = &scratch_.searches[i];
    }
    size_t count = 0;
    for (size_t next = 0; next < views_.size() || count > 0;) {
      for (; next < views_.size() && count < searches.size(); ++next) {
        results_[next] = {.origin = views_[next].eye()};
        if (!views_[next].is_self) Begin(next, *searches[count++]);
      }
      for (size_t i = 0; i < count; ++i) {
        Search& search = *searches[i];
        search.aim = PointOnTarget(views_[search.view], search.offset);
        scratch_.lines[i] = LineTo(views_[search.view], search.aim);
      }
      if (!CastLines(occluders_, {scratch_.lines.data(), count},
                     absl::MakeSpan(scratch_.hits), budget_)) {
        return budget_.status();
      }
      for (size_t i = 0; i < count; ++i) {
        Shadow::Prefetch(occluders_, scratch_.hits[i]);
      }
      for (size_t i = 0, cast = std::exchange(count, 0); i < cast; ++i) {
        if (Decides(scratch_.hits[i], *searches[i])) continue;
        if (!IsWithinLimits(*searches[i])) return Failure(*searches[i]);
        std::swap(searches[count++], searches[i]);
      }
    }
    return absl::OkStatus();
  }

 private:
  void Begin(size_t view, Search& search) const {
    search.view = view;
    search.frame = Frame(views_[view]);
    search.offset = search.frame.Entry(Centre(search.frame.box()));
    search.start = Search::Start::kNotYet;
    search.steps = 0;
    search.next_audit = kStepsBeforeAudit;
  }

  // Takes what the search's line met. False if it needs another line.
  bool Decides(const Hit& hit, Search& search) {
    Result& result = results_[search.view];
    if (hit.is_clear()) return Sees(search.aim, result);
    if (log_ != nullptr && log_->size() < kMaxExplained) {
      log_->push_back({search.aim, Explanation::Outcome::kBlocked});
    }
    if (search.start == Search::Start::kNotYet) {
      if (!hit.holds_eye && search.frame.BoxHoldsEye()) {
        return Sees(result.origin, result);
      }
      result.blocker = BlockerOf(occluders_, hit);
      if (hit.holds_eye) return true;
    }
    Shadow& shadow = scratch_.shadow;
    shadow.CastToHold(search.offset, occluders_, search.frame, hit);
    if (shadow.Covers(search.frame)) return true;
    PrepareRegion(shadow, search);
    search.steps += kStepsPerLine +
                    kStepsPerSphere * std::ssize(occluders_.smoke) +
                    search.region.SubtractFromNewest(shadow);
    if (search.region.empty()) return true;
    search.picked = search.region.Pick();
    search.offset = search.frame.Entry(search.picked);
    return false;
  }

  // Sees to it that subtracting `shadow` hides only what it should, and that
  // the search gets on.
  static void PrepareRegion(Shadow& shadow, Search& search) {
    using enum Search::Start;
    if (search.start == kFaces) return;
    if (!shadow.HoldsAllBehind() ||
        (search.start == kSilhouette && !shadow.Holds(search.picked))) {
      search.start = kFaces;
      search.region.Reset(FrontFaces(search.frame.box()));
    } else if (search.start == kNotYet) {
      search.start = kSilhouette;
      search.region.ResetToSilhouette(search.frame.box());
    }
  }

  bool Sees(Vec3f aim, Result& result) {
    if (log_ != nullptr) log_->push_back({aim, Explanation::Outcome::kClear});
    result = {.visible = true, .aim = aim, .origin = result.origin};
    return true;
  }

  // Searches take turns, and a Budget follows one query at a time. So each time
  // that a long search has doubled its work, all of it is spent as one query.
  bool IsWithinLimits(Search& search) {
    if (search.steps < search.next_audit) {
      return search.region.size() <= kMaxOpenPieces;
    }
    search.next_audit = 2 * search.steps;
    budget_.StartQuery();
    return budget_.Spend(search.steps);
  }

  absl::Status Failure(const Search& search) const {
    return NamingView(
        budget_.status().ok()
            ? OverLimit("has more than the limit of ", kMaxOpenPieces,
                        " gaps between occluders open at once")
            : budget_.status(),
        views_[search.view]);
  }

  const Occluders& occluders_;
  const absl::Span<const SolidView> views_;
  const absl::Span<Result> results_;
  Budget& budget_;
  std::vector<Explanation::Ray>* const log_;
  Scratch& scratch_;
};

// Takes a visible result, and moves its aim to the largest part that shows.
absl::Status AddExposure(const Occluders& occluders, const SolidView& view,
                         Result& result, Budget& budget) {
  result.exposure = 1;
  if (Frame(view).BoxHoldsEye()) return absl::OkStatus();
  const absl::StatusOr<Exposure> exposure =
      MeasureExposure(occluders, view, budget);
  if (!exposure.ok()) return NamingView(exposure.status(), view);
  result.exposure = std::max(exposure->share, kLeastExposure);
  if (exposure->share == 1 || !exposure->best_aim) return absl::OkStatus();
  const Vec3f aim = PointOnTarget(view, *exposure->best_aim);
  Hit hit;
  if (!CastLines(occluders, {LineTo(view, aim)}, {&hit, 1}, budget)) {
    return budget.status();
  }
  if (hit.is_clear()) result.aim = aim;
  return absl::OkStatus();
}

}  // namespace

absl::Status ScanExactly(const Occluders& occluders, bool exposure,
                         absl::Span<const SolidView> views,
                         absl::Span<Result> results, Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Scanner(occluders, views, results, budget).Run());
  for (size_t i = 0; exposure && i < views.size(); ++i) {
    if (!results[i].visible) continue;
    HULLCAST_RETURN_IF_ERROR(
        AddExposure(occluders, views[i], results[i], budget));
  }
  return absl::OkStatus();
}

absl::StatusOr<Explanation> ExplainExactly(const Occluders& occluders,
                                           const SolidView& view,
                                           Budget& budget) {
  Explanation explanation = {.origin = view.eye(), .target = view.target};
  Result result;
  HULLCAST_RETURN_IF_ERROR(
      Scanner(occluders, {&view, 1}, {&result, 1}, budget, &explanation.rays)
          .Run());
  if (!result.visible || Frame(view).BoxHoldsEye()) return explanation;
  size_t count = 0;
  const auto add = [&](absl::Span<const Vec3d> piece) {
    if (++count > kMaxExplained) return;
    std::vector<Vec3f>& corners = explanation.visible_parts.emplace_back();
    for (const Vec3d& corner : piece) {
      corners.push_back(PointOnTarget(view, corner));
    }
  };
  if (!ForEachVisiblePiece(occluders, view, add, budget)) {
    return NamingView(budget.status(), view);
  }
  HULLCAST_RETURN_IF_ERROR(
      CheckLength("the visible part, in pieces,", count, kMaxExplained));
  return explanation;
}

}  // namespace hullcast::scan
