// The geometry of common.proto, to and from the core's.

#ifndef HULLCAST_SERVER_RPC_GEOMETRY_H_
#define HULLCAST_SERVER_RPC_GEOMETRY_H_

#include "core/geometry/vec3.h"
#include "hullcast/v1/common.pb.h"

namespace hullcast::server {

inline Vec3f FromProto(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }
inline Vec3i FromProto(const v1::Tile& v) { return {v.x(), v.y(), v.z()}; }
inline Box3f FromProto(const v1::Box& box) {
  return {FromProto(box.mins()), FromProto(box.maxs())};
}

// For v1::Vec3 and v1::Tile.
template <typename T, typename Message>
void ToProto(const Vec3<T>& v, Message* out) {
  out->set_x(v.x);
  out->set_y(v.y);
  out->set_z(v.z);
}

inline void ToProto(const Box3f& box, v1::Box* out) {
  ToProto(box.mins, out->mutable_mins());
  ToProto(box.maxs, out->mutable_maxs());
}

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_GEOMETRY_H_
