// BezierCheck: does a trajectory of Bezier curves touch any segment?
//
//   Checker checker;  // One for each thread; it keeps its memory.
//   Result result;
//   HULLCAST_RETURN_IF_ERROR(checker.Check({.map = &obstacles}, {}, {curves},
//                                          budget, result));
//   if (result.verdict != Verdict::kClear) ...
//
// Curves and segments are closed sets, so touching counts. With a clearance, to
// touch is to come within it.
//
//  (1) kClear is a guarantee under both methods, rounding included.
//  (2) kCollision, and every contact that says so, is proven.
//  (3) The exact method decides every pair, with or without a clearance:
//      its contacts with segments are exactly the touching pairs, and each `t`
//      is within kTimeTolerance of the pair's first.
//  (4) The hull method's contacts include every touching pair, and each `t` is
//      no later than the pair's first.
//  (5) Contacts are ordered along the trajectory, then by segment.
//  (6) A gap between one curve and the next is checked as a straight line.
//  (7) Answers do not depend on the instruction set, on earlier queries, or on
//      how the obstacles were decomposed.
//  (8) If the trajectory starts in a blocked area, and not on that area's
//      border, one more contact comes before all others: it is at t = 0, and is
//      marked `inside`. This is exact under both methods.
//
// With a footprint, "the trajectory" is the whole area that the polygon sweeps,
// padded by the clearance. The method has no effect. (1), (2) and (5) to (8)
// hold, and in place of the rest:
//
//  (9) The verdict is kPossible, or a contact is unproven, only if the gap is
//      narrower than the tolerance, or than rounding error: up to 1e-9 of the
//      size of the scene, and beside a cusp 1e-4 of the footprint's radius.
// (10) The contacts include every touching pair. Each gives a pose that is no
//      later than the pair's first, and is within the tolerance of touching.
//
// The mover turns as follows.
//
//  - On a curve with headings, it follows them. It holds the last across a gap.
//  - On any other curve or gap, it faces along the tangent.
//  - Where it has no tangent it holds its heading: on a curve that is a point,
//    across a gap that is only rounding error, and at a standstill, which is a
//    speed under about kStandstill of the curve's greatest. Before its first
//    heading it faces as it will then, and if it never has one, along +x.
//  - Where the heading jumps, it turns on the spot, the short way round. A half
//    turn is checked both ways. That is a corner within kHalfTurnTolerance of
//    pi, or a cusp: a standstill across which it turns more than a right angle.

#ifndef HULLCAST_CORE_BEZIER_CHECK_H_
#define HULLCAST_CORE_BEZIER_CHECK_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/base/batch.h"
#include "core/base/budget.h"
#include "core/bezier/layout.h"
#include "core/bezier/piece.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// The worst case. Unless the curve only grazes, times are good to about 1e-14.
inline constexpr double kTimeTolerance = 0x1p-24;
inline constexpr int kDefaultHullDepth = 16;
inline constexpr int kMaxHullDepth = kMaxHalvings;
// For one trajectory.
inline constexpr size_t kMaxContacts = size_t{1} << 20;

// With a footprint: the tolerance, as a share of its radius, if none is given.
inline constexpr double kDefaultFootprintTolerance = 1e-3;
inline constexpr double kStandstill = 0x1p-30;
// These two are in radians.
inline constexpr double kHalfTurnTolerance = 1e-6;
inline constexpr double kMaxHeading = 1e6;

// From 1 to kMaxDegree + 1 control points.
using Curve = absl::Span<const Point2>;
using Trajectory = absl::Span<const Curve>;
using Cubic = std::array<Point2, 4>;

// Radians from +x towards +y: up to kMaxDegree + 1 control values of a Bezier
// function of a curve's t. With none, the mover faces along the tangent.
using Headings = absl::Span<const double>;

// A trajectory, and how a footprint turns on it.
struct Motion {
  Trajectory curves;
  // One entry for each curve, or none at all.
  absl::Span<const Headings> headings{};
};

class Footprint;
class Obstacles;

// What a trajectory is checked against. Any part may be missing. Segments are
// numbered through the parts, in this order.
struct Scene {
  const Obstacles* map = nullptr;
  const Obstacles* extra = nullptr;
  // See live_obstacles.h.
  const Obstacles* polygons = nullptr;
  const Obstacles* discs = nullptr;
};

enum class Method { kExact, kHull };
enum class Report { kAll, kFirst, kVerdict };

