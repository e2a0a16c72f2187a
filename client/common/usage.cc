#include "client/common/usage.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"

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

absl::Status CheckFlags(absl::Span<char* const> words,
                        absl::Span<const absl::string_view> never_empty) {
  std::set<const absl::CommandLineFlag*> seen;
  for (size_t i = 0; i < words.size(); ++i) {
    absl::string_view word = words[i];
    if (word == "--") break;
    if (!absl::ConsumePrefix(&word, "-")) continue;
    auto [name, value] = std::pair<absl::string_view, absl::string_view>(
        absl::StrSplit(absl::StripPrefix(word, "-"), absl::MaxSplits('=', 1)));
    const absl::CommandLineFlag* flag = absl::FindCommandLineFlag(name);
    if (flag == nullptr) {
      flag = absl::FindCommandLineFlag(absl::StripPrefix(name, "no"));
    }
    if (flag == nullptr) continue;  // Abseil reports it.
    if (!seen.insert(flag).second) {
      return Invalid("--", flag->Name(), " is given twice");
    }
    if (!flag->IsOfType<bool>() && !absl::StrContains(word, '=') &&
        i + 1 < words.size()) {
      value = words[++i];
    }
    if (value.empty() && std::ranges::count(never_empty, name) > 0) {
      return Invalid("--", name, " needs a value");
    }
  }
  return absl::OkStatus();
}

}  // namespace hullcast
