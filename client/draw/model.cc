#include "client/draw/model.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/status.h"
#include "core/geometry/unknown_up.h"

namespace hullcast::draw {
namespace {

// Of the last shape, from the corners that follow `first`.
void CloseFace(size_t first, Model& model) {
  const auto corners = absl::MakeConstSpan(model.corners).subspan(first);
  Box3d& bounds = model.shapes.back().bounds;
  Vec3d normal;
  for (size_t i = 0; i < corners.size(); ++i) {
    const Vec3d corner = corners[i].As<double>();
    const Vec3d next = corners[(i + 1) % corners.size()].As<double>();
    const Vec3d origin = corners[0].As<double>();
    normal = normal + Cross(corner - origin, next - origin);
    bounds = Union(bounds, {corner, corner});
  }
  if (normal == Vec3d{}) return;
  model.faces.push_back({static_cast<uint32_t>(model.shapes.size() - 1),
                         static_cast<uint32_t>(first),
                         static_cast<uint32_t>(corners.size()),
                         Normalized(normal).As<float>()});
}

void AddBox(const Box3d& box, Model& model) {
  // Bits 0, 1 and 2 of a corner say whether its x, y and z are the greater.
  constexpr std::array<std::array<int, 4>, 6> kFaces = {{{0, 4, 6, 2},
                                                         {1, 3, 7, 5},
                                                         {0, 1, 5, 4},
                                                         {2, 6, 7, 3},
                                                         {0, 2, 3, 1},
                                                         {4, 5, 7, 6}}};
  for (const auto& face : kFaces) {
    const size_t first = model.corners.size();
    for (const int bits : face) {
      Vec3d corner;
      for (int axis = 0; axis < 3; ++axis) {
        corner[axis] = ((bits >> axis & 1) != 0 ? box.maxs : box.mins)[axis];
      }
      model.corners.push_back(corner.As<float>());
    }
    CloseFace(first, model);
  }
}

void Add(const v1::Shape& shape, const v1::MapInfo& map, Model& model) {
  constexpr Vec3d kFar = {Rect::kInfinity, Rect::kInfinity, Rect::kInfinity};
  model.shapes.push_back({SolidId::Of(shape.solid()),
                          shape.material(),
                          shape.volume(),
                          {kFar, -kFar}});
  if (shape.has_box()) AddBox(InPlanAxes(map, shape.box()), model);
  for (const v1::Face& face : shape.faces()) {
    const size_t first = model.corners.size();
    for (int i = 0; i + 2 < face.corners_size(); i += 3) {
      model.corners.push_back(SwapPlanAxes(
          UpOf(map),
          Vec3f{face.corners(i), face.corners(i + 1), face.corners(i + 2)}));
    }
    // Exchanging two axes reverses the winding.
    if (UpOf(map) == UpAxis::kY) {
      std::ranges::reverse(absl::MakeSpan(model.corners).subspan(first));
    }
    CloseFace(first, model);
  }
}

void SetCorner(UpAxis up, Point2 place, double height, v1::Vec3& corner) {
  const Vec3d point = SwapPlanAxes(up, Vec3d{place.x, place.y, height});
  // The most that a request may hold.
  const auto limited = [](double value) {
    return static_cast<float>(std::clamp(value, -1e9, 1e9));
  };
  corner.set_x(limited(point.x));
  corner.set_y(limited(point.y));
  corner.set_z(limited(point.z));
}

}  // namespace

const Pen& Shape::pen() const {
  switch (material) {
    case v1::MATERIAL_BODY:
      return pens::kBody;
    case v1::MATERIAL_CLIP:
      return pens::kClip;
    case v1::MATERIAL_SKY:
      return pens::kSky;
    case v1::MATERIAL_VOLUME:
      return pens::kVolumes[std::clamp<int>(volume, 1, v1::VolumeKind_MAX) - 1];
    default:
      return identity.submodel != 0 ? pens::kDoor : pens::kSolid;
  }
}

int32_t Model::PlaneKey(const Face& face) const {
  const auto [x, y, z] = face.normal;
  uint32_t key = 0;
  for (const float part : {x * 16, y * 16, z * 16,
                           Dot(face.normal, corners[face.first_corner]) /
                               static_cast<float>(grain)}) {
    key = key * 37 + static_cast<uint32_t>(std::llround(part));
  }
  return static_cast<int32_t>(key);
}

double GrainOf(const v1::MapInfo& map) {
  constexpr double kShareOfMesh = 1.0 / 8192;
  if (map.kind() == v1::MAP_KIND_VOXELS ||
      (map.brush_count() > 0 && !map.occupancy())) {
    return 1;
  }
  const Box3d bounds = FromProto(map.bounds());
  const double size = MaxNorm(bounds.maxs - bounds.mins);
  return size > 0 ? size * kShareOfMesh : 1;
}

absl::StatusOr<Model> FetchModel(const Job& job, const Rect& region,
                                 v1::GetShapesRequest request) {
  const v1::MapInfo& map = job.map;
  request.set_map(map.name());
  SetCorner(UpOf(map), region.low, -Rect::kInfinity,
            *request.mutable_region()->mutable_mins());
  SetCorner(UpOf(map), region.high, Rect::kInfinity,
            *request.mutable_region()->mutable_maxs());
  Model model;
  model.grain = GrainOf(map);
  do {
    HULLCAST_ASSIGN_OR_RETURN(const auto response, job.Ask(request));
    for (const v1::Shape& shape : response.shapes()) Add(shape, map, model);
    request.set_first(response.next());
  } while (request.first() != 0);
  return model;
}

absl::Status CheckHasUp(const v1::MapInfo& map) {
  const bool is_unknown =
      map.kind() == v1::MAP_KIND_SOLIDS && map.up() == v1::UP_AXIS_UNSPECIFIED;
  return is_unknown ? UnknownUpError("a picture") : absl::OkStatus();
}

absl::Status CheckUnchanged(const v1::MapInfo& map, uint64_t hash) {
  if (hash == map.hash()) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(
      "the map \"", map.name(), "\" changed while it was being drawn"));
}

}  // namespace hullcast::draw
