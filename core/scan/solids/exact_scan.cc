#include "core/scan/solids/exact_scan.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/batch.h"
#include "core/base/status.h"
#include "core/scan/solids/frame.h"
#include "core/scan/solids/lines.h"
#include "core/scan/solids/quad_shadows.h"
#include "core/scan/solids/region.h"
#include "core/scan/solids/shadow.h"
#include "core/scan/solids/struck_leaves.h"
#include "core/scan/solids/subtraction.h"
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
inline Vec3f PointOnTarget(const SolidView& view, Vec3d offset) {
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
  // What `region` began as. The silhouette is one piece where the faces are up
  // to three, but it cannot show what a solid beside the box hides.
  enum class Start : uint8_t { kNotYet, kSilhouette, kFaces } start{};
  Region region;
  // The point that needs an occluder, relative to the eye.
  Vec3d picked;
  // What the line through it met. It is clear if no line was cast.
  Hit hit;
  StruckLeaves leaves;
  int64_t steps = 0;
  int64_t next_audit = 0;
};

constexpr size_t kMaxSearches = QuadShadows::kCapacity;

// Searches that wait for the same step.
class Queue {
 public:
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Search& operator[](size_t i) const { return *searches_[i]; }

  void Push(Search& search) { searches_[size_++] = &search; }
  // It has no branch to mispredict.
  void PushIf(bool condition, Search& search) {
    searches_[size_] = &search;
    size_ += size_t{condition};
  }
  Search& Pop() { return *searches_[--size_]; }
  void Clear() { size_ = 0; }

 private:
  std::array<Search*, kMaxSearches + 1> searches_{};
  size_t size_ = 0;
};

// Memory that a thread keeps from one batch to the next.
struct Scratch {
  std::array<Search, kMaxSearches> searches;
  std::array<Vec3f, trace::kPacketSize> aims;
  std::array<trace::Arc, trace::kPacketSize> lines;
  std::array<Hit, trace::kPacketSize> hits;
  std::array<LeafProbe, kMaxSearches> probes;
  std::array<Quad, kMaxSearches> quads;
  QuadShadows quad_shadows;
  Shadow shadow;
};

Scratch& ThreadScratch() {
  // On the heap: static thread-local data is taken from every thread's stack.
  thread_local const auto scratch = std::make_unique<Scratch>();
  return *scratch;
}

