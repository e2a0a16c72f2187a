#ifndef HULLCAST_CORE_MAPS_MESH_GLTF_FILE_H_
#define HULLCAST_CORE_MAPS_MESH_GLTF_FILE_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "tiny_gltf.h"

namespace hullcast::maps::mesh {

inline constexpr const char* kGltfInstancing = "EXT_mesh_gpu_instancing";

// Parses a glTF or GLB file, with its buffers and without its images.
//
//  (1) A required extension that bears on geometry and is not read is refused
//      by name.
//  (2) Every member that geometry depends on has the right type and length.
//      Indices are not negative, but may be too large.
//  (3) Nothing outside the file's own folder is read.
absl::StatusOr<tinygltf::Model> ReadGltfFile(const std::filesystem::path& path);

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_GLTF_FILE_H_
