#include "server/rpc/queries.h"

#include "absl/strings/str_cat.h"
#include "core/cross/voxel_solids.h"

namespace hullcast::server {

absl::Status CheckAnswers(const NamedMap& map, v1::Query query) {
  if (map.planar != nullptr) {
    if (query == v1::QUERY_BEZIER_CHECK) return absl::OkStatus();
    return Unsuited(
        map, absl::StrCat(
                 "is planar: its walls have no height for ",
                 query == v1::QUERY_TARGET_SCAN ? "a line of sight" : "an arc",
                 " to pass over. It answers only BezierCheck"));
  }
  if (map.AsSolids() != nullptr || query == v1::QUERY_TARGET_SCAN) {
    return absl::OkStatus();
  }
  return Unsuited(map,
                  absl::StrCat("has voxels that make more than the limit of ",
                               cross::kMaxVoxelSolids,
                               " boxes. It answers only TargetScan"));
}

absl::Status Unsuited(const NamedMap& map, absl::string_view reason) {
  return absl::FailedPreconditionError(
      absl::StrCat("map: \"", map.name, "\" ", reason));
}

}  // namespace hullcast::server
