// What OpenXcom's rulesets say about terrain and bodies.

#ifndef HULLCAST_CORE_MAPS_XCOM_RULES_H_
#define HULLCAST_CORE_MAPS_XCOM_RULES_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/string_view.h"
#include "core/maps/xcom/records.h"
#include "core/scan/voxels/unit.h"

namespace hullcast::maps::xcom {

struct WithoutCase {
  bool operator()(const std::string& a, const std::string& b) const {
    return absl::AsciiStrToLower(a) < absl::AsciiStrToLower(b);
  }
};

template <typename T>
using ByName = std::map<std::string, T, WithoutCase>;

struct BlockRule {
  std::string name;
  // In tiles, along x and y.
  int width = 0;
  int length = 0;
};

struct TerrainRule {
  std::vector<std::string> data_sets;
  std::vector<BlockRule> blocks;
};

struct Heights {
  std::optional<int> standing;
  std::optional<int> kneeling;
  std::optional<int> floating;
};

struct UnitRule {
  Heights heights;
  std::string armor;
};

struct ArmorRule {
  // Those that are given override the unit's.
  Heights heights;
  std::optional<int> size;
  std::vector<int> templates;
};

struct Rules {
  ByName<TerrainRule> terrains;
  ByName<TerrainRule> ufos;
  ByName<TerrainRule> crafts;
  // By data set.
  ByName<std::vector<Patch>> patches;
  // Soldiers too.
  ByName<UnitRule> units;
  ByName<ArmorRule> armors;
};

// Lays one ruleset over `rules`. Whatever else it holds is passed over.
absl::Status AddRuleset(absl::string_view text, Rules& rules);

// The body of a `type` of unit in `armor`, or in its usual one if that is
// empty.
absl::StatusOr<scan::UnitType> UnitTypeOf(const Rules& rules,
                                          const std::string& type,
                                          const std::string& armor);

}  // namespace hullcast::maps::xcom

#endif  // HULLCAST_CORE_MAPS_XCOM_RULES_H_
