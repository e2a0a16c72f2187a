// Finds the files of the game, or of one mod, in a folder or a ZIP archive.

#ifndef HULLCAST_CORE_MAPS_XCOM_DATA_FOLDER_H_
#define HULLCAST_CORE_MAPS_XCOM_DATA_FOLDER_H_

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace hullcast::maps::xcom {

inline constexpr int kMaxPathBytes = 4096;
// Files and folders under one data folder, of any kind.
inline constexpr int kMaxFolderEntries = 1'000'000;

struct DataFile {
  // From the top of the mod, such as "Terrain/barn.mcd".
  std::string name;
  // For messages.
  std::string path;
  // Its errors leave out `path`.
  std::function<absl::StatusOr<std::string>()> read;
};

enum class Depth {
  // As OXCE reads a mod.
  kAny,
  // Only the top of a folder, and of its Ruleset, GEODATA, TERRAIN and MAPS.
  kTop,
};

// The rulesets and terrain files at `path`, which is a folder, a ZIP archive or
// a folder inside one. Folders that only wrap the mod are looked through, and
// other mods that are kept inside it are left out. Errors name the path.
absl::StatusOr<std::vector<DataFile>> ListDataFolder(
    const std::filesystem::path& path, Depth depth);

}  // namespace hullcast::maps::xcom

#endif  // HULLCAST_CORE_MAPS_XCOM_DATA_FOLDER_H_
