#include "client/cli/json_lines.h"

#include <deque>
#include <iostream>
#include <memory>

#include "absl/strings/ascii.h"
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
  if (!std::getline(std::cin, line_)) return false;
  ++line_number_;
  line_ = std::string(
      absl::StripAsciiWhitespace(absl::StripPrefix(line_, "\xEF\xBB\xBF")));
  return true;
}

absl::Status RequestReader::Parse(Message& request) const {
  HULLCAST_RETURN_IF_ERROR(
      Prefixed(FromJson(line_, request), "line ", line_number_, ": "));
  SetDefaultMap(default_map_, request);
  return absl::OkStatus();
}

bool RequestReader::MoreIsReady() { return std::cin.rdbuf()->in_avail() > 0; }

absl::Status AnswerJsonLines(const client::Client& client,
                             const Command& command, RequestReader reader) {
  LineQueue queue(client, command);
  while (reader.Next()) {
    if (!reader.blank()) {
      std::unique_ptr<Message> request(command.request->New());
      absl::Status parsed = reader.Parse(*request);
      queue.Add(std::move(request), std::move(parsed));
    }
    const bool more = RequestReader::MoreIsReady();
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
