// Continuous collision detection for a footprint, by de Casteljau subdivision
// of its path and heading together, earliest piece first.
//
// A piece is clear of a segment if the chords of FootprintPair miss it by more
// than the true motion can deviate from them. An overlap at the pose where a
// piece ends proves a collision. Otherwise the piece is subdivided, until its
// deviation is a small part of the tolerance.

#include "core/bezier/footprint_sweep.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>
#include <tuple>
#include <utility>

#include "core/bezier/footprint_pair.h"
#include "core/bezier/moves.h"
#include "core/bezier/work_log.h"
#include "core/bezier/workspace.h"

namespace hullcast::bezier {
namespace {

// As a share of the tolerance: the deviation at which subdivision stops.
constexpr double kFinestDeviation = 1.0 / 8;
// As a multiple of the padded footprint's radius: the size of a piece that is
// searched for segments, however many there are.
constexpr double kSearchSize = 4;
// As shares of the footprint's radius: the deviation above which it is cheaper
// to subdivide than to test every chord, and the greatest distance between
// poses that are tested for a proof while the footprint grazes a segment.
constexpr double kChordTestDeviation = 1.0 / 32;
constexpr double kGrazingStep = 1.0 / 8;

// Budget steps for each edge of the footprint.
constexpr int kStepsPerQuickTest = 5;
constexpr int kStepsPerFullTest = 50;

// What is the same for every segment that a piece is tested against.
struct PieceBounds {
  template <typename MoveType>
  explicit PieceBounds(const MoveType& piece)
      : first(piece.front()),
        last(piece.back()),
        shift(Length(last.position - first.position)),
        turn(Length(last.forward - first.forward)),
        path_deviation(piece.path.ChordDeviation()),
        heading_deviation(piece.HeadingDeviation(first.forward, last.forward)) {
  }

  // How far a point within `arm` of the mover's origin can be from its chord,
  // in the map's frame or the mover's. The last term is the product of the
  // rotation and the translation, which only the mover's frame has.
  double Deviation(double arm) const {
    return path_deviation + (arm + path_deviation) * heading_deviation +
           shift * turn / 4;
  }

  Pose first;
  Pose last;
  double shift;
  double turn;
  double path_deviation;
  double heading_deviation;
};

// A point of the interior, and its distance from the outline.
std::pair<Point2, double> InteriorPointOf(const Footprint& footprint) {
  const auto edges = footprint.edges();
  const SegmentFrame& longest =
      *std::ranges::max_element(edges, {}, &SegmentFrame::length);
  const Point2 middle = longest.At(longest.length / 2);
  double room = Rect::kInfinity;
  for (const SegmentFrame& edge : edges) {
    if (&edge != &longest) room = std::min(room, edge.DistanceTo(middle));
  }
  return {middle + longest.normal() * (room / 2), room / 2};
}

class FootprintSweep final : public MoveVisitor {
 public:
  FootprintSweep(const Scene& scene, const Options& options,
                 Workspace& workspace, Budget& budget,
                 std::vector<Contact>& contacts)
      : scene_(scene),
        options_(options),
        footprint_(*options.footprint),
        finest_(kFinestDeviation * ToleranceOf(options)),
        workspace_(workspace),
        nearby_(workspace.nearby),
        found_(workspace.swept_contacts),
        budget_(budget),
        contacts_(contacts) {
    StartLeg();
  }

  const SweepResult& result() const { return result_; }

  bool Visit(const MoveSource& source, const CubicMove& move) override {
    return Sweep(source, move);
  }
  bool Visit(const MoveSource& source, const AnyMove& move) override {
    return Sweep(source, move);
  }

  bool EndLeg() override {
    ReportContacts();
    StartLeg();
    return !result_.proven || options_.report == Report::kAll;
  }

  // Moves the current leg's contacts to the result, in order.
  void ReportContacts() {
    std::ranges::sort(found_, {}, &SweptContact::Order);
    for (SweptContact& found : found_) {
      const int64_t edges = std::ssize(footprint_.edges());
      if (!budget_.Spend(kStepsPerFullTest * edges * edges)) break;
      Contact& contact = contacts_.emplace_back(found.contact);
      contact.proven = workspace_.decided.Contains(contact.segment);
      contact.obstacle_point = PointTouched(contact);
    }
    found_.clear();
  }