struct Options {
  Method method = Method::kExact;
  Report report = Report::kAll;
  // The mover's radius, or the padding of its footprint.
  double clearance = 0;
  // Whether to fill in Result::nearest.
  bool distance = false;
  // The hull method subdivides a curve at most `max_depth` times, and not once
  // a piece's whole hull is within `tolerance` of touching.
  int max_depth = kDefaultHullDepth;
  double tolerance = 0;
  // Whether to fill in Result::nearest, its signed fields included.
  bool signed_distance = false;
  // The mover's shape, if it is not a disc. It must outlive the check. With a
  // footprint, a `tolerance` of 0 stands for the default.
  const Footprint* footprint = nullptr;
};

inline bool WantsNearest(const Options& options) {
  return options.distance || options.signed_distance;
}

// The widest gap that may be reported as a possible contact.
double ToleranceOf(const Options& options);
// Nothing further than this from the trajectory can be a contact.
double ReachOf(const Options& options);

enum class Verdict : uint32_t {
  kClear = 1,
  kCollision = 2,
  // The hull method, or a footprint's sweep, could neither prove nor rule out
  // touching a segment.
  kPossible = 3,
  // Touches no segment, but lies in a blocked area.
  kInside = 4,
};

// A point of a trajectory, and the segment that it touches or is nearest to.
struct Contact {
  uint32_t curve = 0;
  // On the straight line from this curve's end to the next one's start.
  bool in_gap = false;
  double t = 0;
  uint32_t segment = 0;
  // On the trajectory, at `t`.
  Point2 point{};
  bool proven = false;
  // The trajectory starts in a blocked area: of several, the one with the
  // lowest number. `segment` is that area's first, which need not be touched,
  // or kNoSegment if the area is the whole plane.
  bool inside = false;
  // These two are only among solids, where BandScene sets them and renumbers
  // `segment`. A contact with one of Scene::polygons or Scene::discs is live,
  // and its number then counts from the first of those.
  bool is_live = false;
  uint32_t solid = 0;
  // With a footprint: the mover's heading there, and the point of the obstacle
  // that it touches.
  double heading = 0;
  Point2 obstacle_point{};

  friend bool operator==(const Contact&, const Contact&) = default;
};

struct Nearest {
  // From the trajectory itself, whatever the clearance or footprint. It is 0 if
  // and only if they touch, and otherwise off by at most about 1e-12 of the
  // size of the curve, the segment and the space between them.
  double distance = 0;
  // With a signed distance, this is where that is least, and its
  // `obstacle_point` is the nearest point of a border.
  Contact where{};
  // The least along the trajectory itself. In a blocked area or a disc it is
  // minus the distance to the border of their union, to within about 1e-9 of
  // the curve's size, or minus infinity if they cover the plane.
  double signed_distance = 0;
  // The unit direction in which the signed distance grows, at `where`. If
  // several borders are equally near, it is that of one of them.
  Point2 gradient{};

  friend bool operator==(const Nearest&, const Nearest&) = default;
};

struct Result {
  Verdict verdict = Verdict::kPossible;
  std::vector<Contact> contacts;
  // If asked for, and there is any segment.
  std::optional<Nearest> nearest;

  friend bool operator==(const Result&, const Result&) = default;
};

// Errors name the field.
absl::Status Validate(const Options& options);
absl::Status Validate(Trajectory trajectory);
absl::Status Validate(const Motion& motion, const Options& options);

// The bounds of the control points that are InRange().
Rect BoundsOf(Trajectory trajectory);

class WorkLog;
struct Workspace;

// Reuses its buffers, so that after the first few calls only exact arithmetic
// allocates.
class Checker {
 public:
  Checker();
  ~Checker();

  // Fails on bad input, or if `budget` runs out. Headings require a footprint.
  absl::Status Check(const Scene& scene, const Options& options,
                     const Motion& motion, Budget& budget, Result& result);

  // Check() for each cubic alone, several times as fast. Requires as many
  // results as cubics.
  absl::Status CheckCubics(const Scene& scene, const Options& options,
                           absl::Span<const Cubic> cubics,
                           absl::Span<Result> results, Budget& budget,
                           ListName list = {"cubics"});

  // How many times a piece of a curve has been compared with a segment.
  uint64_t segments_tested() const;

  // Check() records its work in `log`, until that is set to null.
  void set_log(WorkLog* log);

 private:
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_CHECK_H_
