// A target as its observer sees it, with each probe and its visible part
// marked.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "client/draw/pictures.h"
#include "client/draw/plan.h"
#include "client/draw/raster.h"
#include "core/base/status.h"

namespace hullcast::draw {
namespace {

constexpr double kHeight = 420;

struct ExplainedScan {
  v1::ScanMethod method;
  v1::ExplainScanResponse lines;
};

absl::StatusOr<ExplainedScan> Explain(const Job& job,
                                      const v1::TargetScanRequest& scan,
                                      v1::ScanMethod method) {
  v1::ExplainScanRequest request;
  *request.mutable_scan() = scan;
  request.mutable_scan()->set_method(method);
  HULLCAST_ASSIGN_OR_RETURN(auto lines, job.Ask(request));
  if (lines.probes().empty()) {
    return Invalid(
        "the observer is the target, or stands for it, so there is nothing to "
        "draw");
  }
  if (method == v1::SCAN_METHOD_UNSPECIFIED) method = v1::SCAN_METHOD_EXACT;
  return ExplainedScan{method, std::move(lines)};
}

// In the map's axes.
Box3d BoundsOf(absl::Span<const ExplainedScan> scans) {
  const Vec3d first = FromProto(scans[0].lines.probes(0).point());
  Box3d bounds = {first, first};
  for (const ExplainedScan& scan : scans) {
    if (scan.lines.has_target()) {
      bounds = Union(bounds, FromProto(scan.lines.target()));
    }
    for (const v1::Probe& probe : scan.lines.probes()) {
      bounds =
          Union(bounds, {FromProto(probe.point()), FromProto(probe.point())});
    }
  }
  return bounds;
}

// Upright, and true to size at `target`. In left-handed axes, right is
// mirrored.
Camera CameraAt(Vec3d eye, Vec3d target, bool y_down, double grain) {
  const Vec3d away = target == eye ? Vec3d{1, 0, 0} : Normalized(target - eye);
  Vec3d right = Normalized(Cross(away, {0, 0, 1}));
  if (right == Vec3d{}) right = {1, 0, 0};
  return {eye, y_down ? -right : right, Cross(right, away), away,
          std::max(Length(target - eye), grain)};
}

bool IsTarget(const Shape& shape, uint32_t target) {
  return shape.material == v1::MATERIAL_BODY && shape.identity.id == target;
}

Sample Surface(const Model& model, const Face& face) {
  const Shape& shape = model.shapes[face.shape];
  if (&shape.pen() != &pens::kSolid) {
    return {&shape.pen(), static_cast<int32_t>(shape.identity.id)};
  }
  const int32_t plane = shape.is_flat() ? 0 : model.PlaneKey(face);
  if (std::abs(face.normal.z) > 0.7F) return {&pens::kGround, plane};
  return {&pens::kFacades[std::lround(std::abs(face.normal.x) *
                                      (pens::kFacades.size() - 1))],
          plane};
}

void DrawView(const Model& model, const Camera& camera, uint32_t target,
              double radius, Panel& panel) {
  Raster surfaces(panel.frame());
  Raster hidden(panel.frame());
  // Only what is in front of the target can hide it, so the rest is faint.
  const double backdrop = -camera.focus / (camera.focus + radius);
  const auto choose = [&](size_t i, absl::Span<const Crossing> line) {
    Sample& surface = surfaces.samples[i];
    for (const Crossing& crossing : line) {
      const Shape& shape = model.shapes[crossing.face->shape];
      if (shape.material == v1::MATERIAL_VOLUME) continue;
      if (IsTarget(shape, target)) {
        if (surface.pen == nullptr) surface = {&pens::kTarget};
        if (surface.pen != &pens::kTarget) {
          hidden.samples[i] = {&pens::kHiddenTarget};
        }
      } else if (surface.pen == nullptr) {
        surface = crossing.enter > backdrop ? Sample{&pens::kBackdrop}
                                            : Surface(model, *crossing.face);
      }
    }
  };
  Rasterize(model, camera, panel.frame(), choose);
  DrawOutlines(surfaces, panel);
  DrawOutlines(hidden, panel);
}

struct Sphere {
  Vec3d centre;
  double radius;
};

// In plan axes. A weapon passes through smoke, so none is drawn for it.
std::vector<Sphere> SmokeOf(const v1::MapInfo& map,
                            const v1::TargetScanRequest& request) {
  std::vector<Sphere> smoke;
  if (request.origin() == v1::SCAN_ORIGIN_WEAPON) return smoke;
  for (const v1::Sphere& sphere : request.smoke()) {
    smoke.push_back({InPlanAxes(map, sphere.centre()), sphere.radius()});
  }
  return smoke;
}

void DrawSmokeFromAbove(absl::Span<const Sphere> smoke, Panel& panel) {
  const Frame& frame = panel.frame();
  for (const auto& [centre, radius] : smoke) {
    const Point2 place = FromAbove(centre);
    if (Length(frame.Nearest(place) - place) >= radius) continue;
    panel.Draw(pens::kSmoke,
               Path().AddCircle(frame.ToPixels(place), radius * frame.scale));
  }
}

// Shades each sample whose line meets smoke before the middle of the target.
void DrawSmokeInView(absl::Span<const Sphere> smoke, const Camera& camera,
                     Panel& panel) {
  const Frame& frame = panel.frame();
  Raster veil(frame);
  const double step = 1 / (frame.scale * kSamplesPerPixel);
  for (const Sphere& ball : smoke) {
    const Vec3d centre = camera.Locate(ball.centre);
    const auto distance_to = [&](Vec3d end) {
      const double share = Dot(centre, end) / Dot(end, end);
      return Length(end * std::clamp(share, 0.0, 1.0) - centre);
    };
    if (distance_to({0, 0, camera.focus}) >
        ball.radius + frame.world.LongerSide()) {
      continue;
    }
    auto sample = veil.samples.begin();
    for (int row = 0; row < veil.height; ++row) {
      for (int column = 0; column < veil.width; ++column, ++sample) {
        const Vec3d end = {frame.world.low.x + (column + 0.5) * step,
                           frame.world.high.y - (row + 0.5) * step,
                           camera.focus};
        if (distance_to(end) < ball.radius) *sample = {&pens::kSmoke};
      }
    }
  }
  DrawOutlines(veil, panel);
}

// These come from the server, so a part that is thinner than a sample shows
// too.
void DrawVisibleParts(const v1::MapInfo& map, const ExplainedScan& scan,
                      const Camera& camera, Panel& panel) {
  Path path;
  for (const v1::Face& part : scan.lines.visible_parts()) {
    std::vector<Point2> corners;
    for (int i = 0; i + 2 < part.corners_size(); i += 3) {
      Vec3d corner = SwapPlanAxes(
          UpOf(map),
          Vec3d{part.corners(i), part.corners(i + 1), part.corners(i + 2)});
      // From very near, a corner may be behind the observer.
      const double short_by = camera.focus / 64 - camera.Locate(corner).z;
      corner = corner + camera.away * std::max(short_by, 0.0);
      corners.push_back(camera.Project(corner));
    }
    path.AddPolygon(panel.ToPixels(corners));
  }
  panel.Draw(pens::kVisiblePart, path);
}

void DrawProbes(const v1::MapInfo& map, const ExplainedScan& scan,
                const Camera& camera, Panel& panel) {
  constexpr std::pair<v1::ProbeOutcome, const Pen*> kPens[] = {
      {v1::PROBE_OUTCOME_CLEAR, &pens::kClearProbe},
      {v1::PROBE_OUTCOME_BLOCKED, &pens::kBlockedProbe},
      {v1::PROBE_OUTCOME_MISSED, &pens::kMissedProbe}};
  const double radius = scan.lines.probes_size() > 200 ? 3 : 4;
  // Probes that are one behind another get one mark, and a clear one wins.
  std::vector<Point2> marked;
  for (const auto& [outcome, pen] : kPens) {
    const size_t first = marked.size();
    for (const v1::Probe& probe : scan.lines.probes()) {
      const Vec3d point = InPlanAxes(map, probe.point());
      if (probe.outcome() != outcome || camera.Locate(point).z <= 0) continue;
      const Point2 place = camera.Project(point);
      const auto is_near = [&](Point2 other) {
        return Length(other - place) * panel.frame().scale < 2 * radius;
      };
      if (std::ranges::none_of(marked, is_near)) marked.push_back(place);
    }
    panel.Mark(*pen, absl::MakeSpan(marked).subspan(first), radius);
  }
}

std::string Summary(const ExplainedScan& scan) {
  const auto& probes = scan.lines.probes();
  const auto clear =
      std::ranges::count(probes, v1::PROBE_OUTCOME_CLEAR, &v1::Probe::outcome);
  if (scan.lines.has_target()) {
    return absl::StrFormat("EXACT: %s, after %d line%s",
                           clear > 0 ? "visible" : "hidden", probes.size(),
                           probes.size() == 1 ? "" : "s");
  }
  return absl::StrFormat(
      "%s: %s, %d of %d probes clear",
      absl::StripPrefix(v1::ScanMethod_Name(scan.method), "SCAN_METHOD_"),
      clear > 0 ? "visible" : "hidden", clear, probes.size());
}

}  // namespace

absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::TargetScanRequest& request,
                                 const v1::TargetScanResponse& response) {
  std::vector<ExplainedScan> scans;
  HULLCAST_ASSIGN_OR_RETURN(scans.emplace_back(),
                            Explain(job, request, request.method()));
  if (job.versus) {
    HULLCAST_ASSIGN_OR_RETURN(scans.emplace_back(),
                              Explain(job, request, *job.versus));
  }
  const Vec3d eye = InPlanAxes(job.map, scans[0].lines.origin());
  const Box3d probed = SwapPlanAxes(UpOf(job.map), BoundsOf(scans));
  const Vec3d middle = Centre(probed);
  const double size =
      std::max(MaxNorm(probed.maxs - probed.mins), 4 * GrainOf(job.map));
  const double width = job.versus ? 300 : 440;

  const Rect between = Rect::Around(FromAbove(eye), FromAbove(middle));
  const Rect around =
      between.Grown(std::max(between.LongerSide() * 0.2, size * 1.5));
  std::vector<Panel> panels = {PanelFromAbove(
      "From above", job, job.region.value_or(around), {width, kHeight})};
  const Rect shown = panels[0].frame().world;
  v1::GetShapesRequest wanted;
  *wanted.mutable_scan() = request;
  HULLCAST_ASSIGN_OR_RETURN(
      const Model model,
      FetchModel(job, around.Including(shown.low).Including(shown.high),
                 wanted));

  const v1::ScanResult& result = response.results(0);
  const bool is_visible = result.visibility() == v1::VISIBILITY_VISIBLE;
  // The answer names voxels by their corners.
  const Vec3d aim = is_visible
                        ? InPlanAxes(job.map, result.aim()) +
                              (eye - InPlanAxes(job.map, result.origin()))
                        : middle;
  Panel& plan = panels[0];
  DrawPlan(model, job.map,
           {std::min(eye.z, probed.mins.z), std::max(eye.z, probed.maxs.z)},
           plan);
  const std::vector<Sphere> smoke = SmokeOf(job.map, request);
  DrawSmokeFromAbove(smoke, plan);
  plan.DrawEdged(
      is_visible ? pens::kClearLine : pens::kBlockedLine,
      Path().AddLine(plan.ToPixels({FromAbove(eye), FromAbove(aim)})));
  plan.Mark(pens::kEye, {FromAbove(eye)});
  plan.Mark(pens::kTargetMark, {FromAbove(middle)},
            std::max(Panel::kMarkRadius, FromAbove(probed).LongerSide() * 0.75 *
                                             plan.frame().scale));
  plan.Label(FromAbove(eye), "observer");
  plan.Label(FromAbove(middle), "target");

  const Camera camera =
      CameraAt(eye, middle, IsLeftHanded(job.map), GrainOf(job.map));
  // From close by, the near side of the target looks larger than its middle.
  const double reach = size * (0.68 + 0.4 * std::min(size / camera.focus, 2.0));
  const double half_width = FromAbove(probed).LongerSide() * 0.9;
  Panel view("",
             Frame::Around({{-half_width, -reach}, {half_width, reach}},
                           {width, kHeight}, false),
             {"right", "up, at the target", UnitOf(job.map)});
  DrawView(model, camera, request.scans(0).target(), size, view);
  if (!smoke.empty()) DrawSmokeInView(smoke, camera, view);
  for (const ExplainedScan& scan : scans) {
    Panel& panel = panels.emplace_back(view);
    panel.set_title(Summary(scan));
    DrawVisibleParts(job.map, scan, camera, panel);
    DrawProbes(job.map, scan, camera, panel);
  }
  if (is_visible) panels[1].Mark(pens::kAim, {camera.Project(aim)}, 6.5);
  return Page(job.heading, panels);
}

}  // namespace hullcast::draw
