#ifndef HULLCAST_CORE_MAPS_PLANAR_BMP_H_
#define HULLCAST_CORE_MAPS_PLANAR_BMP_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/maps/planar/grid.h"
#include "core/maps/planar/image.h"

namespace hullcast::maps {

// DecodeImage() for a Windows BMP of 1, 4, 8, 24 or 32 bits a pixel, plain or
// with 8-bit run-length encoding. Every pixel must be in the file.
//
// stb_image will not do: it invents the pixels that a damaged file lacks, and
// refuses run lengths, which GraphicsMagick uses for every grey image.
absl::StatusOr<Grid> DecodeBmp(absl::string_view bytes,
                               absl::FunctionRef<bool(Pixel)> is_blocked);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_BMP_H_
