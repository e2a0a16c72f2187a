#include "tests/fuzz/samples.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/maps/files.h"
#include "core/maps/xcom/records.h"
#include "stb_image_write.h"
#include "tests/fuzz/mesh_samples.h"
#include "tests/fuzz/require.h"
#include "tests/support/files.h"
#include "tests/trace/levels.h"

namespace hullcast::fuzz {
namespace {

namespace bsp = maps::bsp;
namespace mcd = maps::xcom::mcd;

constexpr char kEntities[] = R"(// Every class that is read.
{ "classname" "worldspawn" "gravity" "800" "perPolyCollision" "1" }
{ classname func_door model *1 angles "0 45 0" lip 4 spawnflags 1 }
{ classname func_plat model *1 height 20 /* low */ }
{ classname func_train model *1 target t }
{ classname trigger_push model *1 target t }
{ classname trigger_hurt model *1 origin "1 2 3" }
{ classname info_player_start targetname t origin "232 32 432" }
)";

// With a brush that needs bevels, a soup and a patch.
std::string Level() {
  bsp::File file = maps::SmallLevel();
  file.planes[5] = {{0.6F, 0, 0.8F}, 0};
  for (const float y : {0, 50, 100}) {
    for (const Vec3f point : {Vec3f{0, y, 0}, {50, y, 70}, {100, y, y}}) {
      file.vertices.push_back({point, {}});
    }
  }
  file.surfaces.push_back(
      {0, 0, bsp::SurfaceType::kPatch, {3, 9}, {}, {}, 3, 3});
  file.models[0].surfaces.count = file.leaves[0].leaf_surfaces.count = 2;
  file.leaf_surfaces.push_back(1);
  return maps::Bytes(file);
}

MapTarget Packages() {
  const test::ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "level.pk3";
  maps::WriteZip(path, {{"maps/a.bsp", Level()},
                        {"Maps\\A.ent", kEntities},
                        {"maps/b.bsp", maps::Bytes(maps::SmallLevel())},
                        {"a.txt", "a"}});
  return {"package", {"level.pk3"}, {{maps::ReadFile(path).value()}}};
}

constexpr char kMesh[] = R"(# A floor, and a wall with a notch.
o room
v 0 0 0
v 10 0 0
v 10 10 0 1
v 0 10 \
  -1.5e0
v 5 3 8
vt 0 0
f 1 2 3
f 1/1 2/1/1 3//1 -1 -2
)";

constexpr char kWkt[] =
    R"(SRID=4326;POLYGON((0 0,9 0,9 9,0 9,0 0),(1 1,2 1,2 2))
LINESTRING Z(-1 4 0,12 5.5 0,3 1e1 0); MULTIPOINT(3 3,(4 4),EMPTY)
GEOMETRYCOLLECTION(MULTILINESTRING((0 0,9 9),(9 0,0 9)),POINT(5 0),
  MULTIPOLYGON(((5 5,7 5,7 12))))
)";

constexpr char kFeatures[] = R"({"type":"FeatureCollection","features":[
{"type":"Feature","id":7,"geometry":{"type":"MultiPolygon",
 "coordinates":[[[[0,0],[9,0],[9,9],[0,0]],[[5,1],[6,1],[6,2]]]]}},
{"type":"Feature","properties":{"name":"wall"},"geometry":
 {"type":"LineString","coordinates":[[-1,4,0],[1e1,5.5,0]]}},
{"type":"Feature","geometry":null}]})";

constexpr char kGeometries[] = R"({"type":"GeometryCollection","geometries":[
{"type":"Point","coordinates":[1,2]},
{"type":"MultiPoint","coordinates":[[3,4]]},
{"type":"MultiLineString","coordinates":[[[0,0],[5,5]]]},
{"type":"Polygon","coordinates":[[[0,5],[5,0],[5,5]]]}]})";

constexpr char kMovingAi[] = R"(type octile
height 3
width 4
map
.@.T
G.@.
SW.O
)";

constexpr char kRos[] = R"(image: floor.img
resolution: 0.05
origin: [-1.5, 2, 0.3]
negate: 0
mode: trinary
unknown: free
yaw: apply
occupied_thresh: 0.65
free_thresh: 0.196
)";

// 3 by 2 pixels, with a palette of white and black.
constexpr char kRunLengthBmp[] =
    "424d4c000000000000003e0000002800000003000000020000000100080001000000"
    "0e00000000000000000000000200000000000000ffffff0000000000"
    "0101030000000003010100000001";

std::string Png() {
  constexpr std::array<uint8_t, 6> kLevels = {0, 254, 205, 254, 0, 254};
  std::string png;
  const auto append = [](void* text, void* bytes, int size) {
    static_cast<std::string*>(text)->append(static_cast<char*>(bytes), size);
  };
  stbi_write_png_to_func(append, &png, 3, 2, 1, kLevels.data(), 0);
  return png;
}

