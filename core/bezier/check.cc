#include "core/bezier/check.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "core/base/status.h"
#include "core/bezier/batch_verdicts.h"
#include "core/bezier/broad_phase.h"
#include "core/bezier/contact_filter.h"
#include "core/bezier/distance.h"
#include "core/bezier/exact_contact.h"
#include "core/bezier/footprint.h"
#include "core/bezier/footprint_sweep.h"
#include "core/bezier/hull_method.h"
#include "core/bezier/pair.h"
#include "core/bezier/signed_distance.h"
#include "core/bezier/work_log.h"
#include "core/bezier/workspace.h"

namespace hullcast::bezier {
namespace {

constexpr int kStepsToSortContact = 100;

// Along the trajectory, and then by segment.
bool IsEarlier(const Contact& a, const Contact& b) {
  return std::tie(a.curve, a.in_gap, a.t, a.segment) <
         std::tie(b.curve, b.in_gap, b.t, b.segment);
}

// What has been found so far along one trajectory.
struct Search {
  const Options& options;
  Workspace& workspace;
  Budget& budget;
  std::vector<Contact>& contacts;
  bool proven = false;
  bool possible = false;
  // When only the first contact is wanted: none after this time on the current
  // leg can be it, nor any with a segment numbered above this.
  double horizon = 1;
  uint32_t last_segment = std::numeric_limits<uint32_t>::max();

  // False if nothing more is wanted.
  bool Record(const Leg& leg, double t, uint32_t segment, bool is_proven) {
    (is_proven ? proven : possible) = true;
    if (workspace.log != nullptr && is_proven) workspace.log->AddTouch(segment);
    if (options.report == Report::kVerdict) return !is_proven;
    if (options.report == Report::kAll || contacts.empty()) {
      contacts.push_back(leg.At(t, segment, is_proven));
    } else if (IsEarlier({leg.curve, leg.in_gap, t, segment}, contacts[0])) {
      contacts[0] = leg.At(t, segment, is_proven);
    }
    if (options.report == Report::kFirst) {
      horizon = std::min(horizon, t + 2 * kTimeTolerance);
      if (t == 0) last_segment = std::min(last_segment, segment);
    }
    return contacts.size() <= kMaxContacts;
  }
};

// Logs the piece and the candidates that the broad phase passes to `visitor`.
template <typename Visitor, int kSize>
void LogVisit(const Visitor& visitor, const Piece<kSize>& piece,
              Candidates& candidates) {
  WorkLog* log = visitor.search.workspace.log;
  if (log == nullptr) {
    [[likely]] return;
  }
  log->AddPiece(piece.start, piece.span);
  log->AddSearch(
      visitor.set.obstacles, visitor.set.first_segment,
      piece.Bounds().Grown(visitor.reach()).Shifted(visitor.curve.origin()),
      {candidates.begin(), candidates.size()}, visitor.search.budget);
}

// The narrow phase of the exact method.
template <int kSize>
struct ExactVisitor {
  double reach() const {
    return search.options.clearance + set.obstacles.greatest_radius();
  }
  double least_span() const { return 0; }
  bool Wants(double t) const { return t <= search.horizon; }

  // A large clearance has very many segments in reach, and one contact is
  // enough for a verdict. So this tests those nearest to the start, before the
  // broad phase lists them all.
  bool VisitNearest(Candidates& scratch) {
    if (search.options.report != Report::kVerdict) return true;
    const Decomposition& cells = set.obstacles.cells();
    cells.FindAround(curve.origin(), cells.grain(), reach() / 2, scratch);
    return search.budget.Spend(scratch.steps()) && Visit(curve.whole, scratch);
  }

