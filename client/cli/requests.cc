#include "client/cli/requests.h"

#include <unistd.h>

#include <array>
#include <deque>
#include <iostream>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "client/cli/envelope.h"
#include "client/cli/json.h"
#include "core/base/status.h"

namespace hullcast::cli {
namespace {

constexpr size_t kMostLinesUnderWay = 32;

// The lines that have been read and not yet answered.
class LineQueue {
 public:
  LineQueue(const client::Client& client, const Command& command)
      : pipeline_(client.OpenRawPipeline(*command.request)),
        response_(command.response->New()) {}

  void Add(std::unique_ptr<Message> request, absl::Status parsed) {
    if (parsed.ok()) pipeline_->Send(*request);
    lines_.push_back({std::move(request), std::move(parsed)});
  }

  // Prints answers until no more than `keep` lines are left. An error means
  // that the server is out of reach, so later lines would fare no better.
  absl::Status PrintDownTo(size_t keep) {
    for (; lines_.size() > keep; lines_.pop_front()) {
      absl::Status status = lines_.front().parsed;
      if (status.ok()) status = pipeline_->Receive(*response_);
      if (absl::IsUnavailable(status) || absl::IsUnauthenticated(status)) {
        return status;
      }
      if (!status.ok()) SetError(*lines_.front().request, status, *response_);
      if (!ErrorOf(*response_).ok()) ++failures_;
      std::cout << ToJson(*response_) << '\n';
    }
    return absl::OkStatus();
  }

  int64_t failures() const { return failures_; }

 private:
  struct Line {
    std::unique_ptr<Message> request;
    absl::Status parsed;
  };

  std::unique_ptr<client::RawPipeline> pipeline_;
  std::unique_ptr<Message> response_;
  std::deque<Line> lines_;
  int64_t failures_ = 0;
};

}  // namespace

bool RequestReader::Next() {
  if (!LineIsReady()) {
    std::string rest;
    if (!std::getline(std::cin, rest) && unread().empty()) return false;
    absl::StrAppend(&buffer_, rest, "\n");
  }
  const absl::string_view line = unread().substr(0, unread().find('\n'));
  taken_ += line.size() + 1;
  ++line_number_;
  line_ = std::string(
      absl::StripAsciiWhitespace(absl::StripPrefix(line, "\xEF\xBB\xBF")));
  return true;
}

bool RequestReader::LineIsReady() {
  if (absl::StrContains(unread(), '\n')) return true;
  buffer_.erase(0, std::exchange(taken_, 0));
  std::array<char, 8192> chunk;
  while (const auto size = std::cin.readsome(chunk.data(), chunk.size())) {
    buffer_.append(chunk.data(), size);
    if (buffer_.find('\n', buffer_.size() - size) != std::string::npos) {
      return true;
    }
  }
  return false;
}

absl::Status RequestReader::Parse(Message& request) const {
  absl::Status status = FromJson(line_, request);
  if (status.ok()) status = SetDefaultMap(default_map_, request);
  return Prefixed(status, "line ", line_number_, ": ");
}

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

absl::Status AnswerJsonLines(const client::Client& client,
                             const Command& command, RequestReader reader) {
  LineQueue queue(client, command);
  while (reader.Next()) {
    if (!reader.blank()) {
      std::unique_ptr<Message> request(command.request->New());
      absl::Status parsed = reader.Parse(*request);
      queue.Add(std::move(request), std::move(parsed));
    }
    const bool more = reader.LineIsReady();
    HULLCAST_RETURN_IF_ERROR(queue.PrintDownTo(more ? kMostLinesUnderWay : 0));
    if (!more) std::cout.flush();
  }
  HULLCAST_RETURN_IF_ERROR(queue.PrintDownTo(0));
  if (queue.failures() == 0) return absl::OkStatus();
  return absl::UnknownError(
      absl::StrCat("requests that failed: ", queue.failures(),
                   "; see each response's error"));
}

}  // namespace hullcast::cli
