// hullcast: the command-line client.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/strings/str_format.h"
#include "client/cli/arguments.h"
#include "client/cli/draw.h"
#include "client/cli/envelope.h"
#include "client/cli/global_flags.h"
#include "client/cli/json.h"
#include "client/cli/load.h"
#include "client/cli/requests.h"
#include "client/client.h"
#include "client/common/program.h"
#include "client/common/usage.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace hullcast::cli {
namespace {

struct Verb {
  absl::string_view name;
  absl::string_view summary;
  std::string (*describe)();
  absl::Status (*run)(const Arguments&);
};

std::string DescribeHealth() {
  return "Usage: hullcast health\n\nExits with 0 if the server is serving.\n";
}

absl::Status RunHealth(const Arguments& arguments) {
  if (arguments.command.has_value()) return Invalid("health takes no command");
  HULLCAST_ASSIGN_OR_RETURN(const auto options, ServerFromFlags(arguments));
  HULLCAST_RETURN_IF_ERROR(client::CheckHealth(options));
  std::cout << (absl::GetFlag(FLAGS_json) ? R"({"status":"SERVING"})"
                                          : "SERVING")
            << "\n";
  return absl::OkStatus();
}

constexpr Verb kVerbs[] = {
    {"draw", "Draws a map, or a query and its answer, as SVG.", DescribeDraw,
     RunDraw},
    {"load", "Measures throughput and latency at a fixed request rate.",
     DescribeLoad, RunLoad},
    {"health", "Asks whether the server is serving.", DescribeHealth,
     RunHealth},
};

std::string DescribeProgram() {
  std::string text = "Usage: hullcast [FLAG...] COMMAND [FLAG...]\n\n";
  const auto list = [&](const auto& entry) {
    absl::StrAppendFormat(&text, "  %-9s %s\n", entry.name, entry.summary);
  };
  std::ranges::for_each(AllCommands(), list);
  std::ranges::for_each(kVerbs, list);
  return text +
         "\n`hullcast COMMAND --help` lists its flags. Every command takes "
         "these:\n\n" +
         DescribeGlobalFlags();
}

std::string DescribeCommand(const Command& command) {
  std::string text = absl::StrCat("Usage: hullcast ", command.name,
                                  " [FLAG...]\n\n", command.summary, "\n");
  if (IsStreamed(*command.request)) {
    absl::StrAppend(&text,
                    "With no flags but --map, it reads requests from standard "
                    "input and prints\n"
                    "their responses, one JSON object a line.\n");
  }
  return absl::StrCat(text, command.examples, "\n",
                      DescribeRequestFlags(command));
}

absl::Status RunCommand(const Arguments& arguments) {
  const Command& command = *arguments.command;
  HULLCAST_ASSIGN_OR_RETURN(const auto client, ClientFromFlags(arguments));
  if (const std::optional<RequestReader> reader = ReaderFor(arguments)) {
    return AnswerJsonLines(client, command, *reader);
  }

  HULLCAST_ASSIGN_OR_RETURN(const auto request,
                            RequestFromFlags(command, arguments.request_flags));
  const std::unique_ptr<Message> response(command.response->New());
  HULLCAST_RETURN_IF_ERROR(client.CallRaw(*request, *response));
  HULLCAST_RETURN_IF_ERROR(ErrorOf(*response));
  if (IsStreamed(*request) && AnswersNothing(*response)) {
    return Invalid(
        "the flags hold no query, and standard input is read only when there "
        "are no flags but --map");
  }
  if (absl::GetFlag(FLAGS_json)) {
    std::cout << ToJson(*response) << "\n";
  } else {
    command.print(*request, *response, std::cout);
  }
  return absl::OkStatus();
}

absl::Status Run(absl::Span<char* const> words) {
  std::vector<absl::string_view> verb_names;
  for (const Verb& verb : kVerbs) verb_names.push_back(verb.name);
  HULLCAST_ASSIGN_OR_RETURN(const Arguments arguments,
                            ParseArguments(words, verb_names));
  const Verb* verb = std::ranges::find(kVerbs, arguments.verb, &Verb::name);
  const bool has_verb = verb != std::end(kVerbs);

  if (arguments.version) {
    std::cout << "hullcast " << Version() << "\n";
  } else if (arguments.help) {
    std::cout << (has_verb ? verb->describe()
                  : arguments.command.has_value()
                      ? DescribeCommand(*arguments.command)
                      : DescribeProgram());
  } else if (has_verb) {
    return verb->run(arguments);
  } else if (arguments.command.has_value()) {
    return RunCommand(arguments);
  } else {
    std::cerr << DescribeProgram() << "\n";
    return Invalid("no command given");
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace hullcast::cli

int main(int argc, char** argv) {
  hullcast::TurnOffDeadlockDetection();
  // Otherwise std::cin has no buffer, and cannot tell whether input is ready.
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  absl::Status status = hullcast::cli::Run(absl::MakeSpan(argv + 1, argc - 1));
  if (std::cin.bad()) {
    status.Update(absl::DataLossError("cannot read standard input"));
  }
  if (!std::cout.flush()) {
    status.Update(absl::DataLossError("cannot write to standard output"));
  }
  if (status.ok()) return EXIT_SUCCESS;
  std::cerr << "hullcast: " << hullcast::Printable(status.message()) << "\n";
  return EXIT_FAILURE;
}