  bool Visit(const Piece<kSize>& piece, Candidates& candidates) {
    LogVisit(*this, piece, candidates);
    const bool wants_time = search.options.report != Report::kVerdict;
    SegmentSet& decided = search.workspace.decided;
    for (const uint32_t segment : candidates) {
      if (wants_time && (set.first_segment + segment > search.last_segment ||
                         decided.Contains(segment))) {
        continue;
      }
      if (!search.budget.Spend(piece.cost())) return false;
      ++search.workspace.segments_tested;
      const double radius = set.obstacles.radius(segment);
      const Pair<kSize> pair(curve, set.obstacles.frame(segment),
                             search.options.clearance + radius);
      FilterResult finding = ContactFilter(pair, /*wants_time=*/false,
                                           search.horizon, search.budget)
                                 .Test(pair.InFrame(piece));
      if (finding.kind == FilterResult::kMiss || decided.Contains(segment)) {
        continue;
      }
      if (wants_time) {
        // From the whole curve, so that not even the last bit of the time
        // depends on how the broad phase subdivided it.
        finding = ContactFilter(pair, wants_time, search.horizon, search.budget)
                      .Test(pair.InFrame(curve.whole));
      }
      if (wants_time || finding.kind == FilterResult::kUnsure) {
        decided.Insert(segment);
      }
      if (finding.kind == FilterResult::kMiss) continue;
      if (finding.kind == FilterResult::kUnsure) {
        const std::optional<double> t = ExactFirstContact(
            leg.points, set.obstacles.segments()[segment],
            search.options.clearance, wants_time, search.budget, radius);
        if (!search.budget.status().ok()) return false;
        if (!t) continue;
        finding.t = *t;
      }
      if (!search.Record(leg, finding.t, set.first_segment + segment, true)) {
        return false;
      }
    }
    return true;
  }

  Search& search;
  const ObstacleSet& set;
  const Leg& leg;
  const LocalCurve<kSize>& curve;
};

// The narrow phase of the hull method. It refines each pair from the whole
// curve down, so that its answers do not depend on how the broad phase
// subdivided the curve.
template <int kSize>
struct HullVisitor {
  double reach() const {
    return search.options.clearance + search.options.tolerance +
           set.obstacles.greatest_radius();
  }
  double least_span() const {
    return std::ldexp(1.0, -search.options.max_depth);
  }
  bool Wants(double /*t*/) const { return true; }

  bool Visit(const Piece<kSize>& piece, Candidates& candidates) {
    LogVisit(*this, piece, candidates);
    for (const uint32_t segment : candidates) {
      if (!search.budget.Spend(piece.cost())) return false;
      if (search.workspace.decided.Contains(segment)) continue;
      search.workspace.decided.Insert(segment);
      ++search.workspace.segments_tested;
      const Pair<kSize> pair(
          curve, set.obstacles.frame(segment),
          search.options.clearance + set.obstacles.radius(segment));
      HullRefinement<kSize> hulls(pair, search.options, search.budget,
                                  search.workspace.log);
      hulls.Refine(pair.InFrame(curve.whole), 0);
      if (!hulls.first_unresolved()) continue;
      const bool proven = hulls.proven() || AnEndTouches(pair, segment);
      if (!search.Record(leg, *hulls.first_unresolved(),
                         set.first_segment + segment, proven)) {
        return false;
      }
    }
    return true;
  }

  // An end of the curve on the segment proves a contact, which the hull test
  // cannot detect.
  bool AnEndTouches(const Pair<kSize>& pair, uint32_t segment) const {
    const Piece<kSize> whole = pair.InFrame(curve.whole);
    const auto touches = [&](int end) {
      return pair.Distance(whole.points[end]) <= pair.reach() &&
             ExactFirstContact(leg.points.subspan(end, 1),
                               set.obstacles.segments()[segment],
                               search.options.clearance, false, search.budget,
                               set.obstacles.radius(segment));
    };
    return touches(0) || touches(whole.size() - 1);
  }

