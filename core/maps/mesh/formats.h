// The maps that are made of triangles, and occupancy trees.

#ifndef HULLCAST_CORE_MAPS_MESH_FORMATS_H_
#define HULLCAST_CORE_MAPS_MESH_FORMATS_H_

#include <vector>

#include "core/maps/format.h"

namespace hullcast::maps {

std::vector<Format> MeshFormats();

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_MESH_FORMATS_H_
