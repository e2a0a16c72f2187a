#include "core/maps/mesh/formats.h"

#include <string>

#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/mesh/obj.h"

namespace hullcast::maps {
namespace {

absl::StatusOr<Map> LoadObjFile(const std::filesystem::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  return ParseObjMap(text);
}

}  // namespace

std::vector<Format> MeshFormats() { return {{".obj", ListOne<LoadObjFile>}}; }

}  // namespace hullcast::maps
