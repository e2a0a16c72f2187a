#ifndef HULLCAST_CORE_MAPS_PLANAR_ROS_H_
#define HULLCAST_CORE_MAPS_PLANAR_ROS_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/bezier/layout.h"

namespace hullcast::maps {

// The YAML half of a ROS occupancy map.
struct RosMetadata {
  enum class Mode {
    // The grey that map savers give to unexplored cells is unknown.
    kTrinary,
    kScale,
    // A level is the percentage occupied, and over 100 is unknown.
    kRaw,
  };

  // Relative to the YAML file, unless absolute.
  std::string image;
  // Metres a pixel.
  double resolution = 0;
  // Of the image's lower left corner.
  Point2 origin{};
  // 0 unless the file has our own key, `yaw: apply`.
  double yaw = 0;
  bool negate = false;
  double occupied_threshold = 0;
  double free_threshold = 0;
  Mode mode = Mode::kTrinary;
  // Our own key, `unknown: free`. Unknown cells block without it.
  bool unknown_is_free = false;
};

// Whether `text` is a ROS map's YAML, perhaps damaged, and not some other YAML.
bool LooksLikeRosMap(absl::string_view text);

absl::StatusOr<RosMetadata> ParseRosMetadata(absl::string_view text);

// The borders of the blocked pixels, in metres, given the bytes of the image.
// Outside it is blocked.
absl::StatusOr<bezier::Layout> RosLayout(const RosMetadata& metadata,
                                         absl::string_view image);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_ROS_H_
