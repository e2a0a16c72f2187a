#include "core/base/secrets.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/files.h"

namespace hullcast {
namespace {

absl::StatusOr<std::string> ReadNamed(const std::string& path) {
  absl::StatusOr<std::string> text = maps::ReadTextFile(path);
  if (!text.ok()) return Prefixed(text.status(), path, ": ");
  return text;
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

absl::StatusOr<std::string> ReadToken(const std::string& path) {
  HULLCAST_ASSIGN_OR_RETURN(std::string token, ReadNamed(path));
  absl::StripAsciiWhitespace(&token);
  if (token.empty() || !std::ranges::all_of(token, absl::ascii_isgraph)) {
    return Invalid(path,
                   ": a token file must hold one word of printable ASCII");
  }
  return token;
}

}  // namespace hullcast
