#include "core/maps/quake/package_order.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/maps/files.h"

namespace hullcast::maps::quake {
namespace {

namespace fs = std::filesystem;

struct Package {
  std::string name;  // In lower case.
  std::string version;
};

// A checksum may follow the version, after another underscore.
std::optional<Package> ParseFileName(const fs::path& path) {
  const std::string extension = ExtensionOf(path);
  const std::vector<std::string> parts =
      absl::StrSplit(path.stem().native(), '_');
  if ((extension != ".dpk" && extension != ".dpkdir") || parts.size() < 2) {
    return std::nullopt;
  }
  return Package{absl::AsciiStrToLower(parts[0]), parts[1]};
}

// Takes one character that is no digit off `text`, and returns its rank: `~`,
// then the end of the run (0), then letters, then everything else.
int ConsumeRank(absl::string_view& text) {
  if (text.empty() || absl::ascii_isdigit(text.front())) return 0;
  const auto c = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (c == '~') return -1;
  return absl::ascii_isalpha(c) ? c : c + 256;
}

// Takes a run of digits off `text`. The results compare as the numbers do,
// however long they are.
std::pair<size_t, absl::string_view> ConsumeNumber(absl::string_view& text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of('0')));
  const absl::string_view digits =
      text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return {digits.size(), digits};
}

bool IsHigher(absl::string_view a, absl::string_view b) {
  while (!a.empty() || !b.empty()) {
    const int rank = ConsumeRank(a);
    if (const int other = ConsumeRank(b); rank != other) return rank > other;
    if (rank != 0) continue;
    const auto number = ConsumeNumber(a);
    if (const auto other = ConsumeNumber(b); number != other) {
      return number > other;
    }
  }
  return false;
}

}  // namespace

void SortInLoadOrder(std::vector<fs::path>& entries) {
  std::ranges::sort(entries, {}, [](const fs::path& entry) {
    return std::pair(absl::AsciiStrToUpper(entry.native()), entry.native());
  });
}

bool IsNewerVersion(const fs::path& a, const fs::path& b) {
  const std::optional<Package> first = ParseFileName(a);
  const std::optional<Package> second = ParseFileName(b);
  return first && second && first->name == second->name &&
         IsHigher(first->version, second->version);
}

}  // namespace hullcast::maps::quake
