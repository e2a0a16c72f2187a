#include "client/cli/arguments.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"

namespace hullcast::cli {
namespace {

absl::Status TakeWord(absl::string_view word,
                      absl::Span<const absl::string_view> verbs,
                      Arguments& arguments) {
  if (arguments.command.has_value()) {
    return Invalid("did not expect \"", word,
                   "\"; flags are written --name=value");
  }
  if (arguments.verb.empty() && std::ranges::count(verbs, word) > 0) {
    arguments.verb = std::string(word);
    return absl::OkStatus();
  }
  for (Command& command : AllCommands()) {
    if (command.name != word) continue;
    arguments.command = std::move(command);
    return absl::OkStatus();
  }
  return Invalid("\"", word, "\" is not a command; see hullcast --help");
}

// Only the global flags and the verb's own: Abseil knows of more.
absl::CommandLineFlag* FindAbseilFlag(const std::string& name,
                                      const std::string& verb) {
  absl::CommandLineFlag* flag = absl::FindCommandLineFlag(name);
  const bool applies =
      flag != nullptr && (flag->Filename().ends_with("cli/global_flags.cc") ||
                          flag->Filename().ends_with("cli/" + verb + ".cc"));
  return applies ? flag : nullptr;
}

// Takes the flag's value from `rest`, if it needs one and has no `=`.
absl::Status TakeFlag(absl::string_view word, absl::Span<char* const>& rest,
                      std::set<std::string>& seen, Arguments& arguments) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(word.substr(2), absl::MaxSplits('=', 1));
  Flag flag{absl::StrReplaceAll(parts.first, {{"-", "_"}}), parts.second};
  absl::CommandLineFlag* abseil = FindAbseilFlag(flag.name, arguments.verb);
  if (abseil == nullptr && !arguments.command.has_value()) {
    return Invalid("--", flag.name,
                   ": is not a flag here; see hullcast --help");
  }
  if (!seen.insert(flag.name).second &&
      !(abseil != nullptr ? flag.name == "open"
                          : IsList(*arguments.command, flag.name))) {
    return Invalid("--", flag.name, ": is given twice");
  }
  if (!absl::StrContains(word, '=')) {
    if (abseil != nullptr ? abseil->IsOfType<bool>()
                          : IsSwitch(*arguments.command, flag.name)) {
      flag.value = "true";
    } else if (rest.empty() || absl::StartsWith(rest.front(), "--")) {
      return Invalid("--", flag.name, ": needs a value");
    } else {
      flag.value = rest.front();
      rest.remove_prefix(1);
    }
  }
  // An unset shell variable must not turn TLS or a setting off. An empty map
  // has a meaning of its own: the only one loaded.
  if (flag.value.empty() && flag.name != "map") {
    return Invalid("--", flag.name, ": needs a value");
  }
  if (abseil == nullptr) {
    arguments.request_flags.push_back(std::move(flag));
  } else if (std::string error; !abseil->ParseFrom(flag.value, &error)) {
    return Invalid(error);
  } else {
    arguments.other_flags.push_back(std::move(flag));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Arguments> ParseArguments(
    absl::Span<char* const> words, absl::Span<const absl::string_view> verbs) {
  Arguments arguments;
  std::set<std::string> seen;
  while (!words.empty()) {
    const absl::string_view word = words.front();
    words.remove_prefix(1);
    if (word == "--help" || word == "-h" || word == "help") {
      arguments.help = true;
    } else if (word == "--version") {
      arguments.version = true;
    } else if (absl::StartsWith(word, "--")) {
      HULLCAST_RETURN_IF_ERROR(TakeFlag(word, words, seen, arguments));
    } else {
      HULLCAST_RETURN_IF_ERROR(TakeWord(word, verbs, arguments));
    }
  }
  return arguments;
}

}  // namespace hullcast::cli
