#include "core/maps/planar/ros.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/maps/files.h"
#include "core/maps/planar/grid.h"
#include "core/maps/planar/image.h"
#include "yaml-cpp/depthguard.h"
#include "yaml-cpp/yaml.h"

namespace hullcast::maps {
namespace {

// A map's YAML is seven lines, and yaml-cpp takes hundreds of bytes for each
// one that it reads.
constexpr size_t kMaxRosYamlBytes = size_t{1} << 16;

absl::StatusOr<YAML::Node> ParseYaml(absl::string_view text) {
  if (text.size() > kMaxRosYamlBytes) {
    return OverLimit("holds ", text.size(),
                     " bytes; the limit for a ROS map's YAML is ",
                     kMaxRosYamlBytes);
  }
  try {
    // yaml-cpp does not take a lone CR for a line end, though YAML does.
    return YAML::Load(WithLfLineEnds(text));
  } catch (const YAML::DeepRecursion& error) {
    return OverLimit("nests deeper than the limit of ", error.depth() - 1);
  } catch (const YAML::Exception& error) {
    return Invalid("not valid YAML: ", error.what());
  }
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
absl::Status CheckKeys(const YAML::Node& root) {
  for (const absl::string_view key :
       {"image", "resolution", "origin", "occupied_thresh", "free_thresh",
        "negate", "mode", "unknown", "yaw"}) {
    int count = 0;
    for (const auto& entry : root) {
      const std::string& written = entry.first.Scalar();
      if (!absl::EqualsIgnoreCase(written, key)) continue;
      if (written != key) return Invalid(written, " must be in lower case");
      if (++count > 1) return Invalid(key, " is given twice");
    }
  }
  for (const char* key : {"negate", "mode", "unknown"}) {
    if (root[key]) continue;
    for (const auto& entry : root) {
      const std::string& written = entry.first.Scalar();
      if (!Resembles(absl::AsciiStrToLower(written), key)) continue;
      return Invalid("`", Printable(written), "` looks like a misspelt `", key,
                     "`: correct it, or give `", key, "` as well");
    }
  }
  if (root["<<"]) return Invalid("ROS does not read `<<`: write out its keys");
  return absl::OkStatus();
}

// In lower case; `fallback` if the key is missing.
std::string Word(const YAML::Node& node, const char* fallback) {
  return node ? absl::AsciiStrToLower(node.Scalar()) : fallback;
}

absl::StatusOr<double> Number(const YAML::Node& node, const char* name) {
  if (!node) return Invalid(name, " is missing");
  double value = 0;
  if (!absl::SimpleAtod(node.Scalar(), &value) || !std::isfinite(value)) {
    return Invalid(name, " must be a finite number");
  }
  return value;
}

absl::StatusOr<double> ReadYaw(const YAML::Node& yaw,
                               const YAML::Node& choice) {
  const std::string word = Word(choice, "apply");
  if (word == "ignore") return 0.0;
  if (word != "apply") return Invalid("yaw must be apply or ignore");
  HULLCAST_ASSIGN_OR_RETURN(const double angle, Number(yaw, "origin's yaw"));
  if (choice || angle == 0) return angle;
  return Invalid("origin has a yaw of ", angle,
                 ", which RViz applies and Nav2 ignores: add `yaw: apply` or "
                 "`yaw: ignore`");
}

absl::Status ReadPlacement(const YAML::Node& root, RosMetadata& out) {
  HULLCAST_ASSIGN_OR_RETURN(out.resolution,
                            Number(root["resolution"], "resolution"));
  if (out.resolution <= 0) return Invalid("resolution must be positive");
  const YAML::Node origin = root["origin"];
  if (!origin || !origin.IsSequence() || origin.size() != 3) {
    return Invalid("origin must be [x, y, yaw]");
  }
  HULLCAST_ASSIGN_OR_RETURN(out.origin.x, Number(origin[0], "origin's x"));
  HULLCAST_ASSIGN_OR_RETURN(out.origin.y, Number(origin[1], "origin's y"));
  HULLCAST_ASSIGN_OR_RETURN(out.yaw, ReadYaw(origin[2], root["yaw"]));
  return absl::OkStatus();
}

absl::Status ReadLevels(const YAML::Node& root, RosMetadata& out) {
  HULLCAST_ASSIGN_OR_RETURN(out.occupied_threshold,
                            Number(root["occupied_thresh"], "occupied_thresh"));
  HULLCAST_ASSIGN_OR_RETURN(out.free_threshold,
                            Number(root["free_thresh"], "free_thresh"));
  if (out.free_threshold < 0 || out.free_threshold > out.occupied_threshold ||
      out.occupied_threshold > 1) {
    return Invalid("it needs 0 <= free_thresh <= occupied_thresh <= 1");
  }
  if (!absl::SimpleAtob(Word(root["negate"], "0"), &out.negate)) {
    return Invalid("negate must be 0, 1, true or false");
  }
  const std::string mode = Word(root["mode"], "trinary");
  if (mode == "scale") {
    out.mode = RosMetadata::Mode::kScale;
  } else if (mode == "raw") {
    out.mode = RosMetadata::Mode::kRaw;
  } else if (mode != "trinary") {
    return Invalid("mode must be trinary, scale or raw");
  }
  const std::string unknown = Word(root["unknown"], "blocked");
  if (unknown != "blocked" && unknown != "free") {
    return Invalid("unknown must be blocked or free");
  }
  out.unknown_is_free = unknown == "free";
  return absl::OkStatus();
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
  const absl::StatusOr<YAML::Node> root = ParseYaml(text);
  if (!root.ok()) {
    return absl::StrContains(text, "image") &&
           absl::StrContains(text, "free_thresh");
  }
  // `image` alone is common in container manifests.
  const auto has = [&](const char* key) { return (*root)[key].IsDefined(); };
  return root->IsMap() && (has("free_thresh") || has("occupied_thresh") ||
                           (has("image") && has("resolution")));
}

absl::StatusOr<RosMetadata> ParseRosMetadata(absl::string_view text) {
  HULLCAST_ASSIGN_OR_RETURN(const YAML::Node root, ParseYaml(text));
  if (root.IsMap()) HULLCAST_RETURN_IF_ERROR(CheckKeys(root));
  if (!root.IsMap() || !root["image"] || root["image"].Scalar().empty()) {
    return Invalid("image must name a file");
  }
  RosMetadata metadata = {.image = root["image"].Scalar()};
  HULLCAST_RETURN_IF_ERROR(ReadPlacement(root, metadata));
  HULLCAST_RETURN_IF_ERROR(ReadLevels(root, metadata));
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
