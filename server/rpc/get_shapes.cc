#include "server/rpc/get_shapes.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/base/status.h"
#include "core/cross/voxel_solids.h"
#include "core/scan/scene.h"
#include "core/trace/limits.h"
#include "core/trace/scene.h"
#include "server/rpc/arcs.h"
#include "server/rpc/box_scan.h"
#include "server/rpc/explain.h"
#include "server/rpc/geometry.h"
#include "server/rpc/queries.h"
#include "server/rpc/solids.h"
#include "server/rpc/units.h"

namespace hullcast::server {
namespace {

// A response ends after the item that takes it past either of these. The first
// keeps it within what gRPC clients accept by default.
constexpr size_t kPageBytes = size_t{2} << 20;
constexpr int64_t kPageSteps = Budget::kStepsPerQuery / 8;

constexpr int kStepsPerItem = 5;
constexpr int kStepsPerShape = 500;

// One response, which is a run of the map's items: its solids, or its tiles.
class Page {
 public:
  Page(const v1::GetShapesRequest& request, v1::GetShapesResponse& response,
       Budget& budget)
      : request_(request),
        region_(FromProto(request.region())),
        response_(response),
        budget_(budget) {}

  // Calls `add` with each item's number, until the page is full.
  template <typename Add>
  absl::Status Fill(size_t count, Add add) {
    budget_.StartQuery();
    int measured = 0;
    size_t bytes = 0;
    for (size_t item = request_.first(); item < count; ++item) {
      if (bytes > kPageBytes || steps_ > kPageSteps) {
        response_.set_next(item);
        break;
      }
      if (!Spend(kStepsPerItem)) break;
      add(item);
      for (; measured < response_.shapes_size(); ++measured) {
        if (!Spend(kStepsPerShape)) break;
        bytes += response_.shapes(measured).ByteSizeLong();
      }
    }
    return budget_.status();
  }

  bool Wants(const Box3f& bounds) const {
    return !request_.has_region() || Overlap(bounds, region_);
  }

  bool Spend(int64_t steps) {
    steps_ += steps;
    return budget_.Spend(steps);
  }

  v1::Shape& Add(v1::Material material) {
    v1::Shape& shape = *response_.add_shapes();
    shape.set_material(material);
    return shape;
  }

