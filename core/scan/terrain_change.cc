#include "core/scan/terrain_change.h"

#include <array>

#include "core/base/status.h"

namespace hullcast::scan {
namespace {

void Put(PartId part, Slot slot, TileParts& tile) {
  tile.parts[slot] = part;
  tile.open[slot] = false;
}

// The successor takes the slot that it names, which is how a door swings from
// the west wall to the north one.
void TurnInto(const Battle& battle, PartId successor, Slot slot,
              TileParts& tile) {
  Put(kNoPart, slot, tile);
  if (successor != kNoPart) Put(successor, battle.part(successor).slot, tile);
}

absl::Status Refusal(const TerrainChange& change, const char* cause) {
  constexpr std::array kNames{"floor", "west wall", "north wall", "object"};
  return Invalid("part: the ", kNames[change.slot], " of tile ",
                 Describe(change.tile), " ", cause);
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
        TurnInto(battle, part.when_opened, slot, tile);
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
      if (!part.grav_lift) TurnInto(battle, part.when_destroyed, slot, tile);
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
