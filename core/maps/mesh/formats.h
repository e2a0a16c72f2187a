// The readers of mesh formats. Each loads the whole of a file or refuses it.
// docs/meshes.md says what is read of each format.

#ifndef HULLCAST_CORE_MAPS_MESH_FORMATS_H_
#define HULLCAST_CORE_MAPS_MESH_FORMATS_H_

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/maps/format.h"

namespace hullcast::maps::mesh {

std::vector<Format> MeshFormats();

// How the files of two formats start. Other programs use their extensions too.
inline constexpr absl::string_view kAwpyMagic = "AWMH";
inline constexpr absl::string_view kOctomapMagic =
    "# Octomap OcTree binary file";

absl::StatusOr<Map> ParseObj(absl::string_view text,
                             const ReadOptions& options = {});
absl::StatusOr<Map> ParseStl(absl::string_view bytes,
                             const ReadOptions& options);
absl::StatusOr<Map> ParsePly(absl::string_view bytes,
                             const ReadOptions& options);
absl::StatusOr<Map> ParseAwpy(absl::string_view bytes,
                              const ReadOptions& options);
absl::StatusOr<Map> ParseOctomap(absl::string_view bytes,
                                 const ReadOptions& options);

absl::StatusOr<Map> LoadTri(const std::filesystem::path& path,
                            const ReadOptions& options);
// glTF or GLB.
absl::StatusOr<Map> LoadGltf(const std::filesystem::path& path,
                             const ReadOptions& options);
// DAE or FBX.
absl::StatusOr<Map> LoadWithAssimp(const std::filesystem::path& path,
                                   const ReadOptions& options);

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_FORMATS_H_
