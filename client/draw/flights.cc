#include "client/draw/flights.h"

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

// Takes a point on the leg that follows a flight's stop to a panel's world.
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

// The first place after the start where a flight strikes something or ends.
size_t FirstEvent(const Flight& flight) {
  return std::ranges::find(flight.stops.begin() + 1, flight.stops.end(),
                           Stop::Role::kEvent, &Stop::role) -
         flight.stops.begin();
}

std::vector<Vec3d> Parabola(const Stop& from, const Stop& to,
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

// The flights as one view shows them.
class Sketch {
 public:
  Sketch(const Flights& flights, const Mover& mover, View view)
      : flights_(flights), mover_(mover), view_(std::move(view)) {}

  // All that the box sweeps.
  Rect Content() const {
    Rect bounds = BoxAt(0, flights_.start);
    const auto include = [&](const Rect& more) {
      bounds = bounds.Including(more.low).Including(more.high);
    };
    if (flights_.target) include(BoxAt(0, *flights_.target));
    for (const Flight& flight : flights_.flights) {
      for (size_t leg = 0; leg + 1 < flight.stops.size(); ++leg) {
        for (const Vec3d point :
             Parabola(flight.stops[leg], flight.stops[leg + 1],
                      mover_.acceleration)) {
          include(BoxAt(leg, point));
        }
      }
    }
    return bounds;
  }

  void Draw(Panel& panel) const {
    panel.DrawEdged(mover_.capsule ? pens::kStartCapsule : pens::kStartBox,
                    BodyPath(panel, 0, flights_.start));
    for (const Flight& flight : flights_.flights) DrawPath(flight, panel);
    if (flights_.target) {
      panel.Mark(pens::kGoal, {view_(0, *flights_.target)}, 7);
    }
    panel.Mark(pens::kStart, {view_(0, flights_.start)}, 4);
    for (const Flight& flight : flights_.flights) {
      for (size_t i = 1; i < flight.stops.size(); ++i) {
        DrawStop(flight.stops[i], i - 1, panel);
      }
    }
  }

  // Later stops crowd together, and so do the strikes of many blocked arcs.
  void LabelTimes(Panel& panel) const {
    constexpr size_t kMostStops = 4;
    for (const Flight& flight : flights_.flights) {
      if (flight.intended && flights_.flights.size() > kMostStops) continue;
      size_t events = 1;
      for (size_t i = 1; i < flight.stops.size() && events < kMostStops; ++i) {
        if (flight.stops[i].role != Stop::Role::kEvent) continue;
        ++events;
        panel.Label(view_(i - 1, flight.stops[i].position),
                    absl::StrFormat("%.3g s", flight.stops[i].time));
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

  void AddLeg(const Stop& from, const Stop& to, size_t leg, const Panel& panel,
              Path& path) const {
    std::vector<Point2> line;
    for (const Vec3d point : Parabola(from, to, mover_.acceleration)) {
      line.push_back(view_(leg, point));
    }
    path.AddLine(panel.ToPixels(line));
  }

  void DrawPath(const Flight& flight, Panel& panel) const {
    const size_t flown =
        flights_.is_curve ? FirstEvent(flight) : flight.stops.size();
    Path path;
    Path rest;
    for (size_t leg = 0; leg + 1 < flight.stops.size(); ++leg) {
      AddLeg(flight.stops[leg], flight.stops[leg + 1], leg, panel,
             leg < flown ? path : rest);
    }
    panel.DrawEdged(flights_.is_curve ? pens::kPath
                    : flight.intended ? pens::kBlockedArc
                                      : pens::kArc,
                    path);
    if (flight.intended) {
      AddLeg(flight.stops.back(), *flight.intended, 0, panel, rest);
    }
    panel.Draw(pens::kUnflown, rest);
  }

  const Pen& BodyPen(const Stop& stop) const {
    if (stop.role == Stop::Role::kNearest) return pens::kNearestBody;
    if (mover_.capsule) {
      return stop.solid ? pens::kStrikeCapsule : pens::kEndCapsule;
    }
    return stop.solid ? pens::kStrikeBox : pens::kEndBox;
  }

  void DrawStop(const Stop& stop, size_t leg, Panel& panel) const {
    if (stop.role == Stop::Role::kOnCurve) return;
    const Point2 place = view_(leg, stop.position);
    panel.Draw(BodyPen(stop), BodyPath(panel, leg, stop.position));

    const Frame& frame = panel.frame();
    const Rect box = BoxAt(leg, stop.position);
    panel.Reserve(
        Rect::Around(frame.ToPixels(box.low), frame.ToPixels(box.high)));
    // An arrow that is shorter the more it points at the viewer.
    constexpr double kLength = 38;
    const Point2 tail = frame.ToPixels(place);
    const Point2 tip = frame.ToPixels(
        view_(leg, stop.position + stop.normal * (kLength / frame.scale)));
    if (const double length = Length(tip - tail); length > kLength / 4) {
      panel.Reserve(Rect::Around(tail, tip).Grown(3));
      const Point2 back = (tail - tip) * (7 / length);
      const Point2 aside = Point2{back.y, -back.x} * 0.5;
      panel.DrawEdged(pens::kNormal, Path()
                                         .AddLine({tail, tip})
                                         .AddLine({tip + back + aside, tip,
                                                   tip + back - aside}));
    }
    panel.Mark(stop.role == Stop::Role::kNearest ? pens::kNearest
               : stop.solid                      ? pens::kStrike
                                                 : pens::kEnd,
               {place}, 4);
  }

  const Flights& flights_;
  const Mover& mover_;
  View view_;
};

// The points that the view from the side is cut through.
std::vector<Vec3d> Route(const Flights& flights) {
  if (flights.flights.empty()) {
    return {flights.start, flights.target.value_or(flights.start)};
  }
  const Flight& first = flights.flights.front();
  if (first.intended) return {flights.start, first.intended->position};
  if (flights.target) return {flights.start, first.stops.back().position};
  std::vector<Vec3d> route;
  route.reserve(first.stops.size());
  for (const Stop& stop : first.stops) route.push_back(stop.position);
  return route;
}

std::vector<Identity> StruckBy(const Flights& flights) {
  std::vector<Identity> struck;
  for (const Flight& flight : flights.flights) {
    // What it starts in and, of a bouncing flight, only the first strike.
    for (const Stop& stop :
         {flight.stops[0], flight.stops[FirstEvent(flight)]}) {
      if (stop.solid) struck.push_back(*stop.solid);
    }
  }
  return struck;
}

// Each convex piece of those solids, whatever is over it.
void OutlineFromAbove(const Model& model, absl::Span<const Identity> solids,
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
Flights WithPlanAxes(UpAxis up, Flights flights) {
  const auto swap = [&](Vec3d& vector) { vector = SwapPlanAxes(up, vector); };
  swap(flights.start);
  if (flights.target) swap(*flights.target);
  for (Flight& flight : flights.flights) {
    if (flight.intended) swap(flight.intended->position);
    for (Stop& stop : flight.stops) {
      swap(stop.position);
      swap(stop.normal);
      if (stop.acceleration) swap(*stop.acceleration);
    }
  }
  return flights;
}

}  // namespace

absl::StatusOr<std::string> DrawFlights(const Job& job,
                                        const Flights& in_map_axes) {
  const Flights flights = WithPlanAxes(UpOf(job.map), in_map_axes);
  v1::GetShapesRequest request;
  *request.mutable_trace() = flights.settings;
  HULLCAST_ASSIGN_OR_RETURN(const Mover mover, FetchMover(job, request));

  const Section section(Route(flights), IsLeftHanded(job.map));
  const Sketch above(flights, mover, [](size_t /*leg*/, Vec3d point) {
    return FromAbove(point);
  });
  const Sketch aside(flights, mover, [&](size_t leg, Vec3d point) {
    return section.camera(flights.target ? 0 : leg).Project(point);
  });
  const Rect footprint = above.Content();
  const Rect profile = aside.Content();
  // Even a flight that goes nowhere is shown among its surroundings.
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

  const std::vector<Identity> struck = StruckBy(flights);
  DrawPlan(model, job.map, {profile.low.y, profile.high.y}, plan);
  OutlineFromAbove(model, struck, plan);
  above.Draw(plan);
  section.Draw(model, mover.box, struck, side);
  if (!flights.is_curve) section.DrawTurns(side);
  aside.Draw(side);
  if (!flights.is_curve) aside.LabelTimes(side);
  return Page(job.heading, {std::move(plan), std::move(side)});
}

}  // namespace hullcast::draw
