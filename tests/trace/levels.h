// BSP files and packages of our own making.

#ifndef HULLCAST_TESTS_TRACE_LEVELS_H_
#define HULLCAST_TESTS_TRACE_LEVELS_H_

#include <zip.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/maps/quake/bsp_file.h"
#include "core/solids/convex.h"

namespace hullcast::maps {

inline constexpr char kWorld[] = R"({ "classname" "worldspawn" })";

// The world is a floor with its top at z = 0, under a one-triangle soup at
// z = 50. Model 1 is a cube from (100, 0, 0) to (164, 64, 64).
inline bsp::File SmallLevel(const std::string& entities = kWorld) {
  bsp::File file;
  file.entities = entities;
  file.shaders = {{"stone", 2, 1}};
  file.nodes = {{0, {-1, -1}, {}}};
  file.leaves = {{0, 0, {}, {0, 1}, {}}};
  file.leaf_surfaces = {0};
  for (const Box3f& box : {Box3f{{-999, -999, -9}, {999, 999, 0}},
                           Box3f{{100, 0, 0}, {164, 64, 64}}}) {
    const auto number = static_cast<uint32_t>(file.brushes.size());
    file.models.push_back({box, {0, 1 - number}, {number, 1}});
    file.brushes.push_back({{6 * number, 6}, 0});
    for (const solids::Plane& plane : solids::MakeBox(box).planes) {
      file.sides.push_back({static_cast<uint32_t>(file.planes.size()), 0});
      file.planes.push_back({plane.normal, plane.distance});
    }
  }
  file.vertices = {{{-9, -9, 50}, {}}, {{0, 9, 50}, {}}, {{9, -9, 50}, {}}};
  file.indexes = {0, 1, 2};
  file.surfaces = {
      {0, 0, bsp::SurfaceType::kTriangleSoup, {0, 3}, {0, 3}, {}, 0, 0}};
  return file;
}

inline std::string Bytes(const bsp::File& file, char version = 46) {
  std::string bytes = std::string("IBSP") + version;
  bytes.resize(144);
  const auto add = [&](int lump, const auto& records) {
    const bsp::Range range = {
        static_cast<uint32_t>(bytes.size()),
        static_cast<uint32_t>(records.size() * sizeof records[0])};
    std::memcpy(&bytes[8 + 8 * lump], &range, sizeof range);
    bytes.append(reinterpret_cast<const char*>(records.data()), range.count);
  };
  add(0, file.entities);
  add(1, file.shaders);
  add(2, file.planes);
  add(3, file.nodes);
  add(4, file.leaves);
  add(5, file.leaf_surfaces);
  add(7, file.models);
  add(8, file.brushes);
  add(9, file.sides);
  add(10, file.vertices);
  add(11, file.indexes);
  add(13, file.surfaces);
  return bytes;
}

inline void WriteZip(
    const std::filesystem::path& path,
    const std::vector<std::pair<std::string, std::string>>& entries) {
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, bytes] : entries) {
    zip_file_add(archive, name.c_str(),
                 zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
  }
  if (zip_close(archive) != 0) std::abort();
}

}  // namespace hullcast::maps

#endif  // HULLCAST_TESTS_TRACE_LEVELS_H_