// Runs many searches side by side, and does each step for a batch of them. A
// search that ends gives its place to the next view.
//
//   need_line   Cast a line. Subtract a brush or smoke at once.
//   need_quad   Subtract the triangle that is chosen, with its other half.
//   need_point  Pick the next point, and look for a triangle that hides it.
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
        scratch_(ThreadScratch()) {
    for (Search& search : scratch_.searches) idle_.Push(search);
  }

  absl::Status Run() {
    size_t next = 0;
    while (next < views_.size() || idle_.size() < kMaxSearches) {
      for (; next < views_.size() && !idle_.empty() &&
             need_line_.size() < trace::kPacketSize;
           ++next) {
        results_[next] = {.origin = views_[next].eye()};
        if (!views_[next].is_self) Begin(next, idle_.Pop());
      }
      // The longer queue fills more SIMD lanes.
      if (need_line_.size() > need_quad_.size()) {
        if (!CastPacket()) return budget_.status();
      } else {
        CastQuads();
        SubtractCastQuads();
      }
      for (size_t i = 0; i < need_point_.size(); ++i) {
        if (!IsWithinLimits(need_point_[i])) return Failure(need_point_[i]);
      }
      PickPoints();
    }
    return absl::OkStatus();
  }

 private:
  using enum Search::Start;

  void Begin(size_t view, Search& search) {
    search.view = view;
    std::construct_at(&search.frame, views_[view]);
    search.start = kNotYet;
    search.picked = Centre(search.frame.box());
    search.leaves.added = 0;
    search.steps = 0;
    search.next_audit = kStepsBeforeAudit;
    need_line_.Push(search);
  }

  // False if the budget stopped it.
  bool CastPacket() {
    const size_t count = std::min(need_line_.size(), trace::kPacketSize);
    std::array<Search*, trace::kPacketSize> searches;
    for (size_t i = 0; i < count; ++i) {
      Search& search = *(searches[i] = &need_line_.Pop());
      const SolidView& view = views_[search.view];
      const Vec3d end = search.frame.Entry(search.picked);
      if (search.start == kNotYet) search.picked = end;
      scratch_.aims[i] = PointOnTarget(view, end);
    }
    for (size_t i = 0; i < count; ++i) {
      scratch_.lines[i] = LineTo(views_[searches[i]->view], scratch_.aims[i]);
    }
    if (!CastLines(occluders_, {scratch_.lines.data(), count},
                   absl::MakeSpan(scratch_.hits), budget_)) {
      return false;
    }
    for (size_t i = 0; i < count; ++i) {
      TakeHit(scratch_.aims[i], scratch_.hits[i], *searches[i]);
    }
    return true;
  }

  // Takes what the search's line to `aim` met.
  void TakeHit(Vec3f aim, const Hit& hit, Search& search) {
    if (hit.is_clear()) return See(aim, search);
    if (log_ != nullptr && log_->size() < kMaxExplained) {
      log_->push_back({aim, Explanation::Outcome::kBlocked});
    }
    if (search.start == kNotYet) {
      Result& result = results_[search.view];
      if (!hit.holds_eye && search.frame.BoxHoldsEye()) {
        return See(result.origin, search);
      }
      result.blocker = BlockerOf(occluders_, hit);
      if (hit.holds_eye) return idle_.Push(search);
    }
    const solids::Subset& subset =
        hit.number < added_.first_number ? fixed_ : added_;
    const uint32_t index = hit.number - subset.first_number;
    if (hit.kind == Hit::Kind::kSolid && subset.set.is_triangle(index)) {
      search.hit = hit;
      search.leaves.Add(subset, index);
      need_quad_.Push(search);
    } else {
      scratch_.shadow.CastBy(occluders_, search.frame, hit);
      Subtract(scratch_.shadow, search);
    }
  }

  void See(Vec3f aim, Search& search) {
    if (log_ != nullptr) log_->push_back({aim, Explanation::Outcome::kClear});
    Result& result = results_[search.view];
    result = {.visible = true, .aim = aim, .origin = result.origin};
    idle_.Push(search);
  }

  // A point needs no line if a triangle at hand seems to hide it.
  void PickPoints() {
    const size_t count = need_point_.size();
    for (size_t i = 0; i < count; ++i) {
      need_point_[i].picked = need_point_[i].region.Pick();
      need_point_[i].hit = {};
    }
    for (size_t i = 0; i < count; ++i) {
      Search& search = need_point_[i];
      scratch_.probes[i] = {&search.leaves, views_[search.view].eye(),
                            search.picked.As<float>()};
    }
    ChooseTriangles({scratch_.probes.data(), count});
    for (size_t i = 0; i < count; ++i) {
      Search& search = need_point_[i];
      const bool has_choice = search.leaves.choice != StruckLeaves::kNoChoice;
      need_quad_.PushIf(has_choice, search);
      need_line_.PushIf(!has_choice, search);
    }
    need_point_.Clear();
  }

  // Each search's shadow gets the place that it has in `need_quad_`.
  void CastQuads() {
    const size_t count = need_quad_.size();
    std::array<StruckLeaves*, kMaxSearches> leaves;
    for (size_t i = 0; i < count; ++i) leaves[i] = &need_quad_[i].leaves;
    TakeQuads({leaves.data(), count}, scratch_.quads.data());
    scratch_.quad_shadows.Clear();
    for (size_t i = 0; i < count; ++i) {
      const Search& search = need_quad_[i];
      scratch_.quad_shadows.Add(search.frame, scratch_.quads[i], search.picked);
    }
    scratch_.quad_shadows.Cast();
  }

  void SubtractCastQuads() {
    const QuadShadows& shadows = scratch_.quad_shadows;
    std::array<size_t, kMaxSearches> open;
    size_t open_count = 0;
    for (size_t i = 0; i < need_quad_.size(); ++i) {
      const bool covers = shadows.CoversBox(i);
      idle_.PushIf(covers, need_quad_[i]);
      open[open_count] = i;
      open_count += size_t{!covers};
    }
    std::array<QuadSubtraction, kMaxSearches> subtractions;
    size_t count = 0;
    for (const size_t i : absl::MakeSpan(open.data(), open_count)) {
      Search& search = need_quad_[i];
      if (!shadows.HoldsPoint(i) || search.start == kFaces) {
        SubtractAlone(i, search);
        continue;
      }
      if (search.start == kNotYet) StartOnSilhouette(search);
      subtractions[count++] = search.region.PlanSubtraction(i);
    }
    SubtractQuads(shadows, {subtractions.data(), count});
    for (size_t i = 0; i < count; ++i) {
      EndStep(0, need_quad_[subtractions[i].shadow]);
    }
    need_quad_.Clear();
  }

  // The rare cases, for the quad's shadow at `place`.
  void SubtractAlone(size_t place, Search& search) {
    Shadow& shadow = scratch_.shadow;
    if (scratch_.quad_shadows.HoldsPoint(place)) {
      shadow.Become(scratch_.quad_shadows, place);
    } else if (search.hit.is_clear()) {
      return need_line_.Push(search);
    } else {
      // The triangle is edge-on, or beside the box. Or it is far larger than
      // the view, and its rounded planes stop lines outside its corners.
      shadow.CastBy(occluders_, search.frame, search.hit);
    }
    Subtract(shadow, search);
  }

  void Subtract(Shadow& shadow, Search& search) {
    if (shadow.Covers(search.frame)) return idle_.Push(search);
    PrepareRegion(shadow, search);
    EndStep(search.region.SubtractFromNewest(shadow), search);
  }

  // Sees to it that subtracting `shadow` hides only what it should, and that
  // the search gets on.
  static void PrepareRegion(Shadow& shadow, Search& search) {
    if (search.start == kFaces) return;
    if (!shadow.HoldsAllBehind() ||
        (search.start == kSilhouette && !shadow.Holds(search.picked))) {
      search.start = kFaces;
      search.region.Reset(FrontFaces(search.frame.box()));
    } else if (search.start == kNotYet) {
      StartOnSilhouette(search);
    }
  }

  static void StartOnSilhouette(Search& search) {
    search.start = kSilhouette;
    search.region.ResetToSilhouette(search.frame.box());
  }

  void EndStep(int64_t steps, Search& search) {
    search.steps +=
        steps + kStepsPerLine + kStepsPerSphere * std::ssize(occluders_.smoke);
    const bool is_hidden = search.region.empty();
    idle_.PushIf(is_hidden, search);
    need_point_.PushIf(!is_hidden, search);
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
  const solids::Subset fixed_ = occluders_.solids.fixed();
  const solids::Subset added_ = occluders_.solids.added();
  const absl::Span<const SolidView> views_;
  const absl::Span<Result> results_;
  Budget& budget_;
  std::vector<Explanation::Ray>* const log_;
  Scratch& scratch_;
  // Each search is in one of these.
  Queue idle_;
  Queue need_line_;
  Queue need_quad_;
  Queue need_point_;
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
