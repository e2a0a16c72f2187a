#include "core/maps/quake/formats.h"

#include "core/maps/quake/package.h"

namespace hullcast::maps {

std::vector<Format> QuakeFormats() {
  return {{".bsp", ListOne<LoadBspFile>},
          {".pk3", ListArchive},
          {".dpk", ListArchive},
          {".pk3dir", ListUnpacked},
          {".dpkdir", ListUnpacked}};
}

}  // namespace hullcast::maps
