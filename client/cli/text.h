// Geometry as a person reads it.

#ifndef HULLCAST_CLIENT_CLI_TEXT_H_
#define HULLCAST_CLIENT_CLI_TEXT_H_

#include <string>

#include "absl/strings/str_format.h"
#include "hullcast/v1/common.pb.h"

namespace hullcast::cli {

// Adding zero turns -0 into 0.
inline std::string Text(const v1::Vec3& v) {
  return absl::StrFormat("(%.7g, %.7g, %.7g)", v.x() + 0.0F, v.y() + 0.0F,
                         v.z() + 0.0F);
}

inline std::string Text(const v1::Point& p) {
  return absl::StrFormat("(%.10g, %.10g)", p.x() + 0.0, p.y() + 0.0);
}

inline std::string Text(const v1::Tile& tile) {
  return absl::StrFormat("(%d, %d, %d)", tile.x(), tile.y(), tile.z());
}

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_TEXT_H_
