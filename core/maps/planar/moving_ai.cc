#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "core/base/status.h"
#include "core/maps/planar/formats.h"
#include "core/maps/planar/grid.h"
#include "core/maps/scanning.h"

namespace hullcast::maps {
namespace {

// Hands out the lines that are not blank, trimmed.
class Lines {
 public:
  explicit Lines(absl::string_view text) : rest_(text) {}

  // Empty at the end.
  absl::string_view Next() {
    while (!rest_.empty()) {
      ++number_;
      const absl::string_view trimmed =
          absl::StripAsciiWhitespace(TakeLine(rest_));
      if (!trimmed.empty()) return trimmed;
    }
    return {};
  }

  template <typename... Parts>
  absl::Status Error(const Parts&... parts) const {
    return Invalid("line ", number_, ": ", parts...);
  }

 private:
  absl::string_view rest_;
  int64_t number_ = 0;
};

absl::StatusOr<Grid> ParseHeader(Lines& lines) {
  Grid grid;
  for (;;) {
    const absl::string_view line = lines.Next();
    const absl::string_view word = line.substr(0, line.find_first_of(" \t"));
    const std::string key = absl::AsciiStrToLower(word);
    if (key == "map") break;
    if (key == "type") continue;
    if (key != "width" && key != "height") {
      return lines.Error("expected `type`, `height`, `width` or `map`");
    }
    if (!absl::SimpleAtoi(line.substr(word.size()),
                          key == "width" ? &grid.width : &grid.height)) {
      return lines.Error(key, " must be a whole number below 2^31");
    }
  }
  HULLCAST_RETURN_IF_ERROR(CheckGridSize(grid.width, grid.height));
  return grid;
}

}  // namespace

bool LooksLikeMovingAi(absl::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return std::ranges::any_of(
      std::array{"type", "height", "width"},
      [&](const char* word) { return absl::StartsWithIgnoreCase(text, word); });
}

absl::StatusOr<bezier::Layout> ParseMovingAi(absl::string_view text) {
  Lines lines(text);
  HULLCAST_ASSIGN_OR_RETURN(Grid grid, ParseHeader(lines));
  for (int y = 0; y < grid.height; ++y) {
    const absl::string_view row = lines.Next();
    if (row.empty()) {
      return Invalid("it ends after ", y, " of its ", grid.height, " rows");
    }
    if (std::ssize(row) != grid.width) {
      return lines.Error("the row has ", row.size(), " cells, not ",
                         grid.width);
    }
    for (const char cell : row) {
      const char letter = absl::ascii_toupper(cell);
      const bool is_free = letter == '.' || letter == 'G' || letter == 'S';
      if (!is_free && !absl::StrContains("@OTW", letter)) {
        return lines.Error("`", absl::CHexEscape({&cell, 1}),
                           "` is none of the cells . G S @ O T W");
      }
      grid.blocked.push_back(is_free ? 0 : 1);
    }
  }
  if (!lines.Next().empty()) {
    return lines.Error("there are more rows than the height, ", grid.height);
  }
  return Outline(grid);
}

}  // namespace hullcast::maps
