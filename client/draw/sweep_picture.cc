#include "client/draw/sweep_picture.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <utility>

#include "absl/strings/str_format.h"
#include "client/draw/plan.h"
#include "client/draw/section.h"
#include "core/base/status.h"
#include "core/geometry/convex_hull.h"

namespace hullcast::draw {
namespace {

constexpr Point2 kPlanSize = {420, 400};
constexpr Point2 kSideSize = {540, 400};

// Takes a point on the leg that follows a sweep's waypoint to a panel's world.
using View = std::function<Point2(size_t leg, Vec3d point)>;

struct Mover {
  struct Capsule {
    Vec3d ends[2];
    double radius;
  };

  Vec3d acceleration;
  // With a capsule, its AABB.
  Box3d box;
  std::optional<Capsule> capsule{};
};

// The first place after the start where a sweep strikes something or ends.
size_t FirstEvent(const Sweep& sweep) {
  return std::ranges::find(sweep.waypoints.begin() + 1, sweep.waypoints.end(),
                           Waypoint::Role::kEvent, &Waypoint::role) -
         sweep.waypoints.begin();
}

std::vector<Vec3d> Parabola(const Waypoint& from, const Waypoint& to,
                            Vec3d acceleration) {
  constexpr int kChords = 40;
  acceleration = to.acceleration.value_or(acceleration);
  if (acceleration == Vec3d{}) return {from.position, to.position};
  const double duration = to.time - from.time;
  std::vector<Vec3d> points;
  for (int i = 0; i <= kChords; ++i) {
    const double s = static_cast<double>(i) / kChords;
    points.push_back(from.position + (to.position - from.position) * s -
                     acceleration * (duration * duration * s * (1 - s) / 2));
  }
  return points;
}

// The sweeps as one view shows them.
class SweepView {
 public:
  SweepView(const SweepPicture& picture, const Mover& mover, View view)
      : picture_(picture), mover_(mover), view_(std::move(view)) {}

  // All that the box sweeps.
  Rect Content() const {
    Rect bounds = BoxAt(0, picture_.start);
    const auto include = [&](const Rect& more) {
      bounds = bounds.Including(more.low).Including(more.high);
    };
    if (picture_.target) include(BoxAt(0, *picture_.target));
    for (const Sweep& sweep : picture_.sweeps) {
      for (size_t leg = 0; leg + 1 < sweep.waypoints.size(); ++leg) {
        for (const Vec3d point :
             Parabola(sweep.waypoints[leg], sweep.waypoints[leg + 1],
                      mover_.acceleration)) {
          include(BoxAt(leg, point));
        }
      }
    }
    return bounds;
  }

  void Draw(Panel& panel) const {
    panel.DrawEdged(mover_.capsule ? pens::kStartCapsule : pens::kStartBox,
                    BodyPath(panel, 0, picture_.start));
    for (const Sweep& sweep : picture_.sweeps) DrawPath(sweep, panel);
    if (picture_.target) {
      panel.Mark(pens::kGoal, {view_(0, *picture_.target)}, 7);
    }
    panel.Mark(pens::kStart, {view_(0, picture_.start)}, 4);
    for (const Sweep& sweep : picture_.sweeps) {
      for (size_t i = 1; i < sweep.waypoints.size(); ++i) {
        DrawWaypoint(sweep.waypoints[i], i - 1, panel);
      }
    }
  }

  // Later waypoints crowd together, and so do the strikes of many blocked arcs.
  void LabelTimes(Panel& panel) const {
    constexpr size_t kMostWaypoints = 4;
    for (const Sweep& sweep : picture_.sweeps) {
      if (sweep.intended && picture_.sweeps.size() > kMostWaypoints) continue;
      size_t events = 1;
      for (size_t i = 1; i < sweep.waypoints.size() && events < kMostWaypoints;
           ++i) {
        if (sweep.waypoints[i].role != Waypoint::Role::kEvent) continue;
        ++events;
        panel.Label(view_(i - 1, sweep.waypoints[i].position),
                    absl::StrFormat("%.3g s", sweep.waypoints[i].time));
      }
    }
  }

 private:
  Rect BoxAt(size_t leg, Vec3d position) const {
    const auto [mins, maxs] = mover_.box;
    Rect outline;
    for (const Vec3d corner : {mins, maxs, Vec3d{mins.x, maxs.y, mins.z},
                               Vec3d{maxs.x, mins.y, maxs.z}}) {
      outline = outline.Including(view_(leg, position + corner));
    }
    return outline;
  }

