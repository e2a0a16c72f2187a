#include "core/engine/loaded_map.h"

#include "absl/strings/str_cat.h"
#include "core/scan/voxels/as_solids.h"

namespace hullcast {

absl::Status LoadedMap::CheckAnswers(QueryKind query) const {
  if (planar != nullptr) {
    if (query == QueryKind::kCheck) return absl::OkStatus();
    return Unsuited(absl::StrCat("is planar: its walls have no height for ",
                                 query == QueryKind::kScan   ? "a line of sight"
                                 : query == QueryKind::kPath ? "a path"
                                                             : "an arc",
                                 " to pass over. It answers only BezierCheck"));
  }
  if (AsSolids() != nullptr) return absl::OkStatus();
  if (voxels == nullptr) return Unsuited("has no geometry");
  if (query == QueryKind::kScan) return absl::OkStatus();
  return Unsuited(absl::StrCat("has voxels that make more than the limit of ",
                               scan::kMaxVoxelSolids,
                               " boxes. It answers only TargetScan"));
}

absl::Status LoadedMap::CheckPlanar() const {
  if (planar != nullptr) return absl::OkStatus();
  return Unsuited("has three dimensions, and this needs a planar map");
}

absl::Status LoadedMap::CheckVoxels() const {
  return voxels != nullptr ? absl::OkStatus() : Unsuited("is not a voxel map");
}

absl::Status LoadedMap::Unsuited(absl::string_view reason) const {
  return absl::FailedPreconditionError(
      absl::StrCat("map: \"", name, "\" ", reason));
}

}  // namespace hullcast
