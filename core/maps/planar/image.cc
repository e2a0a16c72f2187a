#include "core/maps/planar/image.h"

#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/planar/grid.h"
#include "stb_image.h"

namespace hullcast::maps {
namespace {

// Takes the next number from the text of a PGM, past any comments.
std::optional<uint32_t> TakeNumber(absl::string_view& rest) {
  rest = absl::StripLeadingAsciiWhitespace(rest);
  while (absl::StartsWith(rest, "#")) {
    rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
    rest = absl::StripLeadingAsciiWhitespace(rest);
  }
  uint32_t value = 0;
  const auto [end, error] =
      std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (error != std::errc()) return std::nullopt;
  rest.remove_prefix(end - rest.data());
  return value;
}

// stb reads PGM too, but ignores the level of white and a file that ends early.
absl::StatusOr<GreyImage> DecodePgm(absl::string_view rest, bool is_binary) {
  const auto width = TakeNumber(rest);
  const auto height = TakeNumber(rest);
  const auto white = TakeNumber(rest);
  if (!width || !height || !white || *white == 0 || *white > UINT16_MAX ||
      rest.empty()) {
    return Invalid("the PGM header is damaged");
  }
  HULLCAST_RETURN_IF_ERROR(CheckGridSize(*width, *height));
  rest.remove_prefix(1);

  GreyImage image = {static_cast<int>(*width), static_cast<int>(*height),
                     *white};
  const size_t bytes_per_level = *white > UINT8_MAX ? 2 : 1;
  const auto take_binary = [&]() -> std::optional<uint32_t> {
    if (rest.size() < bytes_per_level) return std::nullopt;
    uint32_t level = 0;
    for (const char byte : rest.substr(0, bytes_per_level)) {
      level = level << 8 | static_cast<uint8_t>(byte);
    }
    rest.remove_prefix(bytes_per_level);
    return level;
  };
  for (uint32_t i = 0; i < *width * *height; ++i) {
    const auto level = is_binary ? take_binary() : TakeNumber(rest);
    if (!level) {
      return Invalid("it ends after ", i, " of its ", *width * *height,
                     " pixels");
    }
    if (*level > *white) return Invalid("pixel ", i, " is whiter than white");
    image.levels.push_back(*level);
  }
  return image;
}

absl::StatusOr<GreyImage> DecodePng(absl::string_view bytes) {
  constexpr int kChannels = 4;
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  GreyImage image = {.white = 3 * UINT8_MAX};
  if (stbi_info_from_memory(data, size, &image.width, &image.height, nullptr) ==
      0) {
    return Invalid("the PNG header is damaged");
  }
  HULLCAST_RETURN_IF_ERROR(CheckGridSize(image.width, image.height));
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(data, size, &image.width, &image.height, nullptr,
                            kChannels),
      stbi_image_free);
  if (pixels == nullptr) return Invalid("the PNG is damaged or cut short");
  image.levels.resize(size_t{1} * image.width * image.height);
  const stbi_uc* pixel = pixels.get();
  for (uint32_t& level : image.levels) {
    level = pixel[3] == UINT8_MAX ? pixel[0] + pixel[1] + pixel[2]
                                  : GreyImage::kTransparent;
    pixel += kChannels;
  }
  return image;
}

}  // namespace

absl::StatusOr<GreyImage> DecodeImage(absl::string_view bytes) {
  if (absl::StartsWith(bytes, "P5")) return DecodePgm(bytes.substr(2), true);
  if (absl::StartsWith(bytes, "P2")) return DecodePgm(bytes.substr(2), false);
  if (absl::StartsWith(bytes, "\x89PNG")) return DecodePng(bytes);
  return Invalid("it is neither a PGM nor a PNG");
}

}  // namespace hullcast::maps
