#ifndef HULLCAST_CORE_MAPS_MESH_OBJ_H_
#define HULLCAST_CORE_MAPS_MESH_OBJ_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/maps/map.h"

namespace hullcast::maps {

// Makes a map of the faces of a Wavefront OBJ file, as triangles that block
// from both sides. Faces may be concave, and are numbered from 0 in file order.
// One with no area, such as a loose edge, keeps its number and blocks nothing.
// The map has no gravity, since the format does not say which way is up.
absl::StatusOr<Map> ParseObjMap(absl::string_view text);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_MESH_OBJ_H_
