#include "core/maps/xcom/records.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "core/base/status.h"

namespace hullcast::maps::xcom {
namespace {

using Record = std::array<uint8_t, mcd::kRecordSize>;

absl::Status CheckWhole(absl::string_view bytes, size_t size,
                        const char* noun) {
  if (!bytes.empty() && bytes.size() % size == 0) return absl::OkStatus();
  return Invalid(noun, " ", bytes.size() / size, " is cut short: it has ",
                 bytes.size() % size, " of ", size, " bytes");
}

absl::Status CheckRecord(const Record& record, size_t template_count) {
  for (int layer = 0; layer < scan::kLayers; ++layer) {
    const size_t number = record[mcd::kLayers + layer];
    if (number >= template_count) {
      return Invalid("needs template ", number, ", and LOFTEMPS.DAT has only ",
                     template_count);
    }
  }
  return absl::OkStatus();
}

scan::Part ToPart(const Record& record, const std::vector<Record>& records,
                  scan::PartId first) {
  constexpr int kImpassable = 255;
  const auto successor = [&](int offset) -> scan::PartId {
    const size_t number = record[offset];
    if (number == 0) return scan::kNoPart;
    // Real mods have such references, and OXCE loads them.
    if (number >= records.size() ||
        records[number][mcd::kSlot] > scan::kObject) {
      return scan::kUnknownPart;
    }
    return first + number;
  };
  scan::Part part{.rise = -static_cast<int8_t>(record[mcd::kTerrainLevel]),
                  .no_floor = record[mcd::kNoFloor] != 0,
                  .impassable = record[mcd::kWalkingCost] == kImpassable,
                  .grav_lift = record[mcd::kGravLift] != 0,
                  .sliding_door = record[mcd::kSlidingDoor] != 0,
                  .hinged_door = record[mcd::kHingedDoor] != 0,
                  .when_destroyed = successor(mcd::kWhenDestroyed),
                  .when_opened = successor(mcd::kWhenOpened),
                  .slot = static_cast<scan::Slot>(record[mcd::kSlot] %
                                                  scan::kSlots.size())};
  std::copy_n(&record[mcd::kLayers], scan::kLayers, part.layers.begin());
  return part;
}

}  // namespace

absl::StatusOr<std::vector<scan::Template>> ParseTemplates(
    absl::string_view bytes) {
  constexpr size_t kSize = sizeof(scan::Template);
  HULLCAST_RETURN_IF_ERROR(CheckWhole(bytes, kSize, "template"));
  std::vector<scan::Template> templates(
      std::min<size_t>(bytes.size() / kSize, scan::kMaxTemplates));
  std::memcpy(templates.data(), bytes.data(), templates.size() * kSize);
  return templates;
}

absl::Status AddPartSet(absl::string_view name, absl::string_view bytes,
                        absl::Span<const Patch> patches,
                        scan::Terrain& terrain) {
  HULLCAST_RETURN_IF_ERROR(CheckWhole(bytes, sizeof(Record), "record"));
  const size_t count = bytes.size() / sizeof(Record);
  if (terrain.parts.size() + count > scan::kMaxParts) {
    // One of the parts stands for none.
    return OverLimit("takes the map over the limit of ", scan::kMaxParts - 1,
                     " records");
  }
  std::vector<Record> records(count);
  std::memcpy(records.data(), bytes.data(), bytes.size());
  for (const Patch& patch : patches) {
    if (patch.record >= std::ssize(records)) {
      return Invalid("the rules patch record ", patch.record,
                     ", and there are only ", count);
    }
    records[patch.record][patch.offset] = patch.value;
  }

  const auto first = static_cast<scan::PartId>(terrain.parts.size());
  for (size_t i = 0; i < count; ++i) {
    HULLCAST_RETURN_IF_ERROR(Prefixed(
        CheckRecord(records[i], terrain.templates.size()), "record ", i, " "));
    terrain.parts.push_back(ToPart(records[i], records, first));
  }
  terrain.sets.push_back({std::string(name), first, static_cast<int>(count)});
  return absl::OkStatus();
}

absl::StatusOr<Block> ParseBlock(absl::string_view bytes) {
  constexpr size_t kHeaderSize = 3;
  constexpr size_t kTileSize = 4;
  if (bytes.size() < kHeaderSize) return Invalid("its header is cut short");
  const auto header = [&](int i) { return static_cast<uint8_t>(bytes[i]); };
  Block block{.grid = {{header(1), header(0), header(2)}}};
  const size_t count = block.grid.tile_count();
  const size_t held = (bytes.size() - kHeaderSize) / kTileSize;
  if (count == 0) return Invalid("its header promises no tiles");
  if (held != count) {
    return Invalid("tile record ", std::min(held, count),
                   held < count ? " is cut short" : " is one too many",
                   ": the header promises ", count);
  }
  block.tiles.resize(count);
  for (int i = 0; i < block.grid.tile_count(); ++i) {
    // The file has the top level first.
    Vec3i tile = block.grid.TileAt(i);
    tile.z = block.grid.size.z - 1 - tile.z;
    std::memcpy(&block.tiles[block.grid.IndexOf(tile)],
                &bytes[kHeaderSize + kTileSize * i], kTileSize);
  }
  return block;
}

}  // namespace hullcast::maps::xcom
