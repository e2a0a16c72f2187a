#include <cstddef>

#include "core/engine/shapes.h"
#include "core/solids/limits.h"
#include "server/service/arcs.h"
#include "server/service/common.h"
#include "server/service/rpcs.h"

namespace hullcast::server {
namespace {

// A response ends after the item that takes it past this, which keeps it within
// what gRPC clients accept by default.
constexpr size_t kPageBytes = size_t{2} << 20;

absl::Status Validate(const v1::GetShapesRequest& request) {
  if (request.has_trace() && request.has_scan()) {
    return Invalid("scan replaces trace, so give only one");
  }
  if (request.has_scan() && request.scan().scans_size() != 1) {
    return Invalid("scan.scans must have one entry, not ",
                   request.scan().scans_size());
  }
  return solids::CheckBox(FromProto(request.region()), "region");
}

void Encode(const Shape& shape, v1::Shape& out) {
  out.set_material(static_cast<v1::Material>(shape.material));
  out.set_volume(static_cast<v1::VolumeKind>(shape.volume));
  if (shape.solid.kind != solids::SolidKind::kNone) {
    ToProto(shape.solid, out.mutable_solid());
  }
  if (shape.box) ToProto(*shape.box, out.mutable_box());
  for (const std::vector<Vec3f>& corners : shape.faces) {
    v1::Face& face = *out.add_faces();
    for (const Vec3f& corner : corners) {
      for (int axis = 0; axis < 3; ++axis) face.add_corners(corner[axis]);
    }
  }
}

absl::StatusOr<size_t> ListPage(const v1::GetShapesRequest& request,
                                const LoadedMap& map, const ShapePage& page,
                                v1::GetShapesResponse& response,
                                Budget& budget) {
  if (request.has_scan()) {
    HULLCAST_ASSIGN_OR_RETURN(const ScanQuery::Settings settings,
                              DecodeScanSettings(request.scan(), map, budget));
    HULLCAST_ASSIGN_OR_RETURN(const ScanQuery query,
                              ScanQuery::Make(map, settings, budget));
    return ListShapes(query, FromProto(request.scan().scans(0)), page, budget);
  }
  if (!request.has_trace()) return ListShapes(map, page, budget);
  // Like the arcs, the bounce settings have no bearing on the shapes.
  HULLCAST_ASSIGN_OR_RETURN(const trace::Settings settings,
                            DecodeSettings(request.trace(), map));
  HULLCAST_ASSIGN_OR_RETURN(const TraceQuery query,
                            TraceQuery::Make(map, settings, budget));
  ToProto(query.scene().acceleration(), response.mutable_acceleration());
  ToProto(query.scene().mover().box, response.mutable_box());
  return ListShapes(query, page, budget);
}

}  // namespace

absl::Status GetShapes(const v1::GetShapesRequest& request,
                       const Engine& engine, v1::GetShapesResponse& response,
                       Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Validate(request));
  HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map,
                            FindMap(engine, request, response));
  size_t bytes = 0;
  const auto add = [&](const Shape& shape) {
    v1::Shape& out = *response.add_shapes();
    Encode(shape, out);
    bytes += out.ByteSizeLong();
    return bytes <= kPageBytes;
  };
  const ShapePage page = {
      add, request.first(),
      IfSet(request.has_region(), FromProto(request.region()))};
  HULLCAST_ASSIGN_OR_RETURN(const size_t next,
                            ListPage(request, *map, page, response, budget));
  response.set_next(next);
  return absl::OkStatus();
}

}  // namespace hullcast::server
