#include "core/base/usage.h"

#include <map>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace hullcast {

absl::string_view Version() { return HULLCAST_VERSION; }

std::string DescribeFlag(absl::string_view spelling, absl::string_view help) {
  constexpr size_t kWidth = 79;
  constexpr absl::string_view kIndent = "     ";
  std::string text = absl::StrCat("  ", spelling);
  size_t column = kWidth;
  for (const absl::string_view word :
       absl::StrSplit(help, absl::ByAnyChar(" \n"), absl::SkipEmpty())) {
    if (column + 1 + word.size() > kWidth) {
      absl::StrAppend(&text, "\n", kIndent);
      column = kIndent.size();
    }
    absl::StrAppend(&text, " ", word);
    column += 1 + word.size();
  }
  return text + "\n";
}

std::string DescribeFlagsOf(absl::string_view source_file) {
  std::map<absl::string_view, std::string> entries;
  for (const auto& [name, flag] : absl::GetAllFlags()) {
    if (!absl::EndsWith(flag->Filename(), source_file)) continue;
    const std::string value =
        flag->IsOfType<bool>() ? "" : "=" + flag->DefaultValue();
    entries[name] = DescribeFlag(absl::StrCat("--", name, value), flag->Help());
  }
  std::string text;
  for (const auto& [name, entry] : entries) text += entry;
  return text;
}

}  // namespace hullcast
