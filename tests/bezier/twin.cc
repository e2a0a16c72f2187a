#include "tests/bezier/twin.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/bezier/exact_contact.h"
#include "core/geometry/predicates.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/status.h"

namespace hullcast::bezier {
namespace {

using TimeBySegment = std::map<uint32_t, double>;

TimeBySegment TestEverySegment(const Layout& layout, const Points& curve,
                               double clearance) {
  Rect box;
  for (const Point2 point : curve) box = box.Including(point);
  box = box.Grown(2 * clearance);
  TimeBySegment contacts;
  for (uint32_t i = 0; i < layout.segments.size(); ++i) {
    const Segment2& segment = layout.segments[i];
    const Rect other = Rect::Around(segment.a, segment.b);
    if (other.low.x > box.high.x || other.high.x < box.low.x ||
        other.low.y > box.high.y || other.high.y < box.low.y) {
      continue;
    }
    Budget budget;
    const auto t = ExactFirstContact(curve, segment, clearance, true, budget);
    EXPECT_OK(budget.status());
    if (t) contacts[i] = *t;
  }
  return contacts;
}

// The areas that hold `point`, by a ray cast against every segment in rational
// arithmetic.
std::set<uint32_t> AreasAround(const Layout& layout, Point2 point) {
  std::set<uint32_t> areas = {layout.unbounded_area};
  for (size_t i = 0; i < layout.owners.size(); ++i) {
    auto [low, high] = layout.segments[i];
    if (low.y > high.y) std::swap(low, high);
    const uint32_t area = layout.owners[i].area;
    if (low.y <= point.y && point.y < high.y && area != Owner::kNoArea &&
        ExactOrientation(low, high, point) > 0 && areas.erase(area) == 0) {
      areas.insert(area);
    }
  }
  areas.erase(Owner::kNoArea);
  return areas;
}

// The contact that a trajectory from `start` must have first, if any.
std::optional<Contact> InsideContact(const Layout& layout, Point2 start) {
  std::set<uint32_t> areas = AreasAround(layout, start);
  if (areas.empty()) return std::nullopt;
  for (const auto& [segment, t] : TestEverySegment(layout, {start}, 0)) {
    areas.erase(layout.owners[segment].area);
  }
  if (areas.empty()) return std::nullopt;
  const auto first =
      std::ranges::find(layout.owners, *areas.begin(), &Owner::area);
  return Contact{
      .segment = first == layout.owners.end()
                     ? kNoSegment
                     : static_cast<uint32_t>(first - layout.owners.begin()),
      .point = start,
      .proven = true,
      .inside = true};
}

// Removes `inside` from the front of the contacts. False if it is not there, or
// if any other contact is marked so.
bool TakeInside(const std::optional<Contact>& inside, Result& result) {
  std::vector<Contact>& contacts = result.contacts;
  if (inside) {
    if (contacts.empty() || contacts.front() != *inside) return false;
    contacts.erase(contacts.begin());
  }
  return std::ranges::none_of(contacts, &Contact::inside);
}

// These two return what is wrong, or nothing.

std::string ExactMethodFault(const Scene& scene, const Points& curve,
                             double clearance, const TimeBySegment& truth,
                             const std::optional<Contact>& inside,
                             Verdict verdict) {
  const auto ask = [&](Report report) {
    return Check(scene, {curve}, {.report = report, .clearance = clearance});
  };
  Result all = ask(Report::kAll);
  if (all.verdict != verdict) return "wrong verdict";
  std::vector<Contact> wanted = all.contacts;
  if (!wanted.empty()) wanted.resize(1);
  if (!TakeInside(inside, all)) return "wrong inside contact";
  if (all.contacts.size() != truth.size()) return "wrong number of contacts";
  TimeBySegment unseen = truth;
  for (const Contact& contact : all.contacts) {
    const auto entry = unseen.extract(contact.segment);
    if (!entry || !contact.proven) return "a contact is false or repeated";
    if (!(std::abs(entry.mapped() - contact.t) <= kTimeTolerance)) {
      return "wrong t";
    }
  }
  if (!std::ranges::is_sorted(all.contacts, {}, &Contact::t)) return "unsorted";
  const Result first = ask(Report::kFirst);
  if (first.verdict != verdict || first.contacts != wanted) {
    return "wrong first";
  }
  const Result alone = ask(Report::kVerdict);
  if (alone.verdict != verdict || !alone.contacts.empty()) {
    return "wrong verdict alone";
  }
  return "";
}

std::string HullMethodFault(const Scene& scene, const Points& curve,
                            const Options& options, TimeBySegment truth,
                            const std::optional<Contact>& inside,
                            Verdict verdict) {
  Result hull = Check(scene, {curve}, options);
  if (!TakeInside(inside, hull)) return "wrong inside contact from hulls";
  if (hull.verdict != verdict && hull.verdict != Verdict::kPossible) {
    return "wrong hull verdict";
  }
  for (const Contact& contact : hull.contacts) {
    const auto entry = truth.extract(contact.segment);
    if (!entry && contact.proven) return "hulls prove a false contact";
    if (entry && contact.t > entry.mapped()) return "hulls are late";
  }
  return truth.empty() ? "" : "hulls miss a contact";
}

}  // namespace

Obstacles Make(Layout layout) {
  return Obstacles::Make(std::move(layout)).value();
}

Result Check(const Scene& scene, const std::vector<Points>& trajectory,
             const Options& options) {
  // Shared, so that anything left over from one query would spoil another.
  static Checker checker;
  const std::vector<Curve> curves(trajectory.begin(), trajectory.end());
  Budget budget;
  Result result;
  EXPECT_OK(checker.Check(scene, options, {.curves = curves}, budget, result));
  return result;
}

double DistanceTo(const Segment2& segment, Point2 point) {
  const Point2 step = segment.b - segment.a;
  const Point2 offset = point - segment.a;
  const double t =
      segment.a == segment.b ? 0 : Dot(offset, step) / Dot(step, step);
  return Length(offset - step * std::clamp(t, 0.0, 1.0));
}

testing::AssertionResult AgreesWithEverySegment(const Obstacles& obstacles,
                                                const Points& curve,
                                                double clearance) {
  const Scene scene = {.map = &obstacles};
  const auto truth = TestEverySegment(obstacles.layout(), curve, clearance);
  const Verdict verdict = !truth.empty() ? Verdict::kCollision
                          : !AreasAround(obstacles.layout(), curve[0]).empty()
                              ? Verdict::kInside
                              : Verdict::kClear;
  const auto inside = InsideContact(obstacles.layout(), curve[0]);
  std::string fault =
      ExactMethodFault(scene, curve, clearance, truth, inside, verdict);
  for (const int depth : {0, 3, kDefaultHullDepth}) {
    const Options options = {
        .method = Method::kHull, .clearance = clearance, .max_depth = depth};
    fault += HullMethodFault(scene, curve, options, truth, inside, verdict);
  }
  if (fault.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << fault << " for " << Describe(curve) << ", clearance " << clearance;
}

testing::AssertionResult BatchAgrees(const Scene& scene,
                                     const std::vector<Points>& cubics,
                                     const Options& options) {
  std::vector<Cubic> batch;
  std::vector<Result> wanted;
  for (const Points& curve : cubics) {
    batch.push_back({curve[0], curve[1], curve[2], curve[3]});
    wanted.push_back(Check(scene, {curve}, options));
  }
  std::string faults;
  test::ForEachInstructionSet([&] {
    Budget budget;
    std::vector<Result> results(batch.size());
    EXPECT_OK(Checker().CheckCubics(scene, options, batch,
                                    absl::MakeSpan(results), budget));
    for (size_t i = 0; i < batch.size(); ++i) {
      if (results[i] != wanted[i]) faults += Describe(cubics[i]) + "\n";
    }
  });
  if (faults.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "at clearance " << options.clearance << " the batch differs for\n"
         << faults;
}

Points RandomCurve(std::mt19937_64& random, const Rect& bounds, double length,
                   int degree) {
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  Points curve = {{between(bounds.low.x, bounds.high.x),
                   between(bounds.low.y, bounds.high.y)}};
  double heading = between(0, 2 * std::numbers::pi);
  for (int i = 0; i < degree; ++i) {
    heading += between(-1, 1);
    const double step = length / degree * between(0.5, 1.5);
    curve.push_back(curve.back() +
                    Point2{std::cos(heading), std::sin(heading)} * step);
  }
  return curve;
}

std::string Describe(const Points& curve) {
  std::string text;
  for (const auto& [x, y] : curve) {
    absl::StrAppendFormat(&text, "{%.17g, %.17g}, ", x, y);
  }
  return text;
}

}  // namespace hullcast::bezier
