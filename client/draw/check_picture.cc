// A trajectory among its segments, and the work that checking it took.

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_format.h"
#include "client/draw/pictures.h"
#include "client/draw/plan.h"
#include "client/draw/planar_map.h"
#include "core/base/status.h"
#include "core/bezier/piece.h"
#include "core/bezier/segment_frame.h"
#include "hullcast/v1/records.h"

namespace hullcast::draw {
namespace {

using Points = std::vector<Point2>;

Points PointsOf(const google::protobuf::RepeatedPtrField<v1::Point>& points) {
  Points converted;
  for (const v1::Point& point : points) converted.push_back(FromProto(point));
  return converted;
}

Points Flattened(const Points& controls) {
  const int chords =
      controls.size() <= 2 ? 1 : 24 * static_cast<int>(controls.size());
  Points line;
  for (int i = 0; i <= chords; ++i) {
    line.push_back(bezier::PointAt(controls, static_cast<double>(i) / chords));
  }
  return line;
}

// The radius of the circle that is drawn round the nearest point.
double DistanceShown(const v1::Nearest& nearest) {
  const double distance = nearest.has_signed_distance()
                              ? std::abs(nearest.signed_distance())
                              : nearest.distance();
  return std::isfinite(distance) ? distance : 0;
}

Panel PanelFor(const Job& job, const v1::BezierCheckRequest& request,
               const v1::CheckResult& result,
               const v1::ExplainCheckResponse& work) {
  Rect content;
  for (const v1::Curve& curve : request.trajectories(0).curves()) {
    content = Including(content, PointsOf(curve.control_points()));
  }
  for (const v1::Polygon& pose : work.poses()) {
    content = Including(content, PointsOf(pose.corners()));
  }
  content = content.Grown(
      std::max(request.clearance(), DistanceShown(result.nearest())));
  double margin = content.LongerSide() * 0.15;
  if (margin == 0) margin = 1;  // It is a point.
  content = job.region.value_or(content.Grown(margin));
  constexpr double kWidth = 900;
  const Point2 extent = content.high - content.low;
  const double height =
      std::round(std::clamp(kWidth * (extent.y / extent.x), 360.0, 620.0));
  return PanelFromAbove("", job, content, {kWidth, height});
}

void DrawPolygons(
    const Pen& pen,
    const google::protobuf::RepeatedPtrField<v1::Polygon>& polygons,
    Panel& panel) {
  Path path;
  for (const v1::Polygon& polygon : polygons) {
    const Points corners = panel.ToPixels(PointsOf(polygon.corners()));
    const Rect bounds = Including({}, corners);
    // The hull method goes on halving long after there is nothing to see.
    if (bounds.LongerSide() >= 1 &&
        Overlap(bounds, {{0, 0}, panel.frame().size})) {
      path.AddPolygon(corners);
    }
  }
  panel.Draw(pen, path);
}

void DrawSegments(
    const Pen& pen,
    const google::protobuf::RepeatedPtrField<v1::Segment>& segments,
    Panel& panel) {
  Path path;
  for (const v1::Segment& segment : segments) {
    const Point2 a = FromProto(segment.a());
    const Point2 b = FromProto(segment.b());
    if (Overlap(Rect::Around(a, b), panel.frame().world)) {
      path.AddLine(panel.ToPixels({a, b}));
    }
  }
  panel.Draw(pen, path);
}

// What is solid within the band, among the floors beneath it.
absl::Status DrawBand(const Job& job, const v1::BezierCheckRequest& check,
                      Panel& panel) {
  v1::GetShapesRequest request;
  v1::ParabolicTraceRequest& settings = *request.mutable_trace();
  settings.mutable_acceleration();
  settings.set_blocked_by(check.blocked_by());
  if (check.has_contents_mask()) {
    settings.set_contents_mask(check.contents_mask());
  }
  settings.set_world_only(check.world_only());
  *settings.mutable_placements() = check.placements();
  HULLCAST_ASSIGN_OR_RETURN(const Model model,
                            FetchModel(job, panel.frame().world, request));
  DrawPlan(model, job.map,
           {check.heights().low(), check.heights().high(), true}, panel);
  return absl::OkStatus();
}

void DrawTrajectory(const v1::BezierCheckRequest& request, Panel& panel) {
  Path controls;
  Path curves;
  Path gaps;
  Points whole;
  for (const v1::Curve& curve : request.trajectories(0).curves()) {
    const Points points = PointsOf(curve.control_points());
    const Points line = Flattened(points);
    if (points.size() > 2) controls.AddLine(panel.ToPixels(points));
    if (!whole.empty() && whole.back() != line.front()) {
      gaps.AddLine(panel.ToPixels({whole.back(), line.front()}));
    }
    curves.AddLine(panel.ToPixels(line));
    whole.insert(whole.end(), line.begin(), line.end());
  }
  if (request.clearance() > 0 && request.footprint().empty()) {
    panel.DrawBand(pens::kClearance, Path().AddLine(panel.ToPixels(whole)),
                   request.clearance());
  }
  panel.Draw(pens::kControls, controls);
  panel.Draw(pens::kTrajectory, curves);
  panel.Draw(pens::kGap, gaps);
  panel.Mark(pens::kStart, {whole.front()}, 4);
}

void DrawNearest(const v1::Nearest& nearest, Panel& panel) {
  const double distance = DistanceShown(nearest);
  if (distance == 0) return;
  const Point2 point = FromProto(nearest.point());
  Path path;
  path.AddCircle(panel.frame().ToPixels(point), distance * panel.frame().scale);
  if (nearest.has_obstacle_point()) {
    path.AddLine(panel.ToPixels({point, FromProto(nearest.obstacle_point())}));
  }
  panel.Draw(pens::kDistance, path);
  panel.Mark(pens::kNearest, {point}, 4);
  panel.Label(point, absl::StrFormat(
                         "%s %.4g",
                         nearest.signed_distance() < 0 ? "depth" : "distance",
                         distance));
}

void DrawLiveObstacles(const v1::BezierCheckRequest& request, Panel& panel) {
  for (const auto& polygon : request.polygons()) {
    panel.Draw(pens::kLivePolygon,
               Path().AddPolygon(panel.ToPixels(PointsOf(polygon.points()))));
  }
  Path discs;
  const auto add_disc = [&](Point2 centre, double radius) {
    if (!Overlap(Rect{centre, centre}.Grown(radius), panel.frame().world)) {
      return;
    }
    constexpr double kLeastPixels = 1.5;
    discs.AddCircle(panel.frame().ToPixels(centre),
                    std::max(radius * panel.frame().scale, kLeastPixels));
  };
  for (const v1::Disc& disc : request.discs()) {
    add_disc(FromProto(disc.centre()), disc.radius());
  }
  const std::string& packed = request.packed_discs();
  std::vector<v1::DiscRecord> records(packed.size() / v1::DiscRecord::kBytes);
  std::copy_n(packed.data(), records.size() * v1::DiscRecord::kBytes,
              reinterpret_cast<char*>(records.data()));
  for (const v1::DiscRecord& disc : records) add_disc(disc.centre, disc.radius);
  panel.Draw(pens::kLiveDisc, discs);
}

// The poses, and the triangles that their edges sweep in between. All run the
// same way round, so that the nonzero fill rule gives their union.
void DrawSweptArea(const v1::BezierCheckRequest& request,
                   const v1::ExplainCheckResponse& work, Panel& panel) {
  if (work.poses().empty()) return;
  Path area;
  const auto add_triangle = [&](Point2 a, Point2 b, Point2 c) {
    if (Cross(b - a, c - a) > 0) area.AddPolygon(panel.ToPixels({a, b, c}));
  };
  Points before;
  for (const v1::Polygon& polygon : work.poses()) {
    const Points pose = PointsOf(polygon.corners());
    // A rotation by 180° is listed both ways round, so the poses jump back.
    if (before.empty() || Dot(pose[1] - pose[0], before[1] - before[0]) < 0) {
      before = pose;
    }
    area.AddPolygon(panel.ToPixels(pose));
    // Only the edges that move outwards add to the area.
    for (size_t i = 0; i < pose.size(); ++i) {
      const size_t next = (i + 1) % pose.size();
      add_triangle(before[i], pose[i], pose[next]);
      add_triangle(before[i], pose[next], before[next]);
    }
    before = pose;
  }
  if (request.clearance() > 0) {
    panel.DrawBand(pens::kClearance, area, request.clearance());
  }
  panel.Draw(pens::kSweptArea, area);
  panel.Draw(pens::kFootprint,
             Path()
                 .AddPolygon(panel.ToPixels(PointsOf(work.poses(0).corners())))
                 .AddPolygon(panel.ToPixels(before)));
}

void DrawFirstPose(const v1::BezierCheckRequest& request,
                   const v1::CheckResult& result, Panel& panel) {
  if (result.contacts().empty() || !result.contacts(0).has_heading()) return;
  const v1::Contact& contact = result.contacts(0);
  const Point2 forward = {std::cos(contact.heading()),
                          std::sin(contact.heading())};
  Points corners = PointsOf(request.footprint());
  for (Point2& corner : corners) {
    corner = FromProto(contact.point()) + bezier::RotateOutOf(forward, corner);
  }
  panel.Draw(pens::kFootprintAtContact,
             Path().AddPolygon(panel.ToPixels(corners)));
}

// A footprint's contact is marked on the obstacle, and a disc's at its centre.
Point2 MarkOf(const v1::Contact& contact) {
  return FromProto(contact.has_obstacle_point() ? contact.obstacle_point()
                                                : contact.point());
}

void DrawContacts(const v1::CheckResult& result, Panel& panel) {
  constexpr int kMostLabels = 6;
  Points proven;
  Points possible;
  for (const v1::Contact& contact : result.contacts()) {
    (contact.proven() ? proven : possible).push_back(MarkOf(contact));
  }
  const double radius = result.contacts_size() > 30 ? 3 : Panel::kMarkRadius;
  panel.Mark(pens::kDoubt, possible, radius);
  panel.Mark(pens::kContact, proven, radius);
  DrawNearest(result.nearest(), panel);
  for (int i = 0; i < std::min(result.contacts_size(), kMostLabels); ++i) {
    const v1::Contact& contact = result.contacts(i);
    panel.Label(MarkOf(contact),
                contact.inside() ? "starts inside"
                                 : absl::StrFormat("t = %.3g", contact.t()));
  }
}

}  // namespace

absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::BezierCheckRequest& request,
                                 const v1::BezierCheckResponse& response) {
  v1::ExplainCheckRequest question;
  *question.mutable_check() = request;
  HULLCAST_ASSIGN_OR_RETURN(const auto work, job.Ask(question));
  HULLCAST_ASSIGN_OR_RETURN(const PlanarMap planar, PlanarMap::Fetch(job));

  const v1::CheckResult& result = response.results(0);
  Panel panel = PanelFor(job, request, result, work);
  const std::string summary = absl::StrFormat(
      "Cells searched: %d. Hulls: %d. Segments found: %d.%s", work.cells_size(),
      work.hulls_size(), work.found_size(),
      work.truncated() ? " There were more than are shown." : "");
  if (request.has_heights()) {
    panel.set_title(absl::StrFormat(
        "From %s = %g to %g. %s", NameOf(UpOf(job.map)),
        request.heights().low(), request.heights().high(), summary));
    HULLCAST_RETURN_IF_ERROR(DrawBand(job, request, panel));
  } else {
    panel.set_title(summary);
    planar.Draw(panel);
  }
  DrawPolygons(pens::kCell, work.cells(), panel);
  DrawPolygons(pens::kHull, work.hulls(), panel);
  DrawSweptArea(request, work, panel);
  DrawFirstPose(request, result, panel);
  DrawLiveObstacles(request, panel);
  DrawSegments(pens::kFound, work.found(), panel);
  DrawSegments(pens::kObstacle, request.obstacles(), panel);
  DrawSegments(pens::kTouched, work.touched(), panel);
  DrawTrajectory(request, panel);
  DrawContacts(result, panel);
  planar.DrawNames(panel);
  return Page(job.heading, {&panel, 1});
}

}  // namespace hullcast::draw
