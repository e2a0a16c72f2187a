// Requests from standard input, one JSON object a line.

#ifndef HULLCAST_CLIENT_CLI_JSON_LINES_H_
#define HULLCAST_CLIENT_CLI_JSON_LINES_H_

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "client/cli/command.h"
#include "client/client.h"

namespace hullcast::cli {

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

// Prints one response line for each request line, in order. A line that fails
// gets a response with its `error`, and the rest go on; the result then counts
// them. Before it waits for input it prints every answer, so that a program
// can talk to it through pipes.
absl::Status AnswerJsonLines(const client::Client& client,
                             const Command& command, RequestReader reader);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_JSON_LINES_H_
