#ifndef HULLCAST_CORE_MAPS_XCOM_GAME_DATA_H_
#define HULLCAST_CORE_MAPS_XCOM_GAME_DATA_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/maps/xcom/data_folder.h"
#include "core/maps/xcom/records.h"
#include "core/maps/xcom/rules.h"
#include "core/scan/voxels/terrain.h"

namespace hullcast::maps::xcom {

// In the list of one terrain or saved game.
inline constexpr int kMaxDataSets = 256;

// `relative` from `folder`. A name that is not there as spelled is matched
// without case; one that is not there at all is kept, for the error to name.
std::filesystem::path Resolve(const std::filesystem::path& folder,
                              const std::filesystem::path& relative);

// The user's copy of the game, with any mods laid over it. Names match without
// case, and every error names its file.
class GameData {
 public:
  // Later folders win.
  static absl::StatusOr<GameData> Open(
      absl::Span<const std::filesystem::path> folders, Depth depth);

  const Rules& rules() const { return rules_; }

  // A terrain of this size, with the templates and nothing on its tiles.
  absl::StatusOr<scan::Terrain> StartTerrain(Vec3i size) const;

  // The data sets with these names. Any that `terrain` lacks are added to it.
  absl::StatusOr<std::vector<scan::PartSet>> UseSets(
      absl::Span<const std::string> names, scan::Terrain& terrain) const;

  absl::StatusOr<Block> ReadBlock(const BlockRule& rule) const;

 private:
  struct File {
    std::string path;
    std::string bytes;
  };

  absl::Status AddFiles(std::vector<DataFile> files);
  absl::StatusOr<File> Read(const std::string& name) const;

  // By names like "TERRAIN/BLANKS.MCD".
  ByName<DataFile> files_;
  Rules rules_;
};

}  // namespace hullcast::maps::xcom

#endif  // HULLCAST_CORE_MAPS_XCOM_GAME_DATA_H_