 private:
  void StartLeg() {
    found_.clear();
    workspace_.decided.Clear();
    workspace_.timed.Clear();
  }

  template <typename MoveType>
  bool Sweep(const MoveSource& source, const MoveType& move) {
    source_ = &source;
    move_start_ = move.path.start;
    // The last term is for the rounding of SweepResult::covered_point.
    error_ = ErrorBound(
                 static_cast<int>(source.leg.points.size()) + 2,
                 source.magnitude + footprint_.radius() + options_.clearance) +
             source.heading_error * footprint_.radius() +
             0x1p-52 * ManhattanLength(source.origin());
    search_size_ =
        kSearchSize * (footprint_.radius() + options_.clearance + error_);
    if (move_count_++ == 0) NoteStart(source, move);
    return Search(move);
  }

  template <typename MoveType>
  void NoteStart(const MoveSource& source, const MoveType& move) {
    result_.covered_point = source.origin();
    result_.is_surely_covered = footprint_.inner_radius() > error_;
    if (!result_.is_surely_covered) {
      const auto [point, depth] = InteriorPointOf(footprint_);
      result_.covered_point = source.origin() + move.front().FromMover(point);
      result_.is_surely_covered = depth > error_;
    }
    if (options_.report != Report::kVerdict) {
      result_.first_heading = HeadingAt(move, 0);
    }
  }

  template <typename MoveType>
  static double HeadingAt(const MoveType& piece, double fraction) {
    const Point2 value = PointAt(piece.heading.all(), fraction);
    return piece.follows_tangent ? AngleOf(value) : value.x;
  }

  // The broad phase. It subdivides until the decomposition lists few segments.
  template <typename MoveType>
  bool Search(const MoveType& piece) {
    if (IsPastFirstContact(piece.path.start)) return false;
    const Rect bounds = piece.path.Bounds();
    const bool is_small = IsSmall(piece);
    nearby_.clear();
    const bool is_listed = ForEachObstacleSet(scene_, [&](const auto& set) {
      return ListNearby(set, bounds, is_small);
    });
    if (!budget_.Spend(3 * piece.path.cost())) return false;
    if (is_listed) return nearby_.empty() || Refine(piece, 0, true);
    const auto halves = piece.Halves();
    return Search(halves[0]) && Search(halves[1]);
  }

  template <typename MoveType>
  bool IsSmall(const MoveType& piece) const {
    return piece.path.Bounds().LongerSide() <= search_size_ ||
           !piece.path.CanHalve();
  }

  // False if there are many, unless `however_many`.
  bool ListNearby(const ObstacleSet& set, const Rect& bounds,
                  bool however_many) {
    const Obstacles& obstacles = set.obstacles;
    const double reach = footprint_.radius() + options_.clearance +
                         obstacles.greatest_radius() * (1 + 0x1p-50) + error_;
    const Rect box = bounds.Grown(reach).Shifted(source_->origin());
    Candidates& candidates = workspace_.candidates;
    if (however_many) {
      obstacles.cells().Find(box, candidates);
    } else if (!obstacles.cells().FindIfFew(box, candidates)) {
      std::ignore = budget_.Spend(candidates.steps());  // Search() checks it.
      return false;
    }
    constexpr int kStepsPerCandidate = 20;
    if (!budget_.Spend(candidates.steps() +
                       kStepsPerCandidate * std::ssize(candidates))) {
      return false;
    }
    candidates.MakeDistinct();
    if (workspace_.log != nullptr) {
      workspace_.log->AddSearch(obstacles, set.first_segment, box,
                                {candidates.begin(), candidates.size()},
                                budget_);
    }
    for (const uint32_t segment : candidates) {
      SegmentFrame frame = obstacles.frame(segment);
      frame.origin = frame.origin - source_->origin();
      const double radius = obstacles.radius(segment);
      nearby_.push_back({frame, options_.clearance + radius,
                         error_ + ErrorBound(2, ManhattanLength(frame.origin) +
                                                    frame.length + radius),
                         set.first_segment + segment});
    }
    return true;
  }

