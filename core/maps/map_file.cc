#include "core/maps/map_file.h"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/yaml.h"
#include "core/solids/limits.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;

constexpr int kVersion = 1;
constexpr size_t kMaxMapFileBytes = size_t{1} << 20;
constexpr size_t kMaxLayers = 1024;

template <typename Value>
absl::StatusOr<Value> Read(const fs::path& path, Value (*read)(const Field&)) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string text,
                            ReadTextFile(path, kMaxMapFileBytes));
  return ReadYaml(text, 1, read);
}

std::string ReadSource(const Field& file) {
  return absl::StrReplaceAll(file["source"].Text(), {{"\\", "/"}});
}

// The index among `choices` of the field's text, in any letter case.
int Choice(const Field& field,
           std::initializer_list<absl::string_view> choices) {
  const auto* found =
      std::ranges::find(choices, absl::AsciiStrToLower(field.Text()));
  if (found == choices.end()) {
    field.Refuse(absl::StrCat("is \"", field.Text(), "\", and must be one of ",
                              absl::StrJoin(choices, ", ")));
  }
  return static_cast<int>(found - choices.begin());
}

std::vector<Field> ThreeItems(const Field& field, absl::string_view example) {
  if (!field.IsList() || field.Items().size() != 3) {
    field.Refuse(absl::StrCat("must be a list of three, such as ", example));
  }
  return field.Items();
}

Vec3d ReadOrigin(const Field& field) {
  const std::vector<Field> items = ThreeItems(field, "[500000, 5900000, 0]");
  return {items[0].Number(), items[1].Number(), items[2].Number()};
}

std::array<Vec3d, 3> ReadAxes(const Field& field) {
  const std::vector<Field> items = ThreeItems(field, "[x, -z, y]");
  std::array<Vec3d, 3> axes{};
  for (int i = 0; i < 3; ++i) {
    const int choice =
        Choice(items[i], {"x", "y", "z", "+x", "+y", "+z", "-x", "-y", "-z"});
    axes[i][choice % 3] = choice < 6 ? 1 : -1;
  }
  if (Dot(axes[0], Cross(axes[1], axes[2])) == 0) {
    field.Refuse("must name each of x, y and z once");
  }
  return axes;
}

uint32_t ReadBlocks(const Field& field) {
  constexpr uint32_t kBits[] = {kBlocksPlayer, kBlocksShot, kBlocksSight};
  uint32_t contents = 0;
  for (const Field& item : field.Items()) {
    contents |= kBits[Choice(item, {"player", "shot", "sight"})];
  }
  return contents == (kBlocksPlayer | kBlocksShot | kBlocksSight) ? kBlocksAll
                                                                  : contents;
}

// A key without a value is more likely a slip than a wish for the default.
void CheckKeys(const Field& map,
               std::initializer_list<absl::string_view> keys) {
  map.AllowOnly(keys);
  for (const Field& key : map.Keys()) {
    if (!map[key.Text().c_str()]) key.Refuse("has no value");
  }
}

std::vector<Layer> ReadLayers(const Field& field) {
  const std::vector<Field> items = field.Items();
  if (items.size() > kMaxLayers) {
    field.Refuse(absl::StrCat("is over the limit of ", kMaxLayers));
  }
  std::vector<Layer> layers;
  for (const Field& item : items) {
    CheckKeys(item, {"match", "blocks", "movable"});
    layers.push_back(
        {.match = item["match"].Text(),
         .contents = item["blocks"] ? ReadBlocks(item["blocks"]) : kBlocksAll,
         .movable = item["movable"].Flag()});
  }
  return layers;
}

Settings ReadSettings(const Field& file) {
  if (const int version = file["version"].Int(); version != kVersion) {
    file["version"].Refuse(absl::StrCat(
        "is ", version, ", and this Hullcast reads version ", kVersion));
  }
  CheckKeys(file, {"version", "source", "origin", "axes", "scale", "up",
                   "gravity", "layers", "unknown"});
  Settings settings = {.layers = ReadLayers(file["layers"])};
  if (const Field origin = file["origin"]) settings.origin = ReadOrigin(origin);
  if (const Field axes = file["axes"]) settings.axes = ReadAxes(axes);
  if (const Field scale = file["scale"]) {
    settings.scale = scale.Number();
    if (settings.scale <= 0) scale.Refuse("must be above 0; `axes` can mirror");
  }
  if (const Field up = file["up"]) {
    settings.up = Choice(up, {"y", "z"}) == 0 ? UpAxis::kY : UpAxis::kZ;
  }
  if (const Field gravity = file["gravity"]) {
    if (gravity.Number() < 0 || gravity.Number() > solids::kMaxMagnitude) {
      gravity.Refuse("is its size, against `up`, and must be from 0 to 1e9");
    }
    settings.gravity = static_cast<float>(gravity.Number());
  }
  if (const Field unknown = file["unknown"]) {
    settings.unknown_is_free = Choice(unknown, {"blocked", "free"}) == 1;
  }
  return settings;
}

}  // namespace

absl::StatusOr<fs::path> ReadMapFileSource(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string source, Read(path, ReadSource));
  return path.parent_path() / std::string(absl::StripSuffix(source, "/"));
}

absl::StatusOr<Settings> ReadMapFileSettings(const fs::path& path) {
  return Read(path, ReadSettings);
}

}  // namespace hullcast::maps
