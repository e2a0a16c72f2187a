#include "core/maps/planar/ros.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/planar/grid.h"
#include "core/maps/planar/image.h"
#include "core/maps/yaml.h"

namespace hullcast::maps {
namespace {

// A map's YAML is seven lines, and yaml-cpp takes hundreds of bytes for each
// one that it reads.
constexpr size_t kMaxRosYamlBytes = size_t{1} << 16;

absl::Status ReadRosYaml(absl::string_view text,
                         absl::FunctionRef<void(const Field&)> read) {
  if (text.size() > kMaxRosYamlBytes) {
    return OverLimit("holds ", text.size(),
                     " bytes; the limit for a ROS map's YAML is ",
                     kMaxRosYamlBytes);
  }
  return CatchYaml(text, 1, read);
}

// Map savers write 205 for a cell that was never explored.
constexpr double kUnexploredDarkness = UINT8_MAX - 205;

// Whether `written`, in lower case, is `key` with more after it, or with a
// short stretch changed: by one letter, or for a longer key by two in a row.
bool Resembles(absl::string_view written, absl::string_view key) {
  if (absl::StartsWith(written, key)) return true;
  const size_t most_changed = key.size() > 4 ? 2 : 1;
  while (!written.empty() && !key.empty() && written.front() == key.front()) {
    written.remove_prefix(1);
    key.remove_prefix(1);
  }
  while (!written.empty() && !key.empty() && written.back() == key.back()) {
    written.remove_suffix(1);
    key.remove_suffix(1);
  }
  return std::max(written.size(), key.size()) <= most_changed ||
         std::ranges::is_permutation(written, key);
}

// A key that went unread, such as `Negate` or `negtae`, could turn walls into
// floor. Keys that resemble none of ours are other programs', and are allowed.
void CheckKeys(const Field& root) {
  const std::vector<Field> keys = root.Keys();
  for (const Field& written : keys) {
    if (written.Text() == "<<") {
      written.Refuse("is not read by ROS: write out its keys");
    }
  }
  for (const char* key : {"image", "resolution", "origin", "occupied_thresh",
                          "free_thresh", "negate", "mode", "unknown", "yaw"}) {
    int count = 0;
    for (const Field& written : keys) {
      if (!absl::EqualsIgnoreCase(written.Text(), key)) continue;
      if (written.Text() != key) written.Refuse("must be in lower case");
      if (++count > 1) written.Refuse("is given twice");
      if (!root[key]) written.Refuse("has no value");
    }
  }
  for (const char* key : {"negate", "mode", "unknown"}) {
    if (root[key]) continue;
    for (const Field& written : keys) {
      if (!Resembles(absl::AsciiStrToLower(written.Text()), key)) continue;
      written.Refuse(absl::StrCat("looks like a misspelt `", key,
                                  "`: correct it, or give `", key,
                                  "` as well"));
    }
  }
}

// In lower case; `fallback` if the key is missing.
std::string Word(const Field& field, const char* fallback) {
  return field ? absl::AsciiStrToLower(field.Text()) : fallback;
}

double ReadYaw(const Field& yaw, const Field& choice) {
  const std::string word = Word(choice, "apply");
  if (word == "ignore") return 0;
  if (word != "apply") choice.Refuse("must be apply or ignore");
  const double angle = yaw.Number();
  if (choice || angle == 0) return angle;
  yaw.Refuse(
      absl::StrCat("is a yaw of ", angle,
                   ", which RViz applies and Nav2 ignores: add `yaw: apply` or "
                   "`yaw: ignore`"));
}

void ReadPlacement(const Field& root, RosMetadata& out) {
  out.resolution = root["resolution"].Number();
  if (out.resolution <= 0) root["resolution"].Refuse("must be positive");
  const Field origin = root["origin"];
  const std::vector<Field> parts = origin.Items();
  if (parts.size() != 3) origin.Refuse("must be [x, y, yaw]");
  out.origin = {parts[0].Number(), parts[1].Number()};
  out.yaw = ReadYaw(parts[2], root["yaw"]);
}

void ReadLevels(const Field& root, RosMetadata& out) {
  out.occupied_threshold = root["occupied_thresh"].Number();
  out.free_threshold = root["free_thresh"].Number();
  if (out.free_threshold < 0 || out.free_threshold > out.occupied_threshold ||
      out.occupied_threshold > 1) {
    root.Refuse("needs 0 <= free_thresh <= occupied_thresh <= 1");
  }
  out.negate = root["negate"].Flag();
  const std::string mode = Word(root["mode"], "trinary");
  if (mode == "scale") {
    out.mode = RosMetadata::Mode::kScale;
  } else if (mode == "raw") {
    out.mode = RosMetadata::Mode::kRaw;
  } else if (mode != "trinary") {
    root["mode"].Refuse("must be trinary, scale or raw");
  }
  const std::string unknown = Word(root["unknown"], "blocked");
  if (unknown != "blocked" && unknown != "free") {
    root["unknown"].Refuse("must be blocked or free");
  }
  out.unknown_is_free = unknown == "free";
}

bool IsBlocked(const RosMetadata& metadata, Pixel pixel) {
  const bool if_unknown = !metadata.unknown_is_free;
  if (!pixel.opaque) return if_unknown;
  const double level = pixel.level;
  const double white = pixel.white;
  double occupancy = (metadata.negate ? level : white - level) / white;
  if (metadata.mode == RosMetadata::Mode::kRaw) {
    occupancy = std::round(level * (UINT8_MAX / white)) / 100;
    if (occupancy > 1) return if_unknown;
  }
  // The ends of the scale keep their meaning under thresholds of 0 and 1.
  if (occupancy > metadata.occupied_threshold || occupancy == 1) return true;
  // Nav2's saver long wrote a `free_thresh` under which its own grey is free.
  if (metadata.mode == RosMetadata::Mode::kTrinary &&
      std::abs(occupancy * UINT8_MAX - kUnexploredDarkness) < 0.5) {
    return if_unknown;
  }
  if (occupancy < metadata.free_threshold || occupancy == 0) return false;
  return if_unknown;
}

}  // namespace

bool LooksLikeRosMap(absl::string_view text) {
  // The guess for text that does not parse.
  bool looks = absl::StrContains(text, "image") &&
               absl::StrContains(text, "free_thresh");
  ReadRosYaml(text, [&](const Field& root) {
    // `image` alone is common in container manifests.
    looks = root.IsMap() && (root["free_thresh"] || root["occupied_thresh"] ||
                             (root["image"] && root["resolution"]));
  }).IgnoreError();
  return looks;
}

absl::StatusOr<RosMetadata> ParseRosMetadata(absl::string_view text) {
  RosMetadata metadata;
  HULLCAST_RETURN_IF_ERROR(ReadRosYaml(text, [&](const Field& root) {
    CheckKeys(root);
    metadata.image = root["image"].Text();
    if (metadata.image.empty()) root["image"].Refuse("must name a file");
    ReadPlacement(root, metadata);
    ReadLevels(root, metadata);
  }));
  return metadata;
}

absl::StatusOr<bezier::Layout> RosLayout(const RosMetadata& metadata,
                                         absl::string_view image) {
  HULLCAST_ASSIGN_OR_RETURN(const Grid grid,
                            DecodeImage(image, [&](Pixel pixel) {
                              return IsBlocked(metadata, pixel);
                            }));
  HULLCAST_ASSIGN_OR_RETURN(bezier::Layout layout, Outline(grid));

  // A corner is always rounded the same way, so the rings stay closed.
  const double cos = std::cos(metadata.yaw);
  const double sin = std::sin(metadata.yaw);
  const auto place = [&](Point2 corner) {
    const Point2 p = corner * metadata.resolution;
    return metadata.origin +
           Point2{cos * p.x - sin * p.y, sin * p.x + cos * p.y};
  };
  for (auto& [a, b] : layout.segments) {
    a = place(a);
    b = place(b);
  }
  const Point2 size = layout.bounds.high;
  layout.bounds = Rect::Around(place({0, 0}), place(size))
                      .Including(place({size.x, 0}))
                      .Including(place({0, size.y}));
  return layout;
}

}  // namespace hullcast::maps
