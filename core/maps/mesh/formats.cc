#include "core/maps/mesh/formats.h"

#include <fstream>
#include <string>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/mesh/builder.h"

namespace hullcast::maps::mesh {
namespace {

namespace fs = std::filesystem;
using Sources = absl::StatusOr<std::vector<MapSource>>;

template <auto Parse, auto Read = ReadFile>
absl::StatusOr<Map> LoadWhole(const fs::path& path,
                              const ReadOptions& options) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes,
                            Read(path, kMaxMeshFileBytes));
  return Parse(bytes, options);
}

// For an extension that other programs use too.
template <auto Parse, const absl::string_view& kMagic>
Sources ListIfItStartsWith(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return NotAMap("not a map: a folder");
  HULLCAST_RETURN_IF_ERROR(CheckIsFile(path));
  std::ifstream file(path, std::ios::binary);
  std::string start(kMagic.size(), '\0');
  file.read(start.data(), std::ssize(start));
  start.resize(file.gcount());
  // One that cannot be read, or ends within those bytes, is a damaged map.
  if (absl::StartsWith(kMagic, start)) return ListOne<LoadWhole<Parse>>(path);
  return NotAMap(absl::StrCat("not a map: only a ", ExtensionOf(path),
                              " file that starts with \"", kMagic,
                              "\" is read"));
}

}  // namespace

std::vector<Format> MeshFormats() {
  return {{".glb", ListOne<LoadGltf>},
          {".gltf", ListOne<LoadGltf>},
          {".obj", ListOne<LoadWhole<ParseObj, ReadTextFile>>},
          {".stl", ListOne<LoadWhole<ParseStl>>},
          {".ply", ListOne<LoadWhole<ParsePly>>},
          {".dae", ListOne<LoadWithAssimp>},
          {".fbx", ListOne<LoadWithAssimp>},
          {".tri", ListOne<LoadTri>},
          {".mesh", ListIfItStartsWith<ParseAwpy, kAwpyMagic>},
          {".bt", ListIfItStartsWith<ParseOctomap, kOctomapMagic>}};
}

}  // namespace hullcast::maps::mesh
