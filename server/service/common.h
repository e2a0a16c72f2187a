// The messages and fields that several RPCs share, to and from the core's.

#ifndef HULLCAST_SERVER_SERVICE_COMMON_H_
#define HULLCAST_SERVER_SERVICE_COMMON_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/status.h"
#include "core/engine/engine.h"
#include "hullcast/v1/common.pb.h"
#include "hullcast/v1/parabolic_trace.pb.h"

namespace hullcast::server {

// The map that `request` names. Sets the response's `map_hash`.
template <typename Request, typename Response>
absl::StatusOr<const LoadedMap*> FindMap(const Engine& engine,
                                         const Request& request,
                                         Response& response) {
  HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map, engine.Find(request.map()));
  response.set_map_hash(map->hash);
  return map;
}

// The value of an optional field: IfSet(m.has_x(), m.x()).
template <typename T>
std::optional<T> IfSet(bool is_set, const T& value) {
  return is_set ? std::optional(value) : std::nullopt;
}

inline Vec3f FromProto(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }
inline Vec3i FromProto(const v1::Tile& v) { return {v.x(), v.y(), v.z()}; }
inline Box3f FromProto(const v1::Box& box) {
  return {FromProto(box.mins()), FromProto(box.maxs())};
}
inline Point2 FromProto(const v1::Point& p) { return {p.x(), p.y()}; }
inline Segment2 FromProto(const v1::Segment& segment) {
  return {FromProto(segment.a()), FromProto(segment.b())};
}
std::vector<solids::Placement> FromProto(
    const google::protobuf::RepeatedPtrField<v1::Placement>& placements);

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

inline void ToProto(Point2 p, v1::Point* out) {
  out->set_x(p.x);
  out->set_y(p.y);
}

inline void ToProto(const Segment2& segment, v1::Segment* out) {
  ToProto(segment.a, out->mutable_a());
  ToProto(segment.b, out->mutable_b());
}

inline v1::TilePart ToProto(scan::Slot slot) {
  return static_cast<v1::TilePart>(v1::TILE_PART_FLOOR + int{slot});
}

void ToProto(const solids::Label& label, v1::Solid* out);

// Holds the control points of a v1::Trajectory or a v1::Path.
template <typename Point>
class CurveChain {
 public:
  // The result is valid until the next call.
  template <typename Message>
  absl::Span<const absl::Span<const Point>> Decode(const Message& chain) {
    points_.clear();
    for (const auto& curve : chain.curves()) {
      for (const auto& point : curve.control_points()) {
        points_.push_back(FromProto(point));
      }
    }
    curves_.clear();
    const Point* next = points_.data();
    for (const auto& curve : chain.curves()) {
      curves_.emplace_back(next, curve.control_points_size());
      next += curve.control_points_size();
    }
    return curves_;
  }

 private:
  std::vector<Point> points_;
  std::vector<absl::Span<const Point>> curves_;
};

// From `box` or `preset`. Nothing if the message has neither.
template <typename Message>
absl::StatusOr<std::optional<Box3f>> DecodeBox(const Message& message,
                                               const LoadedMap& map) {
  if (message.preset() == v1::PRESET_UNSPECIFIED) {
    return IfSet(message.has_box(), FromProto(message.box()));
  }
  if (message.has_box()) {
    return Invalid("preset replaces box, so give only one");
  }
  if (!v1::Preset_IsValid(message.preset())) {
    return Invalid("preset has the unknown value ", message.preset());
  }
  return BoxOf(static_cast<Preset>(message.preset()), map);
}

// From `blocked_by`, `contents_mask`, `world_only` and `placements`.
template <typename Request>
absl::StatusOr<solids::Settings> DecodeSolids(const Request& request) {
  if (!v1::BlockedBy_IsValid(request.blocked_by())) {
    return Invalid("blocked_by has the unknown value ", request.blocked_by());
  }
  return solids::Settings{
      .blocked_by = IfSet(request.blocked_by() != v1::BLOCKED_BY_UNSPECIFIED,
                          static_cast<solids::BlockedBy>(request.blocked_by())),
      .mask = IfSet(request.has_contents_mask(), request.contents_mask()),
      .world_only = request.world_only(),
      .placements = FromProto(request.placements())};
}

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SERVICE_COMMON_H_
