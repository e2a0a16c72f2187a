// The readers of mesh formats. Each loads the whole of a file or refuses it.
// docs/meshes.md says what is read of each format.

#ifndef HULLCAST_CORE_MAPS_MESH_FORMATS_H_
#define HULLCAST_CORE_MAPS_MESH_FORMATS_H_

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/maps/format.h"
#include "core/maps/mesh/builder.h"

namespace hullcast::maps::mesh {

std::vector<Format> MeshFormats();

// How the files of two formats start. Other programs use their extensions too.
inline constexpr absl::string_view kAwpyMagic = "AWMH";
inline constexpr absl::string_view kOctomapMagic =
    "# Octomap OcTree binary file";

absl::StatusOr<Map> ParseObj(absl::string_view text,
                             const ReadOptions& options = {});
absl::StatusOr<Map> ParseOctomap(absl::string_view bytes,
                                 const ReadOptions& options);

// These add a file's faces to `builder`, and return what it says of its axes.
absl::StatusOr<Conventions> ReadStl(absl::string_view bytes, Builder& builder);
absl::StatusOr<Conventions> ReadPly(absl::string_view bytes, Builder& builder);
absl::StatusOr<Conventions> ReadAwpy(absl::string_view bytes, Builder& builder);
absl::StatusOr<Conventions> ReadTri(const std::filesystem::path& path,
                                    Builder& builder);
// glTF or GLB.
absl::StatusOr<Conventions> ReadGltf(const std::filesystem::path& path,
                                     Builder& builder);
// DAE or FBX.
absl::StatusOr<Conventions> ReadWithAssimp(const std::filesystem::path& path,
                                           Builder& builder);

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_FORMATS_H_