  Search& search;
  const ObstacleSet& set;
  const Leg& leg;
  const LocalCurve<kSize>& curve;
};

// Adds the contacts of one leg. False if no later leg need be looked at.
template <int kSize>
bool SearchLeg(const Scene& scene, const Leg& leg,
               const LocalCurve<kSize>& curve, Search& search) {
  const Report report = search.options.report;
  const auto is_done = [&] {
    return (search.proven && report == Report::kVerdict) ||
           search.contacts.size() > kMaxContacts ||
           !search.budget.status().ok();
  };
  if (WorkLog* log = search.workspace.log) log->StartCurve(leg.points);
  const bool went_on = ForEachObstacleSet(scene, [&](const ObstacleSet& set) {
    Candidates& scratch = search.workspace.candidates;
    const auto traverse = [&](auto visitor) {
      return BroadPhase(curve, set.obstacles.cells(), visitor, scratch,
                        search.budget)
          .Run();
    };
    search.workspace.decided.Clear();
    ExactVisitor<kSize> exact = {search, set, leg, curve};
    const bool finished =
        search.options.method == Method::kExact
            ? exact.VisitNearest(scratch) && traverse(exact)
            : traverse(HullVisitor<kSize>{search, set, leg, curve});
    return finished || !is_done();
  });
  return went_on && !(search.proven && report == Report::kFirst);
}

// Whether a trajectory that touches no segment, and starts with `curve`, is in
// a blocked area. All of it is in the same areas.
bool IsInside(const Scene& scene, Curve curve, const Search& search) {
  return !ForEachObstacleSet(scene, [&](const ObstacleSet& set) {
    const Obstacles& obstacles = set.obstacles;
    return !obstacles.Blocks(obstacles.Easier(curve.front(), curve.back()),
                             search.workspace.candidates, search.budget);
  });
}

// The verdict on a trajectory that starts with `curve`, once `search` is over.
inline Verdict Conclude(const Scene& scene, Curve curve, const Search& search) {
  if (search.proven) return Verdict::kCollision;
  if (search.possible) return Verdict::kPossible;
  return IsInside(scene, curve, search) ? Verdict::kInside : Verdict::kClear;
}

// If `start` is in a blocked area, puts that contact before those of `search`,
// and returns true. `same_side` is `start`, or any point that is joined to it
// without touching a segment.
[[gnu::noinline]] bool AddInsideContact(const Scene& scene, Point2 start,
                                        Point2 same_side, Search& search) {
  return !ForEachObstacleSet(scene, [&](const ObstacleSet& set) {
    const std::optional<uint32_t> segment = set.obstacles.FindAreaAround(
        set.obstacles.Easier(start, same_side), search.workspace.candidates,
        search.budget);
    if (!segment) return true;
    if (search.options.report == Report::kFirst) search.contacts.clear();
    search.contacts.insert(
        search.contacts.begin(),
        {.segment =
             *segment == kNoSegment ? kNoSegment : set.first_segment + *segment,
         .point = start,
         .proven = true,
         .inside = true});
    return false;
  });
}

absl::Status StatusOf(const Search& search) {
  if (search.contacts.size() <= kMaxContacts) return search.budget.status();
  return OverLimit("it has more than the limit of ", kMaxContacts,
                   " contacts: ask for the first, or for the verdict");
}

// Leaves in `search` the contacts that its report asks for.
absl::Status FindContacts(const Scene& scene, Trajectory trajectory,
                          Search& search) {
  std::vector<Contact>& contacts = search.contacts;
  ForEachLeg(trajectory, [&](const Leg& leg, const auto& curve) {
    const ptrdiff_t sorted = std::ssize(contacts);
    const bool goes_on = SearchLeg(scene, leg, curve, search);
    if (contacts.size() > kMaxContacts) return false;
    // Legs come in order, so each sorts only its own.
    const ptrdiff_t added = std::ssize(contacts) - sorted;
    if (added > 1 && search.budget.Spend(kStepsToSortContact * added)) {
      std::sort(contacts.begin() + sorted, contacts.end(), IsEarlier);
    }
    return goes_on;
  });
  return StatusOf(search);
}

absl::Status Measure(const Scene& scene, Trajectory trajectory,
                     const Search& search, Result& result) {
  // Only the exact method can decide whether the distance is 0.
  const Options first_touch = {.report = Report::kFirst};
  Search touches = {first_touch, search.workspace, search.budget,
                    search.workspace.contacts};
  touches.contacts.clear();
  if (search.proven || search.possible) {
    HULLCAST_RETURN_IF_ERROR(FindContacts(scene, trajectory, touches));
  }
  result.nearest =
      touches.proven
          ? Nearest{0, touches.contacts.front()}
          : FindNearest(scene, trajectory, search.workspace, search.budget);
  if (search.options.signed_distance && result.nearest) {
    const bool may_enter =
        touches.proven || IsInside(scene, trajectory[0], search);
    AddSignedDistance(scene, trajectory, may_enter, search.workspace,
                      search.budget, *result.nearest);
  }
  return absl::OkStatus();
}

// Completes the check of a valid trajectory, given what ProveVerdicts() knows.
inline absl::Status Answer(const Scene& scene, Trajectory trajectory,
                           Verdict known, Search search, Result& result) {
  result.contacts.clear();
  result.nearest.reset();
  const Report report = search.options.report;
  const Curve first = trajectory[0];
  // Where a collision is already proven, a start inside saves the search.
  const bool tests_start_early =
      known == Verdict::kCollision && report == Report::kFirst;
  if ((known == Verdict::kCollision && report == Report::kVerdict) ||
      (tests_start_early &&
       AddInsideContact(scene, first[0], first[0], search))) {
    search.proven = true;
  } else if (known == Verdict::kPossible || known == Verdict::kCollision) {
    HULLCAST_RETURN_IF_ERROR(FindContacts(scene, trajectory, search));
  }
  if (WantsNearest(search.options)) {
    HULLCAST_RETURN_IF_ERROR(Measure(scene, trajectory, search, result));
  }
  const Verdict verdict = known == Verdict::kClear || known == Verdict::kInside
                              ? known
                              : Conclude(scene, first, search);
  if (report != Report::kVerdict && verdict != Verdict::kClear &&
      !tests_start_early) {
    AddInsideContact(scene, first[0],
                     verdict == Verdict::kInside ? first.back() : first[0],
                     search);
  }
  if (!search.budget.status().ok()) return search.budget.status();
  result.verdict = verdict;
  return absl::OkStatus();
}

// Checks a valid motion of a footprint.
absl::Status AnswerFootprint(const Scene& scene, const Motion& motion,
                             Search search, Result& result) {
  result.contacts.clear();
  result.nearest.reset();

  const SweepResult sweep =
      SweepFootprint(scene, search.options, motion, search.workspace,
                     search.budget, result.contacts);
  HULLCAST_RETURN_IF_ERROR(StatusOf(search));
  // A footprint that grazes a border from within overlaps the blocked area.
  search.proven =
      sweep.proven || (sweep.possible && sweep.is_surely_covered &&
                       IsInside(scene, {sweep.covered_point}, search));
  search.possible = sweep.possible;
  const Verdict verdict = Conclude(scene, {sweep.covered_point}, search);
  if (search.options.report != Report::kVerdict && verdict != Verdict::kClear &&
      AddInsideContact(scene, sweep.covered_point, sweep.covered_point,
                       search)) {
    Contact& inside = result.contacts.front();
    inside.point = motion.curves[0][0];
    inside.heading = sweep.first_heading;
    inside.obstacle_point = sweep.covered_point;
  }
  if (WantsNearest(search.options)) {
    search.possible = true;  // The footprint need not cover the trajectory.
    HULLCAST_RETURN_IF_ERROR(Measure(scene, motion.curves, search, result));
  }
  HULLCAST_RETURN_IF_ERROR(search.budget.status());
  result.verdict = verdict;
  return absl::OkStatus();
}

absl::Status ValidateDegree(absl::string_view name, size_t size) {
  if (size <= kMaxDegree + 1) return absl::OkStatus();
  return OverLimit(name, " gives degree ", size - 1,
                   ", more than the limit of ", kMaxDegree);
}

absl::Status ValidatePoints(Curve curve) {
  if (curve.empty()) return Invalid("control_points is empty");
  HULLCAST_RETURN_IF_ERROR(ValidateDegree("control_points", curve.size()));
  return CheckInRange("control_points", curve);
}

absl::Status ValidateHeadings(Headings headings, const Options& options) {
  if (!headings.empty() && options.footprint == nullptr) {
    return Invalid("headings needs a footprint");
  }
  for (size_t i = 0; i < headings.size(); ++i) {
    if (std::abs(headings[i]) <= kMaxHeading) continue;
    return Invalid("headings[", i, "] must be finite and no larger than ",
                   kMaxHeading, ", not ", headings[i]);
  }
  return ValidateDegree("headings", headings.size());
}

}  // namespace

absl::Status Validate(const Options& options) {
  HULLCAST_RETURN_IF_ERROR(CheckIsLength("clearance", options.clearance));
  HULLCAST_RETURN_IF_ERROR(CheckIsLength("tolerance", options.tolerance));
  if (options.max_depth < 0) return Invalid("max_depth must not be negative");
  if (options.max_depth > kMaxHullDepth) {
    return OverLimit("max_depth is more than the limit of ", kMaxHullDepth);
  }
  return absl::OkStatus();
}

absl::Status Validate(Trajectory trajectory) {
  if (trajectory.empty()) return Invalid("curves is empty");
  for (size_t i = 0; i < trajectory.size(); ++i) {
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(ValidatePoints(trajectory[i]), "curves[", i, "]."));
  }
  return absl::OkStatus();
}

