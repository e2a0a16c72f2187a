#include "core/maps/xcom/layout.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/yaml.h"
#include "core/scan/voxels/battle.h"

namespace hullcast::maps::xcom {
namespace {

using Kind = Placement::Kind;

Placement ReadPlacement(const Field& entry, const Field& usual_terrain) {
  entry.AllowOnly({"name", "at", "terrain", "ufo", "craft", "stray_values"});
  const Field terrain = entry["terrain"];
  const Field ufo = entry["ufo"];
  const Field craft = entry["craft"];
  if ((ufo && craft) || (terrain && (ufo || craft))) {
    entry.Refuse("may have only one of terrain, ufo and craft");
  }
  Placement placement{.at = entry["at"].Triple(),
                      .line = entry.line(),
                      .stray_values = entry["stray_values"].Flag()};
  if (ufo || craft) {
    placement.kind = ufo ? Kind::kUfo : Kind::kCraft;
    placement.rule = (ufo ? ufo : craft).Text();
    entry["name"].Update(placement.name);
  } else {
    placement.rule = (terrain ? terrain : usual_terrain).Text();
    placement.name = entry["name"].Text();
  }
  return placement;
}

std::string ReadPath(const Field& field) {
  std::string path = field.Text();
  if (path.size() > kMaxPathBytes) {
    field.Refuse(
        absl::StrCat("is over the limit of ", kMaxPathBytes, " bytes"));
  }
  return path;
}

Layout ReadLayout(const Field& file) {
  Layout layout;
  // Before the keys are checked, since a later version may have new ones.
  if (const Field version = file["version"]) {
    layout.version = version.IntIn(1, std::numeric_limits<int>::max());
    if (layout.version > kLayoutVersion) {
      version.Refuse(absl::StrCat(layout.version,
                                  " needs a later Hullcast: this one reads up "
                                  "to version ",
                                  kLayoutVersion));
    }
  }
  file.AllowOnly({"version", "data", "save", "terrain", "size", "blocks"});
  const Field data = file["data"];
  for (const Field& folder : data.IsList() ? data.Items() : std::vector{data}) {
    layout.data.push_back(ReadPath(folder));
  }
  if (layout.data.size() > kMaxDataFolders) {
    data.Refuse(
        absl::StrCat("is over the limit of ", kMaxDataFolders, " folders"));
  }
  if (const Field save = file["save"]) {
    for (const char* key : {"terrain", "size", "blocks"}) {
      if (file[key]) file[key].Refuse("cannot go with save, which has its own");
    }
    layout.save = ReadPath(save);
    if (layout.save.empty()) save.Refuse("is empty");
    return layout;
  }
  layout.size = file["size"].Triple();
  const Field blocks = file["blocks"];
  if (!blocks) blocks.Refuse("is missing");
  const std::vector<Field> entries = blocks.Items();
  if (entries.size() > kMaxPlacements) {
    blocks.Refuse(absl::StrCat("is over the limit of ", kMaxPlacements));
  }
  const Field terrain = file["terrain"];
  for (const Field& entry : entries) {
    layout.blocks.push_back(ReadPlacement(entry, terrain));
  }
  return layout;
}

absl::StatusOr<const TerrainRule*> FindRule(const Placement& placement,
                                            const Rules& rules) {
  const std::array sections{&rules.terrains, &rules.ufos, &rules.crafts};
  constexpr std::array kNouns{"terrain", "ufo", "craft"};
  const int kind = static_cast<int>(placement.kind);
  const auto found = sections[kind]->find(placement.rule);
  if (found == sections[kind]->end() || found->second.data_sets.empty()) {
    return Invalid("the rules have no ", kNouns[kind], " \"", placement.rule,
                   "\" with mapDataSets");
  }
  return &found->second;
}

// The part that each byte of a MAP file stands for.
using Palette = std::array<scan::PartId, UINT8_MAX + 1>;

Palette PaletteOf(const std::vector<scan::PartSet>& sets) {
  Palette palette;
  // The game reads a value past the end as this.
  palette.fill(sets.front().first);
  size_t value = 0;
  for (const scan::PartSet& set : sets) {
    for (int i = 0; i < set.count && value < palette.size(); ++i) {
      palette[value++] = set.first + i;
    }
  }
  palette[0] = scan::kNoPart;
  return palette;
}

// An MCD file has no header, so a value past the end is the only sign that one
// has lost whole records, and that walls would be missing.
absl::Status CheckValues(const Block& block,
                         const std::vector<scan::PartSet>& sets) {
  int records = 0;
  for (const scan::PartSet& set : sets) records += set.count;
  const auto stray = std::ranges::find_if(block.tiles, [&](const auto& values) {
    return std::ranges::max(values) >= records;
  });
  if (stray == block.tiles.end()) return absl::OkStatus();
  const int index = static_cast<int>(stray - block.tiles.begin());
  const scan::PartSet& last = sets.back();
  return Invalid("tile ", scan::Describe(block.grid.TileAt(index)),
                 " needs record ",
                 std::ranges::max(*stray) - records + last.count,
                 " of TERRAIN/", last.name, ".MCD, which has ", last.count,
                 ". That data set or an earlier one is short; if the block is "
                 "at fault instead, give it \"stray_values: true\"");
}

// The highest level that has a floor in the column of `tile`, or 0.
int TopFloor(const scan::Terrain& terrain, Vec3i tile) {
  for (tile.z = terrain.grid.size.z - 1; tile.z > 0; --tile.z) {
    const scan::TileParts& contents = terrain.tiles[terrain.grid.IndexOf(tile)];
    if (contents.parts[scan::kFloor] != scan::kNoPart) break;
  }
  return tile.z;
}

void Stamp(const Block& block, Vec3i at, const Palette& palette,
           scan::Terrain& terrain) {
  for (int i = 0; i < block.grid.tile_count(); ++i) {
    const std::array<uint8_t, 4>& values = block.tiles[i];
    if (std::ranges::max(values) == 0) continue;
    auto& parts =
        terrain.tiles[terrain.grid.IndexOf(at + block.grid.TileAt(i))].parts;
    parts[scan::kObject] = scan::kNoPart;
    for (const scan::Slot slot : scan::kSlots) {
      if (values[slot] != 0) parts[slot] = palette[values[slot]];
    }
  }
}

absl::Status Place(const Placement& placement, const GameData& data,
                   scan::Terrain& terrain, int& placed_tiles) {
  HULLCAST_ASSIGN_OR_RETURN(const TerrainRule* rule,
                            FindRule(placement, data.rules()));
  const auto listed =
      std::ranges::find_if(rule->blocks, [&](const BlockRule& block) {
        return absl::EqualsIgnoreCase(block.name, placement.name) ||
               (placement.name.empty() && placement.kind != Kind::kGround);
      });
  if (listed == rule->blocks.end()) {
    return Invalid(placement.rule, " has no block \"", placement.name, "\"");
  }
  HULLCAST_ASSIGN_OR_RETURN(const Block block, data.ReadBlock(*listed));
  placed_tiles += block.grid.tile_count();
  if (placed_tiles > kMaxPlacedTiles) {
    return OverLimit("the blocks hold more than the limit of ", kMaxPlacedTiles,
                     " tiles");
  }
  HULLCAST_ASSIGN_OR_RETURN(const auto sets,
                            data.UseSets(rule->data_sets, terrain));
  if (!placement.stray_values) {
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(CheckValues(block, sets), "MAPS/", listed->name, ".MAP: "));
  }

