#ifndef HULLCAST_CLIENT_CLI_ARGUMENTS_H_
#define HULLCAST_CLIENT_CLI_ARGUMENTS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "client/cli/command.h"
#include "client/cli/request_flags.h"

namespace hullcast::cli {

// hullcast [FLAG...] [VERB] [COMMAND] [FLAG...]
struct Arguments {
  // A verb is not an RPC, and may take a command: `load trace`. Its own
  // flags are the Abseil flags that cli/VERB.cc defines.
  std::string verb;
  std::optional<Command> command;
  std::vector<Flag> request_flags;
  // The global flags and the verb's, in the order given.
  std::vector<Flag> other_flags;
  bool help = false;
  bool version = false;
};

// Sets the Abseil flags among `words`, and classifies the other words.
absl::StatusOr<Arguments> ParseArguments(
    absl::Span<char* const> words, absl::Span<const absl::string_view> verbs);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_ARGUMENTS_H_
