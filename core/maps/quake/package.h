// Quake's packages: ZIP archives, and the same trees unpacked. A package's maps
// are its files `maps/NAME.bsp`, in any letter case. A `NAME.ent` beside a
// `.bsp`, packaged or not, replaces its entities.

#ifndef HULLCAST_CORE_MAPS_QUAKE_PACKAGE_H_
#define HULLCAST_CORE_MAPS_QUAKE_PACKAGE_H_

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"
#include "core/maps/format.h"

namespace hullcast::maps {

absl::StatusOr<std::vector<MapSource>> ListArchive(
    const std::filesystem::path& path);

absl::StatusOr<std::vector<MapSource>> ListUnpacked(
    const std::filesystem::path& path);

absl::StatusOr<Map> LoadBspFile(const std::filesystem::path& path,
                                const ReadOptions& options = {});

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_QUAKE_PACKAGE_H_
