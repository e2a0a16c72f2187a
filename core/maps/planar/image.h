#ifndef HULLCAST_CORE_MAPS_PLANAR_IMAGE_H_
#define HULLCAST_CORE_MAPS_PLANAR_IMAGE_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/maps/planar/grid.h"

namespace hullcast::maps {

struct Pixel {
  static Pixel FromColour(uint8_t red, uint8_t green, uint8_t blue,
                          bool opaque) {
    return {uint32_t{red} + green + blue, 3 * UINT8_MAX, opaque};
  }

  // From 0, for black, to `white`. A colour's is the sum of its three channels.
  uint32_t level = 0;
  uint32_t white = 0;
  bool opaque = true;
};

// Decodes a PGM, binary or plain, a PNG or a BMP, in a byte for each pixel. The
// image's bottom row is the grid's y = 0.
absl::StatusOr<Grid> DecodeImage(absl::string_view bytes,
                                 absl::FunctionRef<bool(Pixel)> is_blocked);

// DecodeImage() for a Windows BMP of 1, 4, 8, 24 or 32 bits a pixel, plain or
// with 8-bit run-length encoding. Every pixel must be in the file.
//
// stb_image will not do: it invents the pixels that a damaged file lacks, and
// refuses run lengths, which GraphicsMagick uses for every grey image.
absl::StatusOr<Grid> DecodeBmp(absl::string_view bytes,
                               absl::FunctionRef<bool(Pixel)> is_blocked);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_IMAGE_H_
