// A map alone.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "client/draw/pictures.h"
#include "client/draw/plan.h"
#include "client/draw/planar_map.h"
#include "core/base/status.h"

namespace hullcast::draw {
namespace {

// A panel of the shape of `content`, as far as a page allows.
Panel PanelFor(const Job& job, std::string title, const Rect& content) {
  // A grid of 256, 512 or 1024 cells then has whole pixels for each.
  constexpr double kLongerSide = 1024;
  constexpr Point2 kLeast = {600, 200};
  constexpr double kBorder = 12;
  const Rect shown = content.LongerSide() > 0 ? content : content.Grown(1);
  const Point2 extent = shown.high - shown.low;
  const double pixel = shown.LongerSide() / kLongerSide;
  const auto side = [&](double length, double least) {
    return std::max(2 * std::ceil(length / pixel / 2), least) + 2 * kBorder;
  };
  return PanelFromAbove(std::move(title), job, shown.Grown(kBorder * pixel),
                        {side(extent.x, kLeast.x), side(extent.y, kLeast.y)});
}

absl::StatusOr<Panel> DrawPlanar(const Job& job) {
  HULLCAST_ASSIGN_OR_RETURN(const PlanarMap planar, PlanarMap::Fetch(job));
  const Rect whole = {FromProto(job.map.low()), FromProto(job.map.high())};
  Panel panel = PanelFor(job, "", job.region.value_or(whole));
  planar.Draw(panel);
  planar.DrawNames(panel);
  return panel;
}

// Each is a dot, with a line that shows its yaw and a label that gives its
// team.
void MarkSpawns(const Job& job, Panel& panel) {
  const double length = 3 * Panel::kMarkRadius / panel.frame().scale;
  std::vector<Point2> places;
  std::vector<absl::string_view> teams;
  Path facings;
  for (const v1::Spawn& spawn : job.map.spawns()) {
    const Vec3d position = InPlanAxes(job.map, spawn.position());
    const Point2 place = FromAbove(position);
    if (position.z > job.below || !panel.Shows(place)) continue;
    const double yaw = spawn.yaw() * std::numbers::pi / 180;
    const UpAxis up = UpOf(job.map);
    const Vec3d facing =
        FromUpright(up, Vec3d{std::cos(yaw), std::sin(yaw), 0});
    facings.AddLine(panel.ToPixels(
        {place, place + FromAbove(SwapPlanAxes(up, facing)) * length}));
    places.push_back(place);
    teams.emplace_back(spawn.team());
  }
  panel.Draw(pens::kFacing, facings);
  panel.Mark(pens::kSpawn, places);
  for (size_t i = 0; i < places.size(); ++i) {
    if (!teams[i].empty()) panel.Label(places[i], teams[i]);
  }
}

void LabelSubmodels(const Job& job, Panel& panel) {
  for (const v1::SubmodelInfo& submodel : job.map.submodels()) {
    const Box3d bounds = InPlanAxes(job.map, submodel.bounds());
    if (submodel.absent() || bounds.mins.z > job.below) continue;
    panel.Label(
        FromAbove(Centre(bounds)),
        absl::StrCat("*", submodel.number(), submodel.name().empty() ? "" : " ",
                     submodel.name()));
  }
}

uint32_t TilesAcross(const v1::Unit& unit,
                     const v1::GetBattleResponse& battle) {
  if (unit.has_size()) return unit.size();
  for (const v1::Unit& type : battle.types()) {
    if (absl::EqualsIgnoreCase(type.type(), unit.type())) return type.size();
  }
  return 1;
}

absl::Status MarkUnits(const Job& job, Panel& panel) {
  v1::GetBattleRequest request;
  request.set_map(job.map.name());
  HULLCAST_ASSIGN_OR_RETURN(const auto battle, job.Ask(request));
  const Vec3d voxels = FromProto(job.map.bounds().maxs());
  const double tile_width = voxels.x / job.map.size().x();
  const double tile_height = voxels.z / job.map.size().z();
  std::vector<Point2> places;
  std::vector<uint32_t> ids;
  for (const v1::Unit& unit : battle.units()) {
    if (unit.tile().z() * tile_height > job.below) continue;
    const double half = TilesAcross(unit, battle) / 2.0;
    places.push_back(Point2{unit.tile().x() + half, unit.tile().y() + half} *
                     tile_width);
    ids.push_back(unit.id());
  }
  panel.Mark(pens::kUnit, places);
  for (size_t i = 0; i < ids.size(); ++i) {
    panel.Label(places[i], absl::StrCat(ids[i]));
  }
  return absl::OkStatus();
}

absl::StatusOr<Panel> DrawSolid(const Job& job) {
  v1::GetShapesRequest request;
  if (job.map.occupancy()) {
    // Only the occupied cells, which unknown space would hide.
    request.mutable_trace()->set_contents_mask(1);
  } else if (job.map.brush_count() > 0) {
    // Clip brushes would hide the buildings.
    request.mutable_trace()->set_blocked_by(v1::BLOCKED_BY_SHOT);
  }
  const std::string title =
      std::isinf(job.below)
          ? "From above"
          : absl::StrCat("From above, up to ", NameOf(UpOf(job.map)), " = ",
                         job.below);
  const Rect wanted = job.region
                          ? PanelFor(job, title, *job.region).frame().world
                          : FromAbove(InPlanAxes(job.map, job.map.bounds()));
  HULLCAST_ASSIGN_OR_RETURN(const Model model,
                            FetchModel(job, wanted, request));
  const HeightRange range = {.high = job.below};
  Panel panel =
      PanelFor(job, title,
               job.region                  ? *job.region
               : job.map.brush_count() > 0 ? FloorBounds(model, job.map, range)
                                           : wanted);
  DrawPlan(model, job.map, range, panel);
  MarkSpawns(job, panel);
  LabelSubmodels(job, panel);
  if (job.map.unit_count() > 0) HULLCAST_RETURN_IF_ERROR(MarkUnits(job, panel));
  return panel;
}

}  // namespace

absl::StatusOr<std::string> DrawMap(const Job& job) {
  HULLCAST_ASSIGN_OR_RETURN(
      const Panel panel,
      job.map.kind() == v1::MAP_KIND_PLANAR ? DrawPlanar(job) : DrawSolid(job));
  return Page(job.heading, {&panel, 1});
}

}  // namespace hullcast::draw