  // The narrow phase, for the segments of `nearby_` from `begin` on. Those that
  // it leaves undecided are appended for the halves, and removed afterwards.
  template <typename MoveType>
  bool Refine(const MoveType& piece, size_t begin, bool is_outermost) {
    if (IsPastFirstContact(piece.path.start)) return false;
    const size_t end = nearby_.size();
    const auto count = static_cast<int64_t>(end - begin);
    workspace_.segments_tested += count;
    if (!budget_.Spend(5 * piece.path.cost() + 3 * piece.heading.cost() +
                       kStepsPerQuickTest * count *
                           std::ssize(footprint_.edges()))) {
      return false;
    }
    const PieceBounds bounds(piece);
    const bool starts_move = is_outermost && piece.path.start == move_start_;
    for (size_t i = begin; i < end; ++i) {
      const NearbySegment segment = nearby_[i];
      if (NeedsSubdivision(piece, bounds, segment, starts_move)) {
        nearby_.push_back(segment);
      }
      if (IsFinished()) return false;
    }
    if (nearby_.size() == end) return true;
    const auto halves = piece.Halves();
    const bool goes_on =
        Refine(halves[0], end, false) && Refine(halves[1], end, false);
    nearby_.resize(end);
    return goes_on;
  }

  template <typename MoveType>
  bool NeedsSubdivision(const MoveType& piece, const PieceBounds& bounds,
                        const NearbySegment& segment, bool starts_move) {
    const auto& [frame, clearance, error, number] = segment;
    const double radius = footprint_.radius();
    const double deviation = bounds.Deviation(radius + clearance);
    const double limit = clearance + deviation + error;
    const FootprintPair pair(footprint_, frame, bounds.first, bounds.last);
    if (pair.IsSeparated(limit)) return false;
    const bool needs_time = NeedsTime(number, piece.path.start);
    if (!needs_time && !NeedsProof(number)) return false;
    if (!budget_.Spend(kStepsPerFullTest * std::ssize(footprint_.edges()))) {
      return false;
    }

    // The chords say nothing of a segment that is in the interior already.
    if (starts_move && IsWithin(footprint_, pair.first(), clearance - error)) {
      if (needs_time) AddContact(piece, 0, number);
      Prove(number);
      return false;
    }
    if (!workspace_.decided.Contains(number) &&
        IsWithin(footprint_, pair.last(), clearance - error)) {
      Prove(number);
    }
    if (!needs_time && !NeedsProof(number)) return false;

    const double finest = std::max(finest_, error);
    const bool can_halve = piece.path.CanHalve();
    if (can_halve &&
        deviation > std::max(kChordTestDeviation * radius, finest)) {
      return true;
    }
    if (!pair.ComesWithin(limit)) return false;
    if (can_halve && (deviation > finest || !IsSmall(piece))) return true;

    // The gap is narrower than the tolerance. All that is left is to look for a
    // proof, which is pointless where the footprint only grazes the segment.
    result_.possible = true;
    if (needs_time) AddContact(piece, pair.Entry(limit), number);
    if (clearance <= error && NeedsProof(number) &&
        ((starts_move && SpansInterior(pair.first(), error)) ||
         SpansInterior(pair.last(), error))) {
      Prove(number);
    }
    const double travel = bounds.shift + radius * bounds.turn;
    return can_halve && NeedsProof(number) && travel > finest &&
           (travel > kGrazingStep * radius ||
            pair.ComesWithin(clearance - finest));
  }

  // Proves the overlap that IsWithin() cannot: a segment that crosses the
  // interior, but meets the outline only at vertices or with its own ends. That
  // is common where a robot and its obstacles are drawn on one grid.
  bool SpansInterior(const SegmentFrame& segment, double error) {
    const auto midpoints = MidpointsOfParts(footprint_, segment, error);
    return budget_.Spend(kStepsPerQuickTest * std::ssize(midpoints) *
                         std::ssize(footprint_.edges())) &&
           std::ranges::any_of(midpoints, [&](Point2 point) {
             return footprint_.SignedDistance(point) < -error;
           });
  }