constexpr char kLayout[] = R"(version: 1
data: [game]
terrain: FARM
size: [4, 4, 2]
blocks:
- {name: BARN, at: [0, 0, 0]}
- {ufo: SCOUT, at: [1, 1, 0]}
)";

constexpr char kRules[] = R"(terrains:
- &farm {name: FARM, mapDataSets: [BLANKS],
         mapBlocks: [{name: BARN, width: 2, length: 2}]}
ufos: [{type: SCOUT, battlescapeTerrainData: *farm}]
MCDPatches: [{type: BLANKS, data: [{MCDIndex: 1, LOFTS: [1], noFloor: no}]}]
soldiers: [&man {type: MAN, standHeight: 22, kneelHeight: 14, armor: SHIRT}]
units: [{type: DISC, refNode: *man, floatHeight: 2}, {delete: GONE}]
armors:
- {type: SHIRT, loftemps: 1}
- {type: PLATE, size: 2, loftempsSet: [2, 1, 1, 2]}
)";

constexpr char kSaveHead[] = R"(name: ambush
---
bases: [{soldiers: [{id: 7, type: MAN}]}]
battleGame:
  width: 4
  length: 3
  height: 2
  mapdatasets: [BLANKS]
  units:
  - {id: 7, position: [0, 2, 0], direction: 3, faction: 0, kneeled: true}
  - {id: 1000000, genUnitType: DISC, genUnitArmor: PLATE,
     position: [2, 0, 1], direction: 6, faction: 1, status: 0}
)";

constexpr char kListedTiles[] = R"(  tiles:
  - {position: [1, 2, 0], mapDataID: [1, 2, -1, 3], mapDataSetID: [0, 0, 0, 0],
     openDoorWest: true}
)";

// `size` zeros, but for these offsets.
std::string Zeros(int size,
                  std::initializer_list<std::pair<int, char>> others) {
  std::string bytes(size, '\0');
  for (const auto& [at, value] : others) bytes[at] = value;
  return bytes;
}

MapTarget Battles() {
  const std::string templates =
      Zeros(32, {}) + std::string(32, '\xFF') + Zeros(32, {{15, 3}});
  constexpr int kSize = mcd::kRecordSize;
  const std::string records =
      Zeros(kSize, {}) + Zeros(kSize, {{mcd::kLayers, 1}}) +
      Zeros(kSize, {{mcd::kLayers + 5, 2}, {mcd::kSlidingDoor, 1}}) +
      Zeros(kSize, {{mcd::kLayers + 1, 1},
                    {mcd::kWhenDestroyed, 1},
                    {mcd::kTerrainLevel, -4}});
  const std::string block =
      Zeros(3 + 4 * 4, {{0, 2}, {1, 2}, {2, 1}, {3, 1}, {8, 2}, {14, 3}});
  const std::string binary_tiles = absl::StrCat(
      "  tileIndexSize: 4\n  tileTotalBytesPer: 24\n  totalTiles: 1\n"
      "  binTiles: ",
      absl::Base64Escape(Zeros(24, {{0, 21}, {6, 2}, {22, 8}})), "\n");
  const auto saved = [&](const std::string& tiles) -> Sample {
    return {"data: game\nsave: a.sav\n",
            kRules,
            templates,
            records,
            "",
            kSaveHead + tiles};
  };
  return {"battle",
          {"a.battle", "game/a.rul", "game/GEODATA/LOFTEMPS.DAT",
           "game/TERRAIN/BLANKS.MCD", "game/MAPS/BARN.MAP", "a.sav"},
          {{kLayout, kRules, templates, records, block},
           saved(kListedTiles),
           saved(binary_tiles)}};
}

}  // namespace

MapTarget FindTarget(absl::string_view name) {
  std::vector<MapTarget> targets = {
      {"bsp", {"level.bsp", "level.ent"}, {{Level()}, {Level(), kEntities}}},
      Packages(),
      {"obj", {"mesh.obj"}, {{kMesh}}},
      {"wkt", {"shapes.wkt"}, {{kWkt}}},
      {"geojson", {"shapes.json"}, {{kFeatures}, {kGeometries}}},
      {"moving_ai", {"grid.map"}, {{kMovingAi}}},
      {"ros",
       {"floor.yaml", "floor.img"},
       {{kRos, "P2 # plain\n3 2 9\n0 9 5\n9 0 9\n"},
        {kRos, "P5 2 2 255\n\x01\xFE\xCD\xFE"},
        {kRos, absl::HexStringToBytes(kRunLengthBmp)},
        {kRos, Png()}}},
      Battles()};
  std::ranges::move(MeshTargets(), std::back_inserter(targets));
  const auto found = std::ranges::find(targets, name, &MapTarget::name);
  Require(found != targets.end(), "no target is named \"", name, "\"");
  return *found;
}

}  // namespace hullcast::fuzz
