// A trajectory among its segments, and the work that checking it took.

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/str_format.h"
#include "client/draw/pictures.h"
#include "client/draw/plan.h"
#include "client/draw/walls.h"
#include "core/base/status.h"
#include "core/bezier/piece.h"

namespace hullcast::draw {
namespace {

using Points = std::vector<Point2>;

Points FromProto(const google::protobuf::RepeatedPtrField<v1::Point>& points) {
  Points converted;
  for (const v1::Point& point : points) {
    converted.push_back(draw::FromProto(point));
  }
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

Panel PanelFor(const Job& job, const v1::BezierCheckRequest& request,
               const v1::CheckResult& result) {
  Rect content;
  for (const v1::Curve& curve : request.trajectories(0).curves()) {
    for (const Point2 point : FromProto(curve.control_points())) {
      content = content.Including(point);
    }
  }
  content =
      content.Grown(std::max(request.clearance(), result.nearest().distance()));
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
    const Points corners = panel.ToPixels(FromProto(polygon.corners()));
    Rect bounds;
    for (const Point2 corner : corners) bounds = bounds.Including(corner);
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
    const Point2 a = draw::FromProto(segment.a());
    const Point2 b = draw::FromProto(segment.b());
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
  HULLCAST_ASSIGN_OR_RETURN(
      const Model model,
      FetchModel(job.client, job.map, panel.frame().world, request));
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
    const Points points = FromProto(curve.control_points());
    const Points line = Flattened(points);
    if (points.size() > 2) controls.AddLine(panel.ToPixels(points));
    if (!whole.empty() && whole.back() != line.front()) {
      gaps.AddLine(panel.ToPixels({whole.back(), line.front()}));
    }
    curves.AddLine(panel.ToPixels(line));
    whole.insert(whole.end(), line.begin(), line.end());
  }
  if (request.clearance() > 0) {
    panel.DrawBand(pens::kClearance, Path().AddLine(panel.ToPixels(whole)),
                   request.clearance());
  }
  panel.Draw(pens::kControls, controls);
  panel.Draw(pens::kTrajectory, curves);
  panel.Draw(pens::kGap, gaps);
  panel.Mark(pens::kStart, {whole.front()}, 4);
}

void DrawContacts(const v1::CheckResult& result, Panel& panel) {
  constexpr int kMostLabels = 6;
  Points proven;
  Points possible;
  for (const v1::Contact& contact : result.contacts()) {
    (contact.proven() ? proven : possible)
        .push_back(draw::FromProto(contact.point()));
  }
  const double radius = result.contacts_size() > 30 ? 3 : Panel::kMarkRadius;
  panel.Mark(pens::kDoubt, possible, radius);
  panel.Mark(pens::kContact, proven, radius);
  if (result.nearest().distance() > 0) {
    const Point2 point = draw::FromProto(result.nearest().point());
    panel.Draw(pens::kDistance, Path().AddCircle(panel.frame().ToPixels(point),
                                                 result.nearest().distance() *
                                                     panel.frame().scale));
    panel.Mark(pens::kNearest, {point}, 4);
    panel.Label(point,
                absl::StrFormat("distance %.4g", result.nearest().distance()));
  }
  for (int i = 0; i < std::min(result.contacts_size(), kMostLabels); ++i) {
    const v1::Contact& contact = result.contacts(i);
    panel.Label(draw::FromProto(contact.point()),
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
  HULLCAST_ASSIGN_OR_RETURN(const auto work, job.client.Call(question));
  HULLCAST_RETURN_IF_ERROR(CheckUnchanged(job.map, work.map_hash()));
  HULLCAST_ASSIGN_OR_RETURN(const Walls walls,
                            Walls::Fetch(job.client, job.map));

  const v1::CheckResult& result = response.results(0);
  Panel panel = PanelFor(job, request, result);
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
    walls.Draw(panel);
  }
  DrawPolygons(pens::kCell, work.cells(), panel);
  DrawPolygons(pens::kHull, work.hulls(), panel);
  DrawSegments(pens::kFound, work.found(), panel);
  DrawSegments(pens::kObstacle, request.obstacles(), panel);
  DrawSegments(pens::kTouched, work.touched(), panel);
  DrawTrajectory(request, panel);
  DrawContacts(result, panel);
  walls.DrawNames(panel);
  return Page(job.heading, {&panel, 1});
}

}  // namespace hullcast::draw
