#include "client/cli/requests.h"

#include <unistd.h>

#include <iostream>
#include <string>

#include "client/cli/envelope.h"
#include "core/base/status.h"

namespace hullcast::cli {

std::optional<RequestReader> ReaderFor(const Arguments& arguments) {
  if (!IsStreamed(*arguments.command->request)) return std::nullopt;
  std::string map;
  for (const Flag& flag : arguments.request_flags) {
    if (flag.name != "map") return std::nullopt;
    map = flag.value;
  }
  if (isatty(STDIN_FILENO) == 1) {
    std::cerr << "Reading requests as JSON lines. For one query from flags, "
                 "see hullcast "
              << arguments.command->name << " --help\n";
  }
  return RequestReader(map);
}

absl::StatusOr<std::vector<std::unique_ptr<Message>>> AllRequests(
    const Arguments& arguments) {
  const Command& command = *arguments.command;
  std::vector<std::unique_ptr<Message>> requests;
  if (std::optional<RequestReader> reader = ReaderFor(arguments)) {
    while (reader->Next()) {
      if (reader->blank()) continue;
      HULLCAST_RETURN_IF_ERROR(
          reader->Parse(*requests.emplace_back(command.request->New())));
    }
  } else {
    HULLCAST_ASSIGN_OR_RETURN(
        requests.emplace_back(),
        RequestFromFlags(command, arguments.request_flags));
  }
  return requests;
}

}  // namespace hullcast::cli
