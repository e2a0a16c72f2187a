// The map file, NAME.hullcast: a source, and what its format cannot say.

#ifndef HULLCAST_CORE_MAPS_MAP_FILE_H_
#define HULLCAST_CORE_MAPS_MAP_FILE_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "core/maps/settings.h"

namespace hullcast::maps {

inline constexpr char kMapFileExtension[] = ".hullcast";

// The path of the source that the map file at `path` names. The other keys are
// not checked, so that a mistake in one does not uncover the bare source.
absl::StatusOr<std::filesystem::path> ReadMapFileSource(
    const std::filesystem::path& path);

// Checks every key. An error gives the line.
absl::StatusOr<Settings> ReadMapFileSettings(const std::filesystem::path& path);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_MAP_FILE_H_
