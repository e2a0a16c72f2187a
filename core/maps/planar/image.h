#ifndef HULLCAST_CORE_MAPS_PLANAR_IMAGE_H_
#define HULLCAST_CORE_MAPS_PLANAR_IMAGE_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hullcast::maps {

struct GreyImage {
  // In place of a level: the pixel is not fully opaque.
  static constexpr uint32_t kTransparent = 0xffffffff;

  int width = 0;
  int height = 0;
  // The level of white. Black is 0.
  uint32_t white = 0;
  std::vector<uint32_t> levels{};  // The top row first.
};

// Decodes a PGM, binary or plain, or a PNG. A colour's level is the sum of its
// three channels.
absl::StatusOr<GreyImage> DecodeImage(absl::string_view bytes);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_IMAGE_H_