  // Whether a contact with `segment` from `start` on would be reported.
  bool NeedsTime(uint32_t segment, double start) const {
    if (options_.report == Report::kVerdict ||
        workspace_.timed.Contains(segment)) {
      return false;
    }
    if (options_.report == Report::kAll) return true;
    return contacts_.empty() &&
           (found_.empty() ||
            std::tuple(move_count_, start, segment) < found_[0].Order());
  }

  // Whether a proof that `segment` is touched could change the result.
  bool NeedsProof(uint32_t segment) const {
    if (workspace_.decided.Contains(segment)) return false;
    return !result_.proven || options_.report == Report::kAll ||
           (!found_.empty() && found_[0].contact.segment == segment);
  }

  // Whether nothing from `start` on can change the first contact.
  bool IsPastFirstContact(double start) const {
    if (options_.report != Report::kFirst || !result_.proven) return false;
    return !contacts_.empty() ||
           (!found_.empty() && !NeedsProof(found_[0].contact.segment) &&
            std::tuple(move_count_, start, 0) > found_[0].Order());
  }

  bool IsFinished() const {
    return (result_.proven && options_.report == Report::kVerdict) ||
           contacts_.size() + found_.size() > kMaxContacts ||
           !budget_.status().ok();
  }

  void Prove(uint32_t segment) {
    result_.proven = true;
    workspace_.decided.Insert(segment);
    if (workspace_.log != nullptr) workspace_.log->AddTouch(segment);
  }

  template <typename MoveType>
  void AddContact(const MoveType& piece, double fraction, uint32_t segment) {
    workspace_.timed.Insert(segment);
    const double progress = piece.path.start + piece.path.span * fraction;
    SweptContact found = {
        source_->leg.At(source_->turn_t.value_or(progress), segment, false),
        move_count_, progress};
    found.contact.heading = HeadingAt(piece, fraction);
    if (source_->turn_t) {
      found.contact.heading =
          std::remainder(found.contact.heading, 2 * std::numbers::pi);
    }
    if (options_.report == Report::kAll || found_.empty()) {
      found_.push_back(found);
    } else if (found.Order() < found_[0].Order()) {
      found_[0] = found;
    }
  }

  Point2 PointTouched(const Contact& contact) const {
    const ObstacleSet set = SetOf(scene_, contact.segment);
    const uint32_t segment = contact.segment - set.first_segment;
    const Pose pose = {contact.point,
                       {std::cos(contact.heading), std::sin(contact.heading)}};
    Point2 point = NearestToFootprint(
        footprint_, ToMover(pose, set.obstacles.frame(segment)));
    const double radius = set.obstacles.radius(segment);
    if (const double gap = radius > 0 ? footprint_.SignedDistance(point) : 0;
        gap > 0) {
      point = Lerp(point, footprint_.NearestOnOutline(point),
                   std::min(radius / gap, 1.0));
    }
    return pose.FromMover(point);
  }

  const Scene& scene_;
  const Options& options_;
  const Footprint& footprint_;
  const double finest_;
  Workspace& workspace_;
  std::vector<NearbySegment>& nearby_;
  // On the current leg. For Report::kFirst, only the earliest.
  std::vector<SweptContact>& found_;
  Budget& budget_;
  std::vector<Contact>& contacts_;
  SweepResult result_;

  // Of the current move.
  uint64_t move_count_ = 0;
  const MoveSource* source_ = nullptr;
  double move_start_ = 0;
  double error_ = 0;
  double search_size_ = 0;
};

}  // namespace

SweepResult SweepFootprint(const Scene& scene, const Options& options,
                           const Motion& motion, Workspace& workspace,
                           Budget& budget, std::vector<Contact>& contacts) {
  FootprintSweep sweep(scene, options, workspace, budget, contacts);
  ForEachMove(motion, options.footprint->radius(), sweep, budget);
  sweep.ReportContacts();  // Of a leg that was cut short.
  return sweep.result();
}

}  // namespace hullcast::bezier
