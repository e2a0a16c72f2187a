#include "core/scan/voxels/terrain_change.h"

#include <array>

#include "core/base/status.h"
#include "core/scan/voxels/battle.h"

namespace hullcast::scan {
namespace {

void Put(PartId part, Slot slot, TileParts& tile) {
  tile.parts[slot] = part;
  tile.open[slot] = false;
}

absl::Status Refusal(const TerrainChange& change, const char* cause) {
  constexpr std::array kNames{"floor", "west wall", "north wall", "object"};
  return Invalid("part: the ", kNames[change.slot], " of tile ",
                 Describe(change.tile), " ", cause);
}

// The successor takes the slot that it names, which is how a door swings from
// the west wall to the north one.
absl::Status ReplaceWithSuccessor(const Battle& battle, PartId successor,
                                  const TerrainChange& change,
                                  TileParts& tile) {
  if (successor == kUnknownPart) {
    return Refusal(change,
                   "turns into a record that its data set lacks, or that has "
                   "no slot; use REMOVE or REPLACE");
  }
  Put(kNoPart, change.slot, tile);
  if (successor != kNoPart) Put(successor, battle.part(successor).slot, tile);
  return absl::OkStatus();
}

}  // namespace

absl::Status Apply(const Battle& battle, const TerrainChange& change,
                   TileParts& tile) {
  const Slot slot = change.slot;
  if (tile.parts[slot] == kNoPart && change.action != Action::kReplace) {
    return Refusal(change, "is not there");
  }
  const Part& part = battle.part(tile.parts[slot]);
  const bool slides =
      part.sliding_door && (slot == kWestWall || slot == kNorthWall);
  const bool had_floor = tile.parts[kFloor] != kNoPart;
  switch (change.action) {
    case Action::kOpenDoor:
      if (part.hinged_door) {
        HULLCAST_RETURN_IF_ERROR(
            ReplaceWithSuccessor(battle, part.when_opened, change, tile));
      } else if (slides) {
        tile.open[slot] = true;
      } else {
        return Refusal(change, "is not a door");
      }
      break;
    case Action::kCloseDoor:
      if (!slides) return Refusal(change, "is not a sliding door");
      tile.open[slot] = false;
      break;
    case Action::kDestroy:
      if (part.grav_lift) break;
      HULLCAST_RETURN_IF_ERROR(
          ReplaceWithSuccessor(battle, part.when_destroyed, change, tile));
      break;
    case Action::kReplace:
      Put(change.replacement, slot, tile);
      break;
  }
  if (change.tile.z == 0 && had_floor && tile.parts[kFloor] == kNoPart) {
    Put(battle.bare_ground(), kFloor, tile);
  }
  return absl::OkStatus();
}

}  // namespace hullcast::scan
