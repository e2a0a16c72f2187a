#include "core/maps/planar/image.h"

#include <png.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csetjmp>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "core/maps/files.h"

namespace hullcast::maps {
namespace {

using IsBlocked = absl::FunctionRef<bool(Pixel)>;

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

absl::StatusOr<Grid> DecodePgm(absl::string_view rest, bool is_binary,
                               IsBlocked is_blocked) {
  const auto width = TakeNumber(rest);
  const auto height = TakeNumber(rest);
  const auto white = TakeNumber(rest);
  if (!width || !height || !white || *white == 0 || *white > UINT16_MAX ||
      rest.empty() || (is_binary && !absl::ascii_isspace(rest.front()))) {
    return Invalid("the PGM header is damaged");
  }
  HULLCAST_RETURN_IF_ERROR(CheckGridSize(*width, *height));
  const bool ends_in_crlf = is_binary && absl::StartsWith(rest, "\r\n");
  if (is_binary) rest.remove_prefix(1);

  Grid grid = {static_cast<int>(*width), static_cast<int>(*height)};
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
    if (!level && !is_binary && !rest.empty()) {
      return Invalid("pixel ", i, " is not a whole number from 0 to ", *white);
    }
    if (!level) {
      return Invalid("it ends after ", i, " of its ", *width * *height,
                     " pixels");
    }
    if (*level > *white) return Invalid("pixel ", i, " is whiter than white");
    grid.blocked.push_back(is_blocked({*level, *white}));
  }
  // Whatever is left over has pushed the walls out of place.
  if (ends_in_crlf && !rest.empty()) {
    return Invalid("its header ends in CR LF: a binary PGM was saved as text");
  }
  if (is_binary ? !absl::StripAsciiWhitespace(rest).empty()
                : TakeNumber(rest) || !rest.empty()) {
    return Invalid("it holds more than its ", *width, " by ", *height,
                   " pixels");
  }
  return grid;
}

// libpng reports a fault by longjmp, so whatever needs destroying is a member.
class PngReader {
 public:
  explicit PngReader(absl::string_view bytes) : rest_(bytes) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  absl::StatusOr<Grid> Decode(IsBlocked is_blocked) && {
    if (info_ == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) {
      return Invalid("the PNG is damaged: ", fault_);
    }
    png_set_read_fn(png_, this, Read);
    // Skips the chunks that say nothing of the pixels, such as packed text.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    // A damaged chunk would be dropped, and one says what is transparent.
    png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png_, info_);
    grid_.width = static_cast<int>(png_get_image_width(png_, info_));
    grid_.height = static_cast<int>(png_get_image_height(png_, info_));
    HULLCAST_RETURN_IF_ERROR(CheckGridSize(grid_.width, grid_.height));
    ReadPixels(is_blocked);
    return std::move(grid_);
  }

 private:
  static void Read(png_structp png, png_bytep out, size_t size) {
    absl::string_view& rest =
        static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (size > rest.size()) png_error(png, "it is cut short");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(out), size));
  }
  static void Fail(png_structp png, png_const_charp fault) {
    static_cast<PngReader*>(png_get_error_ptr(png))->fault_ = fault;
    png_longjmp(png, 1);
  }
  static void Ignore(png_structp, png_const_charp) {}

  // Takes memory as rows arrive, whatever the header promises.
  void ReadPixels(IsBlocked is_blocked) {
    png_set_expand(png_);
    png_set_strip_16(png_);
    png_set_gray_to_rgb(png_);
    png_set_add_alpha(png_, UINT8_MAX, PNG_FILLER_AFTER);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    row_.resize(grid_.width);
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < grid_.height; ++y) {
        if (pass == 0) grid_.blocked.resize(grid_.blocked.size() + row_.size());
        png_read_row(png_, row_.front().data(), nullptr);
        if (passes > 1 && !PNG_ROW_IN_INTERLACE_PASS(y, pass)) continue;
        for (int x = 0; x < grid_.width; ++x) {
          if (passes > 1 && !PNG_COL_IN_INTERLACE_PASS(x, pass)) continue;
          const auto [r, g, b, a] = row_[x];
          grid_.blocked[y * grid_.width + x] =
              is_blocked(Pixel::FromColour(r, g, b, a == UINT8_MAX));
        }
      }
    }
  }

  absl::string_view rest_;
  std::string fault_;
  Grid grid_;
  std::vector<std::array<uint8_t, 4>> row_;
  png_structp png_ =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, this, Fail, Ignore);
  png_infop info_ = png_create_info_struct(png_);
};

absl::StatusOr<Grid> Flipped(absl::StatusOr<Grid> grid) {
  if (grid.ok()) FlipRows(*grid);
  return grid;
}

}  // namespace

absl::StatusOr<Grid> DecodeImage(absl::string_view bytes,
                                 IsBlocked is_blocked) {
  absl::ConsumePrefix(&bytes, kByteOrderMark);
  const bool is_binary = absl::StartsWith(bytes, "P5");
  if (is_binary || absl::StartsWith(bytes, "P2")) {
    return Flipped(DecodePgm(bytes.substr(2), is_binary, is_blocked));
  }
  if (absl::StartsWith(bytes, "\x89PNG")) {
    return Flipped(PngReader(bytes).Decode(is_blocked));
  }
  if (absl::StartsWith(bytes, "BM")) return DecodeBmp(bytes, is_blocked);
  return Invalid("it is not a PGM, a PNG or a BMP");
}

}  // namespace hullcast::maps
