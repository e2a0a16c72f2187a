// A target as its observer sees it, with each probe marked.

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "client/draw/outlines.h"
#include "client/draw/pictures.h"
#include "client/draw/plan.h"
#include "client/draw/raster.h"
#include "core/base/status.h"

namespace hullcast::draw {
namespace {

constexpr double kHeight = 420;

struct Casting {
  v1::ScanMethod method;
  v1::ExplainScanResponse lines;
};

absl::StatusOr<Casting> Cast(const Job& job, const v1::TargetScanRequest& scan,
                             v1::ScanMethod method) {
  v1::ExplainScanRequest request;
  *request.mutable_scan() = scan;
  request.mutable_scan()->set_method(method);
  HULLCAST_ASSIGN_OR_RETURN(auto lines, job.client.Call(request));
  HULLCAST_RETURN_IF_ERROR(CheckUnchanged(job.map, lines.map_hash()));
  if (lines.probes().empty()) {
    return Invalid(
        "the observer is the target, or stands for it, so there is nothing to "
        "draw");
  }
  if (method == v1::SCAN_METHOD_UNSPECIFIED) {
    method = job.map.kind() == v1::MAP_KIND_VOXELS ? v1::SCAN_METHOD_EXACT
                                                   : v1::SCAN_METHOD_FIXED;
  }
  return Casting{method, std::move(lines)};
}

// In the map's axes.
Box3d BoundsOf(absl::Span<const Casting> castings) {
  const Vec3d first = FromProto(castings[0].lines.probes(0).point());
  Box3d bounds = {first, first};
  for (const Casting& casting : castings) {
    for (const v1::Probe& probe : casting.lines.probes()) {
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
  LookThrough(model, camera, panel.frame(), choose);
  DrawOutlines(surfaces, panel);
  DrawOutlines(hidden, panel);
}

void DrawProbes(const v1::MapInfo& map, const Casting& casting,
                const Camera& camera, Panel& panel) {
  constexpr std::pair<v1::ProbeOutcome, const Pen*> kPens[] = {
      {v1::PROBE_OUTCOME_CLEAR, &pens::kClearProbe},
      {v1::PROBE_OUTCOME_BLOCKED, &pens::kBlockedProbe},
      {v1::PROBE_OUTCOME_MISSED, &pens::kMissedProbe}};
  const double radius = casting.lines.probes_size() > 200 ? 3 : 4;
  // Probes that are one behind another get one mark, and a clear one wins.
  std::vector<Point2> marked;
  for (const auto& [outcome, pen] : kPens) {
    const size_t first = marked.size();
    for (const v1::Probe& probe : casting.lines.probes()) {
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

std::string Summary(const Casting& casting) {
  const auto& probes = casting.lines.probes();
  const auto clear =
      std::ranges::count(probes, v1::PROBE_OUTCOME_CLEAR, &v1::Probe::outcome);
  return absl::StrFormat(
      "%s: %s, %d of %d probes clear",
      absl::StripPrefix(v1::ScanMethod_Name(casting.method), "SCAN_METHOD_"),
      clear > 0 ? "visible" : "hidden", clear, probes.size());
}

}  // namespace

absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::TargetScanRequest& request,
                                 const v1::TargetScanResponse& response) {
  std::vector<Casting> castings;
  HULLCAST_ASSIGN_OR_RETURN(castings.emplace_back(),
                            Cast(job, request, request.method()));
  if (job.versus) {
    HULLCAST_ASSIGN_OR_RETURN(castings.emplace_back(),
                              Cast(job, request, *job.versus));
  }
  const Vec3d eye = InPlanAxes(job.map, castings[0].lines.origin());
  const Box3d probed = SwapPlanAxes(UpOf(job.map), BoundsOf(castings));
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
      FetchModel(job.client, job.map,
                 around.Including(shown.low).Including(shown.high), wanted));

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
  for (const Casting& casting : castings) {
    Panel& panel = panels.emplace_back(view);
    panel.set_title(Summary(casting));
    DrawProbes(job.map, casting, camera, panel);
  }
  if (is_visible) panels[1].Mark(pens::kAim, {camera.Project(aim)}, 6.5);
  return Page(job.heading, panels);
}

}  // namespace hullcast::draw