  Path CapsulePath(const Mover::Capsule& capsule, const Panel& panel,
                   size_t leg, Vec3d position) const {
    constexpr int kSides = 32;
    std::vector<Point2> rims;
    for (const Vec3d& end : capsule.ends) {
      for (int i = 0; i < kSides; ++i) {
        const double angle = 2 * std::numbers::pi * i / kSides;
        rims.push_back(view_(leg, position + end) +
                       Point2{std::cos(angle), std::sin(angle)} *
                           capsule.radius);
      }
    }
    return Path().AddPolygon(ConvexHull(panel.ToPixels(rims)));
  }

  // Empty for a point.
  Path BodyPath(const Panel& panel, size_t leg, Vec3d position) const {
    if (mover_.box == Box3d{}) return {};
    if (mover_.capsule) {
      return CapsulePath(*mover_.capsule, panel, leg, position);
    }
    const auto [low, high] = BoxAt(leg, position);
    return Path().AddRect(
        {panel.frame().ToPixels(low), panel.frame().ToPixels(high)});
  }

  void AddLeg(const Waypoint& from, const Waypoint& to, size_t leg,
              const Panel& panel, Path& path) const {
    std::vector<Point2> line;
    for (const Vec3d point : Parabola(from, to, mover_.acceleration)) {
      line.push_back(view_(leg, point));
    }
    path.AddLine(panel.ToPixels(line));
  }

  void DrawPath(const Sweep& sweep, Panel& panel) const {
    const size_t flown =
        picture_.is_curve ? FirstEvent(sweep) : sweep.waypoints.size();
    Path path;
    Path rest;
    for (size_t leg = 0; leg + 1 < sweep.waypoints.size(); ++leg) {
      AddLeg(sweep.waypoints[leg], sweep.waypoints[leg + 1], leg, panel,
             leg < flown ? path : rest);
    }
    panel.DrawEdged(picture_.is_curve ? pens::kPath
                    : sweep.intended  ? pens::kBlockedArc
                                      : pens::kArc,
                    path);
    if (sweep.intended) {
      AddLeg(sweep.waypoints.back(), *sweep.intended, 0, panel, rest);
    }
    panel.Draw(pens::kUnflown, rest);
  }

  const Pen& BodyPen(const Waypoint& waypoint) const {
    if (waypoint.role == Waypoint::Role::kNearest) return pens::kNearestBody;
    if (mover_.capsule) {
      return waypoint.solid ? pens::kStrikeCapsule : pens::kEndCapsule;
    }
    return waypoint.solid ? pens::kStrikeBox : pens::kEndBox;
  }

  void DrawWaypoint(const Waypoint& waypoint, size_t leg, Panel& panel) const {
    if (waypoint.role == Waypoint::Role::kOnCurve) return;
    const Point2 place = view_(leg, waypoint.position);
    panel.Draw(BodyPen(waypoint), BodyPath(panel, leg, waypoint.position));

    const Frame& frame = panel.frame();
    const Rect box = BoxAt(leg, waypoint.position);
    panel.Reserve(
        Rect::Around(frame.ToPixels(box.low), frame.ToPixels(box.high)));
    // An arrow that is shorter the more it points at the viewer.
    constexpr double kLength = 38;
    const Point2 tail = frame.ToPixels(place);
    const Point2 tip = frame.ToPixels(view_(
        leg, waypoint.position + waypoint.normal * (kLength / frame.scale)));
    if (const double length = Length(tip - tail); length > kLength / 4) {
      panel.Reserve(Rect::Around(tail, tip).Grown(3));
      const Point2 back = (tail - tip) * (7 / length);
      const Point2 aside = Point2{back.y, -back.x} * 0.5;
      panel.DrawEdged(pens::kNormal, Path()
                                         .AddLine({tail, tip})
                                         .AddLine({tip + back + aside, tip,
                                                   tip + back - aside}));
    }
    panel.Mark(waypoint.role == Waypoint::Role::kNearest ? pens::kNearest
               : waypoint.solid                          ? pens::kStrike
                                                         : pens::kEnd,
               {place}, 4);
  }