absl::Status Validate(const Motion& motion, const Options& options) {
  HULLCAST_RETURN_IF_ERROR(Validate(motion.curves));
  if (!motion.headings.empty() &&
      motion.headings.size() != motion.curves.size()) {
    return Invalid("headings must have one list for each curve, or none");
  }
  for (size_t i = 0; i < motion.headings.size(); ++i) {
    HULLCAST_RETURN_IF_ERROR(Prefixed(
        ValidateHeadings(motion.headings[i], options), "curves[", i, "]."));
  }
  return absl::OkStatus();
}

double ToleranceOf(const Options& options) {
  return options.footprint != nullptr && options.tolerance == 0
             ? kDefaultFootprintTolerance * options.footprint->radius()
             : options.tolerance;
}

double ReachOf(const Options& options) {
  return options.clearance + ToleranceOf(options) +
         (options.footprint != nullptr ? options.footprint->radius() : 0);
}

Rect BoundsOf(Trajectory trajectory) {
  Rect bounds;
  for (const Curve curve : trajectory) {
    for (const Point2 point : curve) {
      if (InRange(point)) bounds = bounds.Including(point);
    }
  }
  return bounds;
}

Checker::Checker() : workspace_(std::make_unique<Workspace>()) {}
Checker::~Checker() = default;