  Vec3i at = placement.at;
  HULLCAST_RETURN_IF_ERROR(Prefixed(scan::CheckTile(terrain.grid, at), "at "));
  if (placement.kind != Kind::kGround && at.z == 0) {
    at.z = TopFloor(terrain, at);
  }
  HULLCAST_RETURN_IF_ERROR(Prefixed(
      scan::CheckTile(terrain.grid, at + block.grid.size - Vec3i{1, 1, 1}),
      listed->name, " does not fit: its tile "));
  Stamp(block, at, PaletteOf(sets), terrain);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Layout> ParseLayout(absl::string_view text) {
  return ReadYaml(text, 1, ReadLayout);
}

absl::StatusOr<scan::Terrain> Assemble(const Layout& layout,
                                       const GameData& data) {
  HULLCAST_ASSIGN_OR_RETURN(scan::Terrain terrain,
                            data.StartTerrain(layout.size));
  int placed_tiles = 0;
  // UFOs and craft land on the finished ground.
  for (const bool ground : {true, false}) {
    for (const Placement& placement : layout.blocks) {
      if ((placement.kind == Kind::kGround) != ground) continue;
      HULLCAST_RETURN_IF_ERROR(
          Prefixed(Place(placement, data, terrain, placed_tiles), "line ",
                   placement.line, ": "));
    }
  }
  HULLCAST_RETURN_IF_ERROR(data.UseSets({"BLANKS"}, terrain).status());
  if (terrain.bare_ground == scan::kNoPart) {
    return Invalid("TERRAIN/BLANKS.MCD: record 1, the bare ground, is missing");
  }
  for (int i = 0; i < layout.size.x * layout.size.y; ++i) {
    scan::PartId& floor = terrain.tiles[i].parts[scan::kFloor];
    if (floor == scan::kNoPart) floor = terrain.bare_ground;
  }
  return terrain;
}

}  // namespace hullcast::maps::xcom
