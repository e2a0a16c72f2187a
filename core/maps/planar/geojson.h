#ifndef HULLCAST_CORE_MAPS_PLANAR_GEOJSON_H_
#define HULLCAST_CORE_MAPS_PLANAR_GEOJSON_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/bezier/layout.h"

namespace hullcast::maps {

// Whether `text` is GeoJSON, perhaps damaged, and not some other JSON.
bool LooksLikeGeoJson(absl::string_view text);

// Reads a FeatureCollection, a Feature or a bare geometry, or a sequence of
// them, with or without the record separators of RFC 8142. Coordinates are
// taken as written, without projection. A feature is named by its `id`, or else
// by its property `name`, `id` or `@id`. Errors name the feature or the line.
absl::StatusOr<bezier::Layout> ParseGeoJson(absl::string_view text);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_GEOJSON_H_