  const SweepPicture& picture_;
  const Mover& mover_;
  View view_;
};

// The points that the view from the side is cut through.
std::vector<Vec3d> Route(const SweepPicture& picture) {
  if (picture.sweeps.empty()) {
    return {picture.start, picture.target.value_or(picture.start)};
  }
  const Sweep& first = picture.sweeps.front();
  if (first.intended) return {picture.start, first.intended->position};
  if (picture.target) return {picture.start, first.waypoints.back().position};
  std::vector<Vec3d> route;
  route.reserve(first.waypoints.size());
  for (const Waypoint& waypoint : first.waypoints) {
    route.push_back(waypoint.position);
  }
  return route;
}

std::vector<SolidId> StruckBy(const SweepPicture& picture) {
  std::vector<SolidId> struck;
  for (const Sweep& sweep : picture.sweeps) {
    // What it starts in and, of a bouncing sweep, only the first strike.
    for (const Waypoint& waypoint :
         {sweep.waypoints[0], sweep.waypoints[FirstEvent(sweep)]}) {
      if (waypoint.solid) struck.push_back(*waypoint.solid);
    }
  }
  return struck;
}

// Each convex piece of those solids, whatever is over it.
void OutlineFromAbove(const Model& model, absl::Span<const SolidId> solids,
                      Panel& panel) {
  Path path;
  std::vector<Point2> corners;
  for (size_t i = 0; i < model.faces.size(); ++i) {
    const Face& face = model.faces[i];
    const Shape& shape = model.shapes[face.shape];
    if (shape.material == v1::MATERIAL_VOLUME ||
        std::ranges::count(solids, shape.identity) == 0) {
      continue;
    }
    for (const Vec3f& corner : model.CornersOf(face)) {
      corners.push_back(FromAbove(corner.As<double>()));
    }
    if (i + 1 < model.faces.size() && model.faces[i + 1].shape == face.shape) {
      continue;
    }
    path.AddPolygon(ConvexHull(panel.ToPixels(corners)));
    corners.clear();
  }
  panel.Draw(pens::kStruckOutline, path);
}

absl::StatusOr<Mover> FetchMover(const Job& job, v1::GetShapesRequest request) {
  request.set_map(job.map.name());
  request.set_first(UINT32_MAX);  // No shapes are wanted yet.
  HULLCAST_ASSIGN_OR_RETURN(const auto response, job.Ask(request));
  Mover mover = {InPlanAxes(job.map, response.acceleration()),
                 InPlanAxes(job.map, response.box())};
  if (request.trace().has_capsule()) {
    const v1::Capsule& capsule = request.trace().capsule();
    mover.capsule = {
        {InPlanAxes(job.map, capsule.a()), InPlanAxes(job.map, capsule.b())},
        capsule.radius()};
  }
  return mover;
}

// Its `settings` go back to the server, and so stay in the map's axes.
SweepPicture WithPlanAxes(UpAxis up, SweepPicture picture) {
  const auto swap = [&](Vec3d& vector) { vector = SwapPlanAxes(up, vector); };
  swap(picture.start);
  if (picture.target) swap(*picture.target);
  for (Sweep& sweep : picture.sweeps) {
    if (sweep.intended) swap(sweep.intended->position);
    for (Waypoint& waypoint : sweep.waypoints) {
      swap(waypoint.position);
      swap(waypoint.normal);
      if (waypoint.acceleration) swap(*waypoint.acceleration);
    }
  }
  return picture;
}

}  // namespace

absl::StatusOr<std::string> DrawSweeps(const Job& job,
                                       const SweepPicture& in_map_axes) {
  const SweepPicture picture = WithPlanAxes(UpOf(job.map), in_map_axes);
  v1::GetShapesRequest request;
  *request.mutable_trace() = picture.settings;
  HULLCAST_ASSIGN_OR_RETURN(const Mover mover, FetchMover(job, request));

  const Section section(Route(picture), IsLeftHanded(job.map));
  const SweepView above(picture, mover, [](size_t /*leg*/, Vec3d point) {
    return FromAbove(point);
  });
  const SweepView aside(picture, mover, [&](size_t leg, Vec3d point) {
    return section.camera(picture.target ? 0 : leg).Project(point);
  });
  const Rect footprint = above.Content();
  const Rect profile = aside.Content();
  // Even a sweep that goes nowhere is shown among its surroundings.
  const double margin = std::max(
      std::max(footprint.LongerSide(), profile.LongerSide()) * 0.18,
      FromAbove(InPlanAxes(job.map, job.map.bounds())).LongerSide() / 100);

  Panel plan =
      PanelFromAbove("From above", job,
                     job.region.value_or(footprint.Grown(margin)), kPlanSize);
  Panel side(
      "From the side, cut along the path",
      Frame::Around(profile.Grown(margin), kSideSize, false),
      {"distance along the ground", NameOf(UpOf(job.map)), UnitOf(job.map)});
  const Rect near = footprint.Grown(side.frame().world.LongerSide() * 0.75)
                        .Including(plan.frame().world.low)
                        .Including(plan.frame().world.high);
  HULLCAST_ASSIGN_OR_RETURN(const Model model, FetchModel(job, near, request));

  const std::vector<SolidId> struck = StruckBy(picture);
  DrawPlan(model, job.map, {profile.low.y, profile.high.y}, plan);
  OutlineFromAbove(model, struck, plan);
  above.Draw(plan);
  section.Draw(model, mover.box, struck, side);
  if (!picture.is_curve) section.DrawBends(side);
  aside.Draw(side);
  if (!picture.is_curve) aside.LabelTimes(side);
  return Page(job.heading, {std::move(plan), std::move(side)});
}

}  // namespace hullcast::draw
