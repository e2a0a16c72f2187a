// The definition of one command of `hullcast`.
//
// Every field of a command's request is a flag already (see field_flags.h), so
// a command says only what the proto cannot: examples, shorthands, and how to
// print an answer.

#ifndef HULLCAST_CLIENT_CLI_COMMAND_H_
#define HULLCAST_CLIENT_CLI_COMMAND_H_

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "client/rpcs.h"
#include "google/protobuf/message.h"

namespace hullcast::cli {

using google::protobuf::Message;

// A flag that is not a field, such as a preset that sets several fields.
struct Shorthand {
  absl::string_view name;
  absl::string_view value;  // Its syntax, for the help.
  std::string help;
  std::function<absl::Status(absl::string_view value, Message& request)> apply;
  bool is_list = false;  // Whether it may be given more than once.
};

struct Command {
  absl::string_view name;
  absl::string_view summary;
  absl::string_view examples{};
  // The request's list of queries. The fields of its first element are flags
  // too, where the request has no field of the same name.
  absl::string_view queries{};
  // These take precedence over fields of the same name.
  std::vector<Shorthand> shorthands{};

  // Set by WithPrinter().
  const Message* request = nullptr;
  const Message* response = nullptr;
  std::function<void(const Message&, const Message&, std::ostream&)> print{};
};

// Completes `command` with its RPC, and how it prints a successful response.
template <typename Request>
Command WithPrinter(Command command,
                    void (*print)(const Request&,
                                  const client::ResponseOf<Request>&,
                                  std::ostream&)) {
  using Response = client::ResponseOf<Request>;
  command.request = &Request::default_instance();
  command.response = &Response::default_instance();
  command.print = [print](const Message& request, const Message& response,
                          std::ostream& out) {
    print(static_cast<const Request&>(request),
          static_cast<const Response&>(response), out);
  };
  return command;
}

// Adapts a typed function for Shorthand::apply.
template <typename Request>
auto Applying(absl::Status (*apply)(absl::string_view, Request&)) {
  return [apply](absl::string_view value, Message& request) {
    return apply(value, static_cast<Request&>(request));
  };
}

// Each is defined in the file of its name.
Command AimCommand();
Command BattleCommand();
Command CheckCommand();
Command MapsCommand();
Command ScanCommand();
Command SegmentsCommand();
Command SweepCommand();
Command TraceCommand();

inline std::vector<Command> AllCommands() {
  return {
      MapsCommand(),  TraceCommand(),    AimCommand(),  SweepCommand(),
      CheckCommand(), SegmentsCommand(), ScanCommand(), BattleCommand(),
  };
}

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_COMMAND_H_
