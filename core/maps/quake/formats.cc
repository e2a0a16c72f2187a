#include "core/maps/quake/formats.h"

#include <string>

#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/quake/obj_map.h"
#include "core/maps/quake/package.h"

namespace hullcast::maps {
namespace {

absl::StatusOr<Map> LoadObjFile(const std::filesystem::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  return ParseObjMap(text);
}

}  // namespace

std::vector<Format> QuakeFormats() {
  return {{".bsp", ListOne<LoadBspFile>}, {".pk3", ListArchive},
          {".dpk", ListArchive},          {".pk3dir", ListUnpacked},
          {".dpkdir", ListUnpacked},      {".obj", ListOne<LoadObjFile>}};
}

}  // namespace hullcast::maps