 private:
  const v1::GetShapesRequest& request_;
  const Box3f region_;
  v1::GetShapesResponse& response_;
  Budget& budget_;
  int64_t steps_ = 0;
};

v1::Material MaterialOf(const trace::Label& label, const trace::Convex& convex,
                        const trace::Rules& rules) {
  if (label.kind == trace::SolidKind::kObstacle) return v1::MATERIAL_BODY;
  // Missile clip stops shots and not sight.
  if ((label.contents & rules.shot_mask & rules.sight_mask) == 0)
    return v1::MATERIAL_CLIP;
  const auto absorbs = [&](const trace::Plane& plane) {
    return (plane.surface_flags & rules.absorbing_surfaces) != 0;
  };
  return std::ranges::any_of(convex.planes, absorbs) ? v1::MATERIAL_SKY
                                                     : v1::MATERIAL_SOLID;
}

// Bevels give faces that are only an edge or a corner.
bool HasArea(const std::vector<Vec3f>& corners) {
  for (size_t i = 2; i < corners.size(); ++i) {
    if (Cross(corners[i - 1] - corners[0], corners[i] - corners[0]) !=
        Vec3f{}) {
      return true;
    }
  }
  return false;
}

void AddFace(const trace::Polygon& polygon, v1::Shape& shape) {
  std::vector<Vec3f> corners;
  for (const Vec3d& corner : polygon) corners.push_back(corner.As<float>());
  corners.erase(std::ranges::unique(corners).begin(), corners.end());
  if (!HasArea(corners)) return;
  v1::Face& face = *shape.add_faces();
  for (const Vec3f& corner : corners) {
    for (int axis = 0; axis < 3; ++axis) face.add_corners(corner[axis]);
  }
}

void AddSolid(const trace::SolidSet& set, size_t solid,
              const trace::World& world, Page& page) {
  const trace::Label& label = set.label(solid);
  const trace::Convex convex = set.convex(solid);
  const bool is_volume = &set == &world.volumes();
  v1::Shape& shape =
      page.Add(is_volume ? v1::MATERIAL_VOLUME
                         : MaterialOf(label, convex, world.rules()));
  if (is_volume) {
    shape.set_volume(
        static_cast<v1::VolumeKind>(std::countr_zero(label.contents)));
  }
  ToProto(label, shape.mutable_solid());

  const bool is_facet = label.kind == trace::SolidKind::kPatch ||
                        label.kind == trace::SolidKind::kTriangle;
  // Its bounds are always among its planes.
  constexpr size_t kBoxPlanes = 6;
  if (!is_facet && convex.planes.size() == kBoxPlanes) {
    ToProto(convex.bounds, shape.mutable_box());
  } else if (is_facet) {
    if (!page.Spend(trace::StepsToBevel(2))) return;
    AddFace(trace::FacetCorners(convex), shape);
  } else if (page.Spend(trace::StepsToBevel(convex.planes.size()))) {
    for (const auto& face : trace::Faces(convex)) AddFace(face, shape);
  }
}

// The items are the world's solids, then the request's, then the volumes.
// What `arc` passes through is left out.
absl::Status ListSolids(const trace::Scene& scene, const trace::Arc& arc,
                        Page& page) {
  const trace::World& world = scene.world();
  const trace::Targets lists[] = {
      scene.fixed(), scene.added(), {world.volumes()}};
  size_t count = 0;
  for (const trace::Targets& list : lists) count += list.set.size();
  return page.Fill(count, [&](size_t item) {
    const trace::Targets* list = lists;
    for (; item >= list->set.size(); ++list) item -= list->set.size();
    const trace::Label& label = list->set.label(item);
    if ((label.contents & list->mask) != 0 &&
        page.Wants(list->set.bounds(item)) &&
        !trace::IsLeftOut(label, scene.mover(), *list, arc)) {
      AddSolid(list->set, item, world, page);
    }
  });
}

void AddBody(uint32_t id, const Box3f& box, Page& page) {
  v1::Shape& shape = page.Add(v1::MATERIAL_BODY);
  ToProto(trace::Label{trace::SolidKind::kObstacle, id}, shape.mutable_solid());
  ToProto(box, shape.mutable_box());
}

absl::Status ListScanned(const v1::GetShapesRequest& request,
                         const trace::World& world, Page& page,
                         Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const cross::BoxScene scene,
                            DecodeBoxScene(request.scan(), world, budget));
  HULLCAST_ASSIGN_OR_RETURN(const cross::BoxView view,
                            BoxViewOf(request.scan().scans(0), scene));
  // A line passes through the observer, and the target or whom it stands for.
  std::vector<cross::BoxProbe> probes;
  cross::ListProbes(view, scan::Method::kFixed, probes);
  if (probes.empty()) return ListSolids(scene.lines(), {}, page);
  if (request.first() == 0 && page.Wants(view.target->bounds())) {
    AddBody(view.target->id, view.target->bounds(), page);
  }
  return ListSolids(scene.lines(), probes.front().line, page);
}

void AddTile(const scan::Scene& scene, const scan::Pairing& pairing, Vec3i tile,
             Page& page) {
  const Vec3i corner = scan::CornerOf(tile);
  if (!page.Wants(
          {corner.As<float>(), (corner + scan::kTileSize).As<float>()})) {
    return;
  }
  const scan::BoxList& terrain = scene.ShapeAt(tile).boxes;
  for (int i = 0; i < terrain.size(); ++i) {
    ToProto(cross::SpaceOf(scan::Moved(terrain[i], corner)),
            page.Add(v1::MATERIAL_SOLID).mutable_box());
  }
  const scan::Body* body =
      pairing.target != nullptr ? scene.BodyIn(tile, pairing) : nullptr;
  if (body == nullptr) return;
  const auto extrusion = body->ExtrusionIn(tile);
  const scan::BoxList& footprint = body->FootprintAt(tile).boxes;
  for (int i = 0; extrusion && i < footprint.size(); ++i) {
    AddBody(body->unit.id,
            cross::SpaceOf(scan::Moved(footprint[i], *extrusion)), page);
  }
}

absl::Status ListVoxels(const v1::GetShapesRequest& request,
                        const scan::Battle& battle, Page& page,
                        Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const scan::Scene scene,
                            DecodeScene(request.scan(), battle, budget));
  scan::Pairing pairing;
  if (request.has_scan()) {
    const v1::Scan& scan = request.scan().scans(0);
    pairing = PairingOf(scan, scene);
    if (pairing.target == nullptr) {
      return Invalid("scan.scans[0].target is ", scan.target(),
                     ", and no unit has that id");
    }
  }
  return page.Fill(scene.grid().tile_count(), [&](size_t item) {
    AddTile(scene, pairing, scene.grid().TileAt(static_cast<int>(item)), page);
  });
}

absl::Status Validate(const v1::GetShapesRequest& request) {
  if (request.has_trace() && request.has_scan()) {
    return Invalid("scan replaces trace, so give only one");
  }
  if (request.has_scan() && request.scan().scans_size() != 1) {
    return Invalid("scan.scans must have one entry, not ",
                   request.scan().scans_size());
  }
  return trace::CheckBox(FromProto(request.region()), "region");
}

}  // namespace

absl::Status GetShapes(const v1::GetShapesRequest& request, const MapSet& maps,
                       v1::GetShapesResponse& response, Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Validate(request));
  HULLCAST_ASSIGN_OR_RETURN(const NamedMap* map, maps.Find(request.map()));
  if (map->planar != nullptr) {
    return Unsuited(*map, "is planar, so GetSegments lists it");
  }
  response.set_map_hash(map->hash);
  Page page(request, response, budget);
  if (map->voxels != nullptr && !request.has_trace()) {
    return ListVoxels(request, *map->voxels, page, budget);
  }
  if (request.has_scan()) {
    return ListScanned(request, *map->solids, page, budget);
  }

  // A mesh has no gravity, and needs none to be listed.
  v1::ParabolicTraceRequest at_rest;
  at_rest.mutable_acceleration();
  HULLCAST_ASSIGN_OR_RETURN(
      const trace::Scene scene,
      DecodeScene(request.has_trace() ? request.trace() : at_rest, *map,
                  budget));
  if (request.has_trace()) {
    ToProto(scene.acceleration(), response.mutable_acceleration());
    ToProto(scene.mover().box, response.mutable_box());
  }
  return ListSolids(scene, {}, page);
}

}  // namespace hullcast::server
