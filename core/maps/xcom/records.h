// The game's binary files. Errors name the record and leave out the file.

#ifndef HULLCAST_CORE_MAPS_XCOM_RECORDS_H_
#define HULLCAST_CORE_MAPS_XCOM_RECORDS_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/scan/voxels/terrain.h"

namespace hullcast::maps::xcom {

// LOFTEMPS.DAT. Templates that no MCD record could name are left out.
absl::StatusOr<std::vector<scan::Template>> ParseTemplates(
    absl::string_view bytes);

// Where an MCD record keeps what matters to a line or a unit.
namespace mcd {
inline constexpr int kLayers = 8;
inline constexpr int kSlidingDoor = 30;
inline constexpr int kNoFloor = 32;
inline constexpr int kGravLift = 34;
inline constexpr int kHingedDoor = 35;
inline constexpr int kWalkingCost = 39;
inline constexpr int kWhenDestroyed = 44;
inline constexpr int kWhenOpened = 46;
inline constexpr int kTerrainLevel = 48;
inline constexpr int kSlot = 53;
inline constexpr int kRecordSize = 62;
}  // namespace mcd

// One byte of an MCD record, as a ruleset overrides it.
struct Patch {
  int record = 0;
  int offset = 0;
  uint8_t value = 0;
};

// Adds an MCD file's records to `terrain`, whose templates must be in place, as
// its last set.
absl::Status AddPartSet(absl::string_view name, absl::string_view bytes,
                        absl::Span<const Patch> patches,
                        scan::Terrain& terrain);

// A MAP file.
struct Block {
  scan::Grid grid;
  // In the grid's order. For each slot, 0 or an index into the terrain's data
  // sets laid end to end.
  std::vector<std::array<uint8_t, 4>> tiles{};
};

absl::StatusOr<Block> ParseBlock(absl::string_view bytes);

}  // namespace hullcast::maps::xcom

#endif  // HULLCAST_CORE_MAPS_XCOM_RECORDS_H_