uint64_t Checker::segments_tested() const {
  return workspace_->segments_tested;
}

void Checker::set_log(WorkLog* log) { workspace_->log = log; }

absl::Status Checker::Check(const Scene& scene, const Options& options,
                            const Motion& motion, Budget& budget,
                            Result& result) {
  result.verdict = Verdict::kPossible;  // In case an error is overlooked.
  HULLCAST_RETURN_IF_ERROR(Validate(options));
  HULLCAST_RETURN_IF_ERROR(Validate(motion, options));
  budget.StartQuery();
  if (workspace_->log != nullptr && options.footprint != nullptr) {
    workspace_->log->AddPoses(*options.footprint, motion, budget);
  }
  const Search search = {options, *workspace_, budget, result.contacts};

  return options.footprint != nullptr
             ? AnswerFootprint(scene, motion, search, result)
             : Answer(scene, motion.curves, Verdict::kPossible, search, result);
}

absl::Status Checker::CheckCubics(const Scene& scene, const Options& options,
                                  absl::Span<const Cubic> cubics,
                                  absl::Span<Result> results, Budget& budget,
                                  ListName list) {
  HULLCAST_RETURN_IF_ERROR(Validate(options));
  // The verdicts that are a whole result, as bits, to be tested in one branch.
  const auto bit = [](Verdict verdict) {
    return 1U << static_cast<uint32_t>(verdict);
  };
  const uint32_t complete = WantsNearest(options) ? 0
                            : options.report == Report::kVerdict
                                ? ~bit(Verdict::kPossible)
                                : bit(Verdict::kClear);
  BatchVerdicts verdicts;
  for (size_t i = 0; i < cubics.size(); ++i) {
    if (i % kPrefilterBatch == 0) {
      verdicts =
          ProveVerdicts(scene, options, cubics.subspan(i, kPrefilterBatch),
                        *workspace_, budget);
      HULLCAST_RETURN_IF_ERROR(list.In(i, budget.status()));
    }
    const Verdict known = verdicts[i % kPrefilterBatch];
    Result& result = results[i];
    if ((complete & bit(known)) != 0) {
      result.verdict = known;
      result.contacts.clear();
      result.nearest.reset();
      continue;
    }
    const Curve curve = cubics[i];
    HULLCAST_RETURN_IF_ERROR(list.InField(i, ValidatePoints(curve)));
    budget.StartQuery();
    const Search search = {options, *workspace_, budget, result.contacts};
    const absl::Status status =
        options.footprint != nullptr
            ? AnswerFootprint(scene, {.curves = {&curve, 1}}, search, result)
            : Answer(scene, {curve}, known, search, result);
    if (!status.ok()) return list.In(i, status);
  }
  return absl::OkStatus();
}

}  // namespace hullcast::bezier
