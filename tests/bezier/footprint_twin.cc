#include "tests/bezier/footprint_twin.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <optional>
#include <tuple>
#include <utility>

#include "core/bezier/footprint.h"
#include "core/bezier/obstacles.h"
#include "tests/support/status.h"

namespace hullcast::bezier {
namespace {

constexpr double kPi = std::numbers::pi;

template <typename T>
T Evaluate(std::vector<T> values, double t) {
  for (size_t count = values.size() - 1; count > 0; --count) {
    for (size_t i = 0; i < count; ++i) {
      values[i] = values[i] * (1 - t) + values[i + 1] * t;
    }
  }
  return values[0];
}

struct Pose {
  Point2 position;
  double heading;
  double t;
};

Points Placed(const Points& footprint, const Pose& pose) {
  const double c = std::cos(pose.heading);
  const double s = std::sin(pose.heading);
  Points placed;
  for (const Point2 p : footprint) {
    placed.push_back(pose.position +
                     Point2{c * p.x - s * p.y, s * p.x + c * p.y});
  }
  return placed;
}

double Gap(const Points& polygon, const Segment2& segment) {
  if (IsInPolygon(polygon, segment.a)) return 0;
  const auto straddles = [](const Segment2& line, const Segment2& other) {
    const Point2 along = line.b - line.a;
    return Cross(along, other.a - line.a) * Cross(along, other.b - line.a) < 0;
  };
  double gap = Rect::kInfinity;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const Segment2 edge = {polygon[i], polygon[(i + 1) % polygon.size()]};
    if (straddles(edge, segment) && straddles(segment, edge)) return 0;
    gap = std::min({gap, DistanceTo(segment, edge.a),
                    DistanceTo(edge, segment.a), DistanceTo(edge, segment.b)});
  }
  return gap;
}

// A curve, or the gap after one, and a segment.
using PairKey = std::tuple<uint32_t, bool, uint32_t>;

struct Approach {
  double least_gap = Rect::kInfinity;
  std::optional<double> first_touch;
};

// Steps through the motion. Where a step could hide a touch, it tries the poses
// between, down to steps of `kFinestStep` of the radius.
class PoseTester {
 public:
  static constexpr double kFinestStep = 1e-5;

  PoseTester(const Obstacles& obstacles, const Drive& drive)
      : obstacles_(obstacles), drive_(drive) {
    for (const Point2 p : drive.footprint) {
      radius_ = std::max(radius_, Length(p));
    }
    for (uint32_t i = 0; i < drive.curves.size(); ++i) {
      const auto headings =
          drive.headings.empty() ? std::vector<double>() : drive.headings[i];
      AddLeg(i, false, drive.curves[i], headings);
      if (i + 1 == drive.curves.size()) break;
      const Points gap = {drive.curves[i].back(), drive.curves[i + 1].front()};
      if (gap[0] == gap[1]) continue;
      AddLeg(i, true, gap,
             headings.empty() ? headings : std::vector{headings.back()});
    }
  }

  double radius() const { return radius_; }
  const std::map<PairKey, Approach>& approaches() const { return approaches_; }

  double GapAt(const Pose& pose, uint32_t segment) const {
    return Gap(Placed(drive_.footprint, pose), obstacles_.segments()[segment]) -
           drive_.clearance - obstacles_.radius(segment);
  }

 private:
  using Path = std::function<Pose(double)>;

  void AddLeg(uint32_t curve, bool in_gap, const Points& points,
              const std::vector<double>& headings) {
    Points tangents;
    for (size_t i = 1; i < points.size(); ++i) {
      tangents.push_back(points[i] - points[i - 1]);
    }
    const bool stands = std::ranges::all_of(
        tangents, [](Point2 p) { return p == Point2{0, 0}; });
    const double held = last_ ? last_->heading : 0;
    const Path path = [&](double t) -> Pose {
      const Point2 position = Evaluate(points, t);
      if (!headings.empty()) return {position, Evaluate(headings, t), t};
      if (stands) return {position, held, t};
      Point2 tangent = Evaluate(tangents, t);
      if (tangent == Point2{0, 0}) {
        tangent = Evaluate(tangents, t == 1 ? t - 1e-12 : t + 1e-12);
      }
      return {position, std::atan2(tangent.y, tangent.x), t};
    };
    const Rect reach = BoundsOf({Curve(points)})
                           .Grown(1.1 * radius_ + drive_.clearance +
                                  obstacles_.greatest_radius());
    for (uint32_t i = 0; i < obstacles_.segments().size(); ++i) {
      const auto [low, high] =
          Rect::Around(obstacles_.segments()[i].a, obstacles_.segments()[i].b);
      if (low.x > reach.high.x || high.x < reach.low.x ||
          low.y > reach.high.y || high.y < reach.low.y) {
        continue;
      }
      segment_ = i;
      approach_ = &approaches_[{curve, in_gap, i}];
      if (last_) Spin(*last_, path(0), kPi - kHalfTurnTolerance);
      Follow(path);
    }
    last_ = path(1);
  }

  // A turn of more than `half_turn` goes all the way round.
  void Spin(const Pose& from, const Pose& to, double half_turn) {
    const double turn = std::remainder(to.heading - from.heading, 2 * kPi);
    const double angle = std::abs(turn) > half_turn ? 2 * kPi : turn;
    Follow([&](double s) -> Pose {
      return {to.position, from.heading + angle * s, to.t};
    });
  }

