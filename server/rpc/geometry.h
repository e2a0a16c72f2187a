// The geometry of common.proto, to and from the core's.

#ifndef HULLCAST_SERVER_RPC_GEOMETRY_H_
#define HULLCAST_SERVER_RPC_GEOMETRY_H_

#include "core/geometry/point2.h"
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

inline Point2 FromProto(const v1::Point& p) { return {p.x(), p.y()}; }
inline Segment2 FromProto(const v1::Segment& segment) {
  return {FromProto(segment.a()), FromProto(segment.b())};
}

inline void ToProto(Point2 p, v1::Point* out) {
  out->set_x(p.x);
  out->set_y(p.y);
}

inline void ToProto(const Segment2& segment, v1::Segment* out) {
  ToProto(segment.a, out->mutable_a());
  ToProto(segment.b, out->mutable_b());
}

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_GEOMETRY_H_
