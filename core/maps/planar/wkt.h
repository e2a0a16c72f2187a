#ifndef HULLCAST_CORE_MAPS_PLANAR_WKT_H_
#define HULLCAST_CORE_MAPS_PLANAR_WKT_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/bezier/layout.h"

namespace hullcast::maps {

// Reads any number of geometries in well-known text, each one feature. Letter
// case and spacing are free; Z, M and an `SRID=n;` prefix are ignored. Errors
// name the line.
absl::StatusOr<bezier::Layout> ParseWkt(absl::string_view text);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_WKT_H_
