#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/maps/planar/image.h"

namespace hullcast::maps {
namespace {

using IsBlocked = absl::FunctionRef<bool(Pixel)>;

constexpr size_t kFileHeaderBytes = 14;
constexpr size_t kLeastInfoBytes = 40;
// The masks of red, green, blue and alpha follow the shortest header, or are
// part of a longer one.
constexpr size_t kMasksAt = kFileHeaderBytes + kLeastInfoBytes;
constexpr size_t kInfoBytesWithAlpha = 56;

enum Compression : uint32_t { kPlain = 0, kRunLengths = 1, kMasks = 3 };

// Little-endian. Bytes past the end read as 0.
uint32_t NumberAt(absl::string_view bytes, size_t at, size_t size = 4) {
  uint32_t value = 0;
  for (size_t i = 0; i < size && at + i < bytes.size(); ++i) {
    value |= uint32_t{static_cast<uint8_t>(bytes[at + i])} << (8 * i);
  }
  return value;
}

Pixel ToPixel(uint32_t colour, uint32_t alpha_mask = 0) {
  return Pixel::FromColour(colour >> 16, colour >> 8, colour,
                           (colour & alpha_mask) == alpha_mask);
}

struct Header {
  int64_t width = 0;
  // Negative if the top row comes first.
  int64_t height = 0;
  uint32_t bits = 0;
  uint32_t compression = kPlain;
  uint32_t alpha_mask = 0;
  // Four bytes for each colour.
  absl::string_view palette{};
  absl::string_view pixels{};
};

absl::StatusOr<Header> ReadHeader(absl::string_view bytes) {
  const size_t pixels_at = NumberAt(bytes, 10);
  const size_t info_bytes = NumberAt(bytes, 14);
  const size_t palette_at = kFileHeaderBytes + info_bytes;
  if (info_bytes < kLeastInfoBytes || palette_at > pixels_at ||
      pixels_at > bytes.size()) {
    return Invalid("the BMP header is damaged, or older than Windows 3");
  }
  Header header = {.width = static_cast<int32_t>(NumberAt(bytes, 18)),
                   .height = static_cast<int32_t>(NumberAt(bytes, 22)),
                   .bits = NumberAt(bytes, 28, 2),
                   .compression = NumberAt(bytes, 30),
                   .palette = bytes.substr(palette_at, pixels_at - palette_at),
                   .pixels = bytes.substr(pixels_at)};
  const uint32_t bits = header.bits;
  const bool is_plain =
      header.compression == kPlain &&
      (bits == 1 || bits == 4 || bits == 8 || bits == 24 || bits == 32);
  const bool has_runs = header.compression == kRunLengths && bits == 8;
  // The order of the three colours makes no difference to their mean.
  const bool has_masks =
      header.compression == kMasks && bits == 32 &&
      std::ranges::is_permutation(
          std::array{NumberAt(bytes, kMasksAt), NumberAt(bytes, kMasksAt + 4),
                     NumberAt(bytes, kMasksAt + 8)},
          std::array{0xff0000U, 0xff00U, 0xffU});
  if (!is_plain && !has_runs && !has_masks) {
    return Invalid("this kind of BMP (", bits, " bits a pixel, compression ",
                   header.compression,
                   ") is not read: save it with 24 bits, or as a PNG");
  }
  if (has_masks && info_bytes >= kInfoBytesWithAlpha) {
    header.alpha_mask = NumberAt(bytes, kMasksAt + 12);
  }
  if (const size_t colours = NumberAt(bytes, 46); colours != 0) {
    header.palette = header.palette.substr(0, 4 * colours);
  }
  return header;
}

// Takes a row that is stored plainly. Empty if the file ends first.
absl::string_view TakeRow(absl::string_view& rest, size_t stride) {
  if (rest.size() < stride) return {};
  const absl::string_view row = rest.substr(0, stride);
  rest.remove_prefix(stride);
  return row;
}

// Takes a row of run lengths, and expands it into `row`. Empty if it is cut
// short, skips pixels or has too many.
absl::string_view TakeRuns(absl::string_view& rest, size_t width, size_t stride,
                           std::string& row) {
  constexpr size_t kEndOfImage = 1;
  constexpr size_t kSkip = 2;
  row.clear();
  while (rest.size() >= 2 && row.size() <= stride) {
    const size_t count = NumberAt(rest, 0, 1);
    const size_t code = NumberAt(rest, 1, 1);
    rest.remove_prefix(2);
    if (count > 0) {
      row.append(count, static_cast<char>(code));
    } else if (code <= kEndOfImage) {
      if (code == kEndOfImage) rest = {};
      return row.size() >= width ? row : absl::string_view();
    } else if (code == kSkip) {
      break;
    } else {  // That many pixels follow as they are, padded to an even count.
      absl::StrAppend(&row, TakeRow(rest, code + code % 2).substr(0, code));
    }
  }
  return {};
}

absl::Status AddRow(const Header& header, absl::string_view row,
                    IsBlocked is_blocked, Grid& grid) {
  const size_t bits = header.bits;
  for (size_t x = 0; std::cmp_less(x, grid.width); ++x) {
    uint32_t colour = NumberAt(row, x * bits / 8, (bits + 7) / 8);
    if (bits <= 8) {
      const size_t index =
          colour >> (8 - bits - x * bits % 8) & ((1U << bits) - 1);
      if (index >= header.palette.size() / 4) {
        return Invalid("the BMP is damaged: its palette has no colour ", index);
      }
      colour = NumberAt(header.palette, 4 * index);
    }
    grid.blocked.push_back(is_blocked(ToPixel(colour, header.alpha_mask)));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Grid> DecodeBmp(absl::string_view bytes, IsBlocked is_blocked) {
  HULLCAST_ASSIGN_OR_RETURN(const Header header, ReadHeader(bytes));
  HULLCAST_RETURN_IF_ERROR(
      CheckGridSize(header.width, std::abs(header.height)));
  Grid grid = {static_cast<int>(header.width),
               static_cast<int>(std::abs(header.height))};
  // Rows are padded to a multiple of four bytes.
  const size_t stride = (header.width * header.bits + 31) / 32 * 4;
  absl::string_view rest = header.pixels;
  std::string expanded;
  for (int y = 0; y < grid.height; ++y) {
    const absl::string_view row =
        header.compression == kRunLengths
            ? TakeRuns(rest, grid.width, stride, expanded)
            : TakeRow(rest, stride);
    if (row.empty()) {
      return Invalid("the BMP is damaged or cut short after ", y, " of its ",
                     grid.height, " rows");
    }
    HULLCAST_RETURN_IF_ERROR(AddRow(header, row, is_blocked, grid));
  }
  if (header.height < 0) FlipRows(grid);
  return grid;
}

}  // namespace hullcast::maps
