#include "core/maps/mesh/formats.h"

#include <fstream>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/files.h"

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

// `Read` frees what it has parsed before the index needs the memory.
template <auto Read, typename Input = fs::path>
absl::StatusOr<Map> Build(const Input& input, const ReadOptions& options) {
  Builder builder(options);
  HULLCAST_ASSIGN_OR_RETURN(const Conventions conventions,
                            Read(input, builder));
  return std::move(builder).Build(conventions);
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
  return {
      {".glb", ListOne<Build<ReadGltf>>},
      {".gltf", ListOne<Build<ReadGltf>>},
      {".obj", ListOne<LoadWhole<ParseObj, ReadTextFile>>},
      {".stl", ListOne<LoadWhole<Build<ReadStl, std::string>>>},
      {".ply", ListOne<LoadWhole<Build<ReadPly, std::string>>>},
      {".dae", ListOne<Build<ReadWithAssimp>>},
      {".fbx", ListOne<Build<ReadWithAssimp>>},
      {".tri", ListOne<Build<ReadTri>>},
      {".mesh", ListIfItStartsWith<Build<ReadAwpy, std::string>, kAwpyMagic>},
      {".bt", ListIfItStartsWith<ParseOctomap, kOctomapMagic>}};
}

}  // namespace hullcast::maps::mesh
