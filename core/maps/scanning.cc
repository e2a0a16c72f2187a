#include "core/maps/scanning.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"

namespace hullcast::maps {
namespace {

template <typename IsEnd>
absl::string_view TakeUntil(absl::string_view& text, IsEnd is_end) {
  const absl::string_view taken =
      text.substr(0, std::ranges::find_if(text, is_end) - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

absl::Status CheckPromisedSize(absl::string_view bytes, uint64_t promised) {
  if (bytes.size() == promised) return absl::OkStatus();
  return Invalid("holds ", bytes.size(), " bytes, but its header says ",
                 promised);
}

absl::Status NotA(absl::string_view word, absl::string_view expected) {
  if (word.empty()) return Invalid("is cut short: it has no ", expected);
  return Invalid("\"", absl::CHexEscape(word.substr(0, 20)), "\" is no ",
                 expected);
}

absl::StatusOr<double> ParseNumber(absl::string_view word) {
  double value = 0;
  if (!absl::SimpleAtod(word, &value)) return NotA(word, "number");
  return value;
}

absl::string_view TakeLine(absl::string_view& text) {
  const absl::string_view line =
      TakeUntil(text, [](char c) { return c == '\n' || c == '\r'; });
  absl::ConsumePrefix(&text, "\r");
  absl::ConsumePrefix(&text, "\n");
  return line;
}

absl::string_view TakeWord(absl::string_view& text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  return TakeUntil(text, [](char c) { return absl::ascii_isspace(c); });
}

absl::Status OnLine(const absl::Status& status, absl::string_view text,
                    absl::string_view rest) {
  if (status.ok()) return status;
  size_t line = 0;
  do {
    ++line;
    TakeLine(text);
  } while (!text.empty() && text.data() <= rest.data());
  return Prefixed(status, "line ", line, ": ");
}

}  // namespace hullcast::maps
