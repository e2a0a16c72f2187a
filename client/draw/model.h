// A 3D map's shapes, as the server lists them.
//
// Pictures are drawn in plan axes, in which x and y are a planar point's and z
// is the height. On a y-up map those are its x, z and y.

#ifndef HULLCAST_CLIENT_DRAW_MODEL_H_
#define HULLCAST_CLIENT_DRAW_MODEL_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "client/draw/pens.h"
#include "client/draw/pictures.h"
#include "core/geometry/point2.h"
#include "core/geometry/up_axis.h"
#include "core/geometry/vec3.h"

namespace hullcast::draw {

inline Vec3d FromProto(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }
inline Point2 FromProto(const v1::Point& p) { return {p.x(), p.y()}; }
inline Box3d FromProto(const v1::Box& box) {
  return {FromProto(box.mins()), FromProto(box.maxs())};
}

// Fails for a map of solids whose up axis is unknown, which cannot be drawn.
absl::Status CheckHasUp(const v1::MapInfo& map);
inline UpAxis UpOf(const v1::MapInfo& map) {
  return map.up() == v1::UP_AXIS_Y ? UpAxis::kY : UpAxis::kZ;
}
// Takes a v1::Vec3 or a v1::Box of `map`.
template <typename Message>
auto InPlanAxes(const v1::MapInfo& map, const Message& message) {
  return SwapPlanAxes(UpOf(map), FromProto(message));
}
// Whether the plan axes are left-handed, so that y must grow down the page if
// the view from above is not to be a mirror image.
inline bool IsLeftHanded(const v1::MapInfo& map) {
  return map.kind() == v1::MAP_KIND_VOXELS || UpOf(map) == UpAxis::kY;
}

// These take plan axes.
inline Point2 FromAbove(Vec3d v) { return {v.x, v.y}; }
inline Rect FromAbove(const Box3d& box) {
  return {FromAbove(box.mins), FromAbove(box.maxs)};
}

// What a trace or a scan calls a shape.
struct SolidId {
  static SolidId Of(const v1::Solid& solid) {
    return {solid.kind(), solid.id(), solid.submodel()};
  }
  friend bool operator==(const SolidId&, const SolidId&) = default;

  v1::SolidKind kind;
  uint32_t id;
  uint32_t submodel;
};

struct Shape {
  // Whether it is a single face, with nothing inside it.
  bool is_flat() const {
    return identity.kind == v1::SOLID_KIND_PATCH ||
           identity.kind == v1::SOLID_KIND_TRIANGLE;
  }
  // How it looks where a view cuts through it.
  const Pen& pen() const;

  SolidId identity;
  v1::Material material;
  v1::VolumeKind volume;
  Box3d bounds;
};

struct Face {
  uint32_t shape;
  uint32_t first_corner;
  uint32_t corner_count;
  Vec3f normal;
};

// In plan axes.
struct Model {
  absl::Span<const Vec3f> CornersOf(const Face& face) const {
    return {&corners[face.first_corner], face.corner_count};
  }
  // Equal for faces in one plane, and nearly always different for others.
  int32_t PlaneKey(const Face& face) const;

  // As GrainOf gives it.
  double grain = 1;
  std::vector<Shape> shapes;
  // Shape by shape.
  std::vector<Face> faces;
  std::vector<Vec3f> corners;
};

// The least length that matters in a picture of `map`: one unit or voxel or, on
// a mesh, whose unit is unknown, a small share of its size.
double GrainOf(const v1::MapInfo& map);

// Every page of the shapes that `request` asks for, above and below `region`.
absl::StatusOr<Model> FetchModel(const Job& job, const Rect& region,
                                 v1::GetShapesRequest request);

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_MODEL_H_
