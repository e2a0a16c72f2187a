#include "client/common/secrets.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "core/maps/files.h"

namespace hullcast {
namespace {

absl::StatusOr<std::string> ReadNamed(const std::string& path) {
  const absl::StatusOr<std::string> text = maps::ReadTextFile(path);
  if (!text.ok()) return Prefixed(text.status(), path, ": ");
  return maps::WithLfLineEnds(*text);
}

}  // namespace

absl::StatusOr<std::string> ReadPem(const std::string& path) {
  if (path.empty()) return "";
  HULLCAST_ASSIGN_OR_RETURN(std::string pem, ReadNamed(path));
  if (!absl::StrContains(pem, "-----BEGIN ")) {
    return Invalid(path, ": is not a PEM file");
  }
  return pem;
}

absl::StatusOr<std::vector<std::string>> ReadTokens(const std::string& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, ReadNamed(path));
  std::vector<std::string> tokens;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    const absl::string_view token = absl::StripAsciiWhitespace(line);
    if (!std::ranges::all_of(token, absl::ascii_isgraph)) {
      return Invalid(path, ": line ", number,
                     ": a token must be one word of printable ASCII");
    }
    if (!token.empty()) tokens.emplace_back(token);
  }
  if (tokens.empty()) return Invalid(path, ": holds no token");
  return tokens;
}

}  // namespace hullcast
