// The maps that are made of segments in the plane.

#ifndef HULLCAST_CORE_MAPS_PLANAR_FORMATS_H_
#define HULLCAST_CORE_MAPS_PLANAR_FORMATS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/bezier/layout.h"
#include "core/maps/format.h"
#include "core/maps/map.h"

namespace hullcast::maps {

std::vector<Format> PlanarFormats();

// Decomposes `layout` and hashes all of it: answers quote the names too.
absl::StatusOr<Map> MakePlanarMap(bezier::Layout layout);

// The built-in map "warehouse": 60 by 40 metres of racks, pillars and an
// office.
absl::StatusOr<Map> MakeWarehouse();

// Reads any number of geometries in well-known text, each one feature. Letter
// case and spacing are free; Z, M and an `SRID=n;` prefix are ignored. Errors
// name the line.
absl::StatusOr<bezier::Layout> ParseWkt(absl::string_view text);

// Whether `text` is GeoJSON, perhaps damaged, and not some other JSON.
bool LooksLikeGeoJson(absl::string_view text);

// Reads a FeatureCollection, a Feature or a bare geometry, or a sequence of
// them, with or without the record separators of RFC 8142. Coordinates are
// taken as written, without projection. A feature is named by its `id`, or else
// by its property `name`, `id` or `@id`. Errors name the feature or the line.
absl::StatusOr<bezier::Layout> ParseGeoJson(absl::string_view text);

// Whether `text` starts with a word of a Moving AI header. Other programs use
// the extension `.map` too.
bool LooksLikeMovingAi(absl::string_view text);

// Reads a grid of the Moving AI pathfinding benchmarks. A cell is one unit
// wide, and y is the row's number, so it grows down the file. `.`, `G` and `S`
// are free; `@`, `O`, `T` and `W` are blocked.
absl::StatusOr<bezier::Layout> ParseMovingAi(absl::string_view text);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_FORMATS_H_
