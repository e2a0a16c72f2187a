#include "core/scan/voxels/battle.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/status.h"

namespace hullcast::scan {
namespace {

absl::Status CheckTerrain(const Terrain& terrain) {
  HULLCAST_RETURN_IF_ERROR(CheckSize(terrain.grid.size));
  if (std::ssize(terrain.tiles) != terrain.grid.tile_count()) {
    return Invalid("has ", terrain.tiles.size(), " tiles, but its size is ",
                   Describe(terrain.grid.size));
  }
  if (terrain.templates.size() > kMaxTemplates ||
      terrain.parts.size() > kMaxParts) {
    return OverLimit("has more than the limit of ", kMaxTemplates,
                     " templates or ", kMaxParts, " parts");
  }
  int last_part = terrain.bare_ground;
  for (const Part& part : terrain.parts) {
    if (std::ranges::max(part.layers) >= terrain.templates.size()) {
      return Invalid("a part names a template that is missing");
    }
    for (const int successor : {part.when_destroyed, part.when_opened}) {
      if (successor != kUnknownPart) last_part = std::max(last_part, successor);
    }
  }
  for (const PartSet& set : terrain.sets) {
    last_part = std::max(last_part, set.first + set.count - 1);
  }
  for (const TileParts& tile : terrain.tiles) {
    last_part = std::max<int>(last_part, std::ranges::max(tile.parts));
  }
  if (last_part >= std::ssize(terrain.parts)) {
    return Invalid("part ", last_part, " is missing");
  }
  return absl::OkStatus();
}

std::vector<Box3i> BoxesOf(const Part& part, const Terrain& terrain) {
  std::array<Template, kLayers> layers;
  for (int i = 0; i < kLayers; ++i) {
    layers[i] = terrain.templates[part.layers[i]];
  }
  return CoverWithBoxes(layers, kLayerHeight);
}

}  // namespace

absl::Status CheckSize(Vec3i size) {
  if (std::min({size.x, size.y, size.z}) < 1) {
    return Invalid("size ", Describe(size), " must be at least one tile");
  }
  if (std::max(size.x, size.y) > kMaxTilesAcross || size.z > kMaxLevels) {
    return OverLimit("size ", Describe(size), " is over the limit of ",
                     kMaxTilesAcross, " tiles across and ", kMaxLevels,
                     " levels");
  }
  return absl::OkStatus();
}

absl::Status CheckTile(const Grid& grid, Vec3i tile) {
  if (grid.Contains(tile)) return absl::OkStatus();
  return Invalid(Describe(tile), " is outside the map, whose size is ",
                 Describe(grid.size));
}

std::string Describe(Vec3i place) {
  return absl::StrCat("(", place.x, ", ", place.y, ", ", place.z, ")");
}

absl::StatusOr<Battle> Battle::Make(Terrain terrain, Roster roster) {
  HULLCAST_RETURN_IF_ERROR(CheckTerrain(terrain));
  Battle battle;
  battle.grid_ = terrain.grid;
  battle.parts_ = std::move(terrain.parts);
  battle.sets_ = std::move(terrain.sets);
  battle.bare_ground_ = terrain.bare_ground;
  battle.roster_ = std::move(roster);
  for (int i = 0; i < std::ssize(battle.roster_.types); ++i) {
    battle.types_[absl::AsciiStrToLower(battle.roster_.types[i].name)] = i;
  }
  for (const Template& rows : terrain.templates) {
    battle.footprints_.push_back(MakeFootprint(rows));
  }
  HULLCAST_RETURN_IF_ERROR(battle.BuildShapes(terrain));
  return battle;
}

absl::Status Battle::BuildShapes(const Terrain& terrain) {
  absl::Status too_intricate =
      OverLimit("is too intricate: the limits are ", kMaxBoxes, " boxes and ",
                kMaxTileShapes, " distinct tiles");
  size_t box_count = 0;
  part_boxes_.resize(parts_.size());
  for (size_t id = kNoPart + 1; id < parts_.size(); ++id) {
    part_boxes_[id] = BoxesOf(parts_[id], terrain);
    box_count += part_boxes_[id].size();
    if (box_count > kMaxBoxes) return too_intricate;
  }

  using Key = std::tuple<std::array<PartId, 4>, std::array<bool, 4>, bool>;
  absl::flat_hash_map<Key, uint32_t> known;
  const int per_level = grid_.IndexOf(kUp);
  tiles_.reserve(terrain.tiles.size());
  for (int i = 0; i < grid_.tile_count(); ++i) {
    const TileParts& tile = terrain.tiles[i];
    const PartId below =
        i < per_level ? kNoPart : terrain.tiles[i - per_level].parts[kFloor];
    const auto [entry, is_new] = known.try_emplace(
        Key{tile.parts, tile.open, IsFootOfLift(tile.parts[kFloor], below)},
        shapes_.size());
    tiles_.push_back(entry->second);
    if (!is_new) continue;
    box_count += shapes_.emplace_back(MakeShape(tile, below)).boxes.size();
    if (box_count > kMaxBoxes || shapes_.size() > kMaxTileShapes) {
      return too_intricate;
    }
  }
  return absl::OkStatus();
}

bool Battle::IsFootOfLift(PartId floor, PartId floor_below) const {
  return parts_[floor].grav_lift && !parts_[floor_below].grav_lift;
}

TileShape Battle::MakeShape(const TileParts& contents,
                            PartId floor_below) const {
  TileShape shape;
  shape.contents = contents;
  const PartId floor = contents.parts[kFloor];
  const PartId object = contents.parts[kObject];
  shape.floorless = floor == kNoPart || parts_[floor].no_floor;
  shape.rise = parts_[floor].rise;
  if (object != kNoPart) shape.rise = std::max(shape.rise, parts_[object].rise);

  // A lift's shaft is open, but its foot is a whole floor.
  if (IsFootOfLift(floor, floor_below)) {
    constexpr Box3i kSlab{{},
                          {kTileWidth - 1, kTileWidth - 1, kLayerHeight - 1}};
    shape.boxes.Append({kSlab});
  }
  for (const Slot slot : kSlots) {
    if (!contents.open[slot]) {
      shape.boxes.Append(part_boxes_[contents.parts[slot]]);
    }
    shape.slot_ends[slot] = shape.boxes.size();
  }
  return shape;
}

std::vector<Vec3i> Battle::StandableTiles() const {
  std::vector<Vec3i> tiles;
  const int per_level = grid_.IndexOf(kUp);
  for (int i = 0; i < grid_.tile_count(); ++i) {
    const TileShape& shape = ShapeAt(i);
    const auto& ids = shape.contents.parts;
    // A unit on a part that fills its level belongs to the level above.
    const bool held_up =
        !shape.floorless ||
        (i >= per_level && ShapeAt(i - per_level).rise == kTileHeight);
    if (held_up && shape.rise < kTileHeight &&
        !parts_[ids[kFloor]].impassable && !parts_[ids[kObject]].impassable) {
      tiles.push_back(grid_.TileAt(i));
    }
  }
  return tiles;
}

absl::StatusOr<PartId> Battle::FindPart(absl::string_view set,
                                        int record) const {
  for (const PartSet& candidate : sets_) {
    if (!absl::EqualsIgnoreCase(candidate.name, set)) continue;
    if (record < 0 || record >= candidate.count) {
      return Invalid("data set ", candidate.name, " has no record ", record,
                     ": it has ", candidate.count);
    }
    return static_cast<PartId>(candidate.first + record);
  }
  return Invalid("the map has no data set \"", set, "\"");
}

absl::StatusOr<const UnitType*> Battle::FindType(absl::string_view name) const {
  const auto found = types_.find(absl::AsciiStrToLower(name));
  if (found == types_.end()) {
    return Invalid("the map's rules have no unit type \"", name, "\"");
  }
  return &roster_.types[found->second];
}

}  // namespace hullcast::scan
