// Where a command's requests come from: its flags, or standard input.

#ifndef HULLCAST_CLIENT_CLI_REQUESTS_H_
#define HULLCAST_CLIENT_CLI_REQUESTS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "client/client.h"

namespace hullcast::cli {

// Reads requests from standard input, one JSON object a line.
class RequestReader {
 public:
  // `default_map` goes into requests that name no map.
  explicit RequestReader(std::string default_map)
      : default_map_(std::move(default_map)) {}

  // Waits for a line. False at the end of the input.
  bool Next();
  bool blank() const { return line_.empty(); }

  // Reads that line. An error gives its number.
  absl::Status Parse(Message& request) const;

  // Whether a whole line is there, so that Next() would not wait.
  bool LineIsReady();

 private:
  absl::string_view unread() const {
    return absl::string_view(buffer_).substr(taken_);
  }

  std::string default_map_;
  std::string buffer_;
  size_t taken_ = 0;  // Of `buffer_`.
  std::string line_;
  int64_t line_number_ = 0;
};

// A reader, if the requests are to come from standard input: when the command
// is a streamed one and has no flags but --map.
std::optional<RequestReader> ReaderFor(const Arguments& arguments);

// The one request of the flags, or all of standard input's.
absl::StatusOr<std::vector<std::unique_ptr<Message>>> AllRequests(
    const Arguments& arguments);

// Prints one response line for each request line, in order. A line that fails
// gets a response with its `error`, and the rest go on; the result then counts
// them. Before it waits for input it prints every answer, so that a program
// can talk to it through pipes.
absl::Status AnswerJsonLines(const client::Client& client,
                             const Command& command, RequestReader reader);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_REQUESTS_H_