  void Follow(const Path& path) {
    constexpr int kSteps = 61;
    for (int i = 0; i < kSteps; ++i) {
      Step(path, 1.0 * i / kSteps, (i + 1.0) / kSteps);
    }
  }

  double Try(const Pose& pose) {
    const double gap = GapAt(pose, segment_);
    approach_->least_gap = std::min(approach_->least_gap, gap);
    if (gap <= 0) {
      approach_->first_touch =
          std::min(pose.t, approach_->first_touch.value_or(1));
    }
    return gap;
  }

  void Step(const Path& path, double from, double to) {
    const Pose a = path(from);
    if (approach_->first_touch && *approach_->first_touch <= a.t) return;
    const Pose b = path(to);
    const double gap = std::min(Try(a), Try(b));
    const double step =
        Length(b.position - a.position) +
        radius_ * std::abs(std::remainder(b.heading - a.heading, 2 * kPi));
    if (step < kFinestStep * radius_ || 2 * step < gap) return;
    if (to - from < 1e-9) {
      Spin(a, b, kPi / 2);
      return;
    }
    // Off the middle, where a cusp would give a heading that is only noise.
    const double split = from + (to - from) * std::numbers::log10e;
    Step(path, from, split);
    Step(path, split, to);
  }

  const Obstacles& obstacles_;
  const Drive& drive_;
  double radius_ = 0;
  std::optional<Pose> last_;
  std::map<PairKey, Approach> approaches_;
  uint32_t segment_ = 0;
  Approach* approach_ = nullptr;
};

// What is wrong with `contact`, if anything.
std::string FaultOf(const Contact& contact, const PoseTester& twin,
                    const Obstacles& obstacles, const Drive& drive) {
  const double tolerance = kDefaultFootprintTolerance * twin.radius();
  const auto pair =
      twin.approaches().find({contact.curve, contact.in_gap, contact.segment});
  if (pair == twin.approaches().end() || pair->second.least_gap >= tolerance) {
    return "its gap is wider than the tolerance";
  }
  if (contact.proven &&
      pair->second.least_gap > PoseTester::kFinestStep * twin.radius()) {
    return "it is a false collision";
  }
  if (contact.t > pair->second.first_touch.value_or(1) + 1e-8) {
    return "it is late";
  }
  const Pose pose = {contact.point, contact.heading, contact.t};
  if (twin.GapAt(pose, contact.segment) >= tolerance) return "it is early";
  const Point2 touched = contact.obstacle_point;
  if (DistanceTo(obstacles.segments()[contact.segment], touched) >
          obstacles.radius(contact.segment) + tolerance / 100 ||
      Gap(Placed(drive.footprint, pose), {touched, touched}) >
          drive.clearance + tolerance) {
    return "its obstacle point is not touched";
  }
  return "";
}

}  // namespace

bool IsInPolygon(const Points& polygon, Point2 point) {
  bool inside = false;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const Point2 a = polygon[i];
    const Point2 b = polygon[(i + 1) % polygon.size()];
    inside ^= (a.y > point.y) != (b.y > point.y) &&
              point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x);
  }
  return inside;
}

Result Sweep(const Scene& scene, const Drive& drive, Options options) {
  const Footprint footprint = Footprint::Make(drive.footprint).value();
  options.footprint = &footprint;
  options.clearance = drive.clearance;
  const std::vector<Curve> curves(drive.curves.begin(), drive.curves.end());
  const std::vector<Headings> headings(drive.headings.begin(),
                                       drive.headings.end());
  static Checker checker;
  Budget budget;
  Result result;
  EXPECT_OK(checker.Check(scene, options, {curves, headings}, budget, result));
  return result;
}

testing::AssertionResult AgreesWithPoses(const Obstacles& obstacles,
                                         const Drive& drive, Verdict& verdict) {
  const auto failure = [&] {
    auto message = testing::AssertionFailure();
    for (const Points& curve : drive.curves) message << Describe(curve) << " ";
    return message << "with footprint " << Describe(drive.footprint) << ": ";
  };
  const PoseTester twin(obstacles, drive);
  const Result all = Sweep({&obstacles}, drive);
  verdict = all.verdict;
  std::map<PairKey, Approach> unreported = twin.approaches();
  bool is_proven = false;
  for (const Contact& contact : all.contacts) {
    if (contact.inside) continue;
    is_proven |= contact.proven;
    const std::string fault = FaultOf(contact, twin, obstacles, drive);
    if (!fault.empty()) {
      return failure() << "the contact with segment " << contact.segment
                       << " at " << contact.t << ": " << fault;
    }
    unreported.erase({contact.curve, contact.in_gap, contact.segment});
  }
  for (const auto& [pair, approach] : unreported) {
    if (!approach.first_touch) continue;
    return failure() << "segment " << std::get<2>(pair) << " is touched at "
                     << *approach.first_touch << ", and not reported";
  }
  if (is_proven != (verdict == Verdict::kCollision) ||
      all.contacts.empty() != (verdict == Verdict::kClear)) {
    return failure() << "the verdict does not match the contacts";
  }
  Result first = all;
  first.contacts.resize(std::min<size_t>(first.contacts.size(), 1));
  if (Sweep({&obstacles}, drive, {.report = Report::kFirst}) != first ||
      Sweep({&obstacles}, drive, {.report = Report::kVerdict}).verdict !=
          verdict) {
    return failure() << "the reports differ";
  }
  return testing::AssertionSuccess();
}

}  // namespace hullcast::bezier
