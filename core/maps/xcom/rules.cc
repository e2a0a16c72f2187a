#include "core/maps/xcom/rules.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "core/base/status.h"
#include "core/maps/yaml.h"

namespace hullcast::maps::xcom {
namespace {

constexpr int kUsualBlockWidth = 10;

void ReadTerrain(const Field& entry, TerrainRule& rule) {
  if (const Field sets = entry["mapDataSets"]) rule.data_sets = sets.Texts();
  const Field blocks = entry["mapBlocks"];
  if (blocks && !entry["addOnly"].Flag()) rule.blocks.clear();
  for (const Field& block : blocks.Items()) {
    const auto extent = [&](const char* key) {
      return block[key] ? block[key].Int() : kUsualBlockWidth;
    };
    rule.blocks.push_back(
        {block["name"].Text(), extent("width"), extent("length")});
  }
}

void ReadVessel(const Field& entry, TerrainRule& rule) {
  ReadTerrain(entry["battlescapeTerrainData"], rule);
}

void ReadPatches(const Field& entry, std::vector<Patch>& patches) {
  static constexpr std::array<std::pair<const char*, int>, 4> kNumbers{
      {{"terrainHeight", mcd::kTerrainLevel},
       {"TUWalk", mcd::kWalkingCost},
       {"deathTile", mcd::kWhenDestroyed},
       {"objectType", mcd::kSlot}}};
  for (const Field& item : entry["data"].Items()) {
    const int record = item["MCDIndex"].IntIn(0, scan::kMaxParts);
    const auto patch = [&](int offset, int value) {
      patches.push_back({record, offset, static_cast<uint8_t>(value)});
    };
    for (const auto& [key, offset] : kNumbers) {
      if (const Field value = item[key]) {
        patch(offset, value.IntIn(INT8_MIN, UINT8_MAX));
      }
    }
    if (const Field flag = item["noFloor"]) patch(mcd::kNoFloor, flag.Flag());
    const std::vector<Field> layers = item["LOFTS"].Items();
    if (layers.size() > scan::kLayers) {
      item["LOFTS"].Refuse("has over 12 layers");
    }
    for (int i = 0; i < std::ssize(layers); ++i) {
      patch(mcd::kLayers + i, layers[i].IntIn(0, UINT8_MAX));
    }
  }
}

void ReadHeights(const Field& entry, Heights& heights) {
  entry["standHeight"].Update(heights.standing);
  entry["kneelHeight"].Update(heights.kneeling);
  entry["floatHeight"].Update(heights.floating);
}

void ReadUnit(const Field& entry, UnitRule& rule) {
  ReadHeights(entry, rule.heights);
  entry["armor"].Update(rule.armor);
}

void ReadArmor(const Field& entry, ArmorRule& rule) {
  ReadHeights(entry, rule.heights);
  entry["size"].Update(rule.size);
  if (const Field set = entry["loftempsSet"]) {
    rule.templates.clear();
    for (const Field& item : set.Items()) rule.templates.push_back(item.Int());
  }
  if (const Field one = entry["loftemps"]) rule.templates = {one.Int()};
}

// OXCE lets an entry say, in place of `name_key`, whether it expects its rule
// to exist. Only `update` is passed over when it does not.
template <typename Rule>
std::optional<std::string> NameOf(const Field& entry, const char* name_key,
                                  const ByName<Rule>& rules) {
  for (const char* key : {name_key, "new", "override"}) {
    if (const Field name = entry[key]) return name.Text();
  }
  const Field name = entry["update"];
  if (name && rules.contains(name.Text())) return name.Text();
  return std::nullopt;
}

// An entry changes only the keys that it gives, after those of its `refNode`.
template <typename Rule>
void ReadSection(const Field& section, const char* name_key,
                 void (*read)(const Field&, Rule&), ByName<Rule>& rules) {
  for (const Field& entry : section.Items()) {
    if (const Field deleted = entry["delete"]) {
      rules.erase(deleted.Text());
      continue;
    }
    // Entries with no name only serve as others' `refNode`.
    const std::optional<std::string> name = NameOf(entry, name_key, rules);
    if (!name) continue;
    std::vector<Field> lineage{entry};
    while (const Field parent = lineage.back()["refNode"]) {
      lineage.push_back(parent);
    }
    Rule& rule = rules[*name];
    for (; !lineage.empty(); lineage.pop_back()) read(lineage.back(), rule);
  }
}

}  // namespace

absl::Status AddRuleset(absl::string_view text, Rules& rules) {
  return CatchYaml(text, 1, [&](const Field& file) {
    ReadSection(file["terrains"], "name", ReadTerrain, rules.terrains);
    ReadSection(file["ufos"], "type", ReadVessel, rules.ufos);
    ReadSection(file["crafts"], "type", ReadVessel, rules.crafts);
    ReadSection(file["MCDPatches"], "type", ReadPatches, rules.patches);
    ReadSection(file["units"], "type", ReadUnit, rules.units);
    ReadSection(file["soldiers"], "type", ReadUnit, rules.units);
    ReadSection(file["armors"], "type", ReadArmor, rules.armors);
  });
}

absl::StatusOr<scan::UnitType> UnitTypeOf(const Rules& rules,
                                          const std::string& type,
                                          const std::string& armor) {
  const auto unit = rules.units.find(type);
  if (unit == rules.units.end()) {
    return Invalid("the rules have no unit type \"", type, "\"");
  }
  const std::string& armor_name = armor.empty() ? unit->second.armor : armor;
  const auto found = rules.armors.find(armor_name);
  if (found == rules.armors.end()) {
    return Invalid("the rules have no armor \"", armor_name, "\"");
  }
  const ArmorRule& worn = found->second;
  const auto height = [&](std::optional<int> Heights::* which, int otherwise) {
    // An armor says "no change" with a negative height.
    const int of_armor = (worn.heights.*which).value_or(-1);
    return of_armor >= 0 ? of_armor
                         : (unit->second.heights.*which).value_or(otherwise);
  };
  scan::Build build{.height = height(&Heights::standing, -1),
                    .float_height = height(&Heights::floating, 0),
                    .size = worn.size.value_or(1)};
  if (build.height < 0) return Invalid(type, " has no standHeight");
  const size_t needed = build.size == 1 ? 1 : build.templates.size();
  if (build.size < 1 || build.size > 2 || worn.templates.size() < needed) {
    return Invalid("armor ", armor_name,
                   " needs size 1 and a template, or size 2 and four");
  }
  std::copy_n(worn.templates.begin(), needed, build.templates.begin());
  return scan::UnitType{unit->first, build,
                        height(&Heights::kneeling, build.height)};
}

}  // namespace hullcast::maps::xcom
