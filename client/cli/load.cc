#include "client/cli/load.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <iostream>
#include <thread>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/strings/str_format.h"
#include "client/cli/envelope.h"
#include "client/cli/global_flags.h"
#include "client/cli/requests.h"
#include "client/common/usage.h"
#include "core/base/status.h"

ABSL_FLAG(double, rate, 1000,
          "Requests a second, over all streams. 0 sends the next as soon as "
          "the window has room.");
ABSL_FLAG(double, seconds, 5, "How long to send for.");
ABSL_FLAG(int, streams, 1, "Streams, each with a thread of its own.");
ABSL_FLAG(int, window, 64, "The most requests under way on one stream.");

namespace hullcast::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Plan {
  double rate;
  double seconds;
  int streams;
  size_t window;
};

struct Tally {
  std::vector<float> microseconds;  // One for each request that succeeded.
  int64_t queries = 0;
  int64_t errors = 0;
  absl::Status first_error;
};

absl::StatusOr<Plan> PlanFromFlags() {
  const double rate = absl::GetFlag(FLAGS_rate);
  const double seconds = absl::GetFlag(FLAGS_seconds);
  const int streams = absl::GetFlag(FLAGS_streams);
  const int window = absl::GetFlag(FLAGS_window);
  if (!(rate == 0 || (rate >= 0.01 && rate <= 1e8))) {
    return Invalid("--rate must be 0, or from 0.01 to 1e8");
  }
  if (!(seconds > 0 && seconds <= 3600)) {
    return Invalid("--seconds must be above 0 and at most 3600");
  }
  if (streams < 1 || streams > 4096) {
    return Invalid("--streams must be from 1 to 4096");
  }
  if (window < 1) return Invalid("--window must be at least 1");
  return Plan{rate, seconds, streams, static_cast<size_t>(window)};
}

Clock::time_point After(Clock::time_point start, double seconds) {
  return start + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
}

// One stream's share of the load.
class Driver {
 public:
  Driver(const client::Client& client, const Command& command,
         absl::Span<const std::unique_ptr<Message>> requests)
      : pipeline_(client.OpenRawPipeline(*command.request)),
        response_(command.response->New()),
        requests_(requests) {}

  // Connects, so that no measured request pays for that.
  absl::Status WarmUp() {
    pipeline_->Send(*requests_.front());
    const absl::Status status = pipeline_->Receive(*response_);
    // Connecting may take longer than the request's `timeout_us`.
    return absl::IsDeadlineExceeded(status) ? absl::OkStatus() : status;
  }

  // Latency counts from when a request was due, not from when it was sent, so
  // a server that falls behind cannot hide it by slowing the sender.
  void Run(const Plan& plan, int index, Clock::time_point start) {
    const Clock::time_point end = After(start, plan.seconds);
    for (int64_t n = index; reachable_; n += plan.streams) {
      while (due_.size() >= plan.window) ReceiveOne();
      const Clock::time_point due =
          plan.rate > 0 ? After(start, static_cast<double>(n) / plan.rate)
                        : Clock::now();
      if (std::max(due, Clock::now()) >= end) break;
      ReceiveUntil(due);
      due_.push_back(due);
      pipeline_->Send(*requests_[n % requests_.size()]);
    }
    while (!due_.empty()) ReceiveOne();
  }

  const Tally& tally() const { return tally_; }

 private:
  // Waiting for a response can overshoot `time` by a millisecond, but only
  // when that response is itself late. Sleeping overshoots too, so the last
  // part of the wait is a busy loop.
  void ReceiveUntil(Clock::time_point time) {
    constexpr std::chrono::microseconds kSleepSlack{100};
    while (!due_.empty() && pipeline_->WaitUntil(time)) ReceiveOne();
    std::this_thread::sleep_until(time - kSleepSlack);
    while (Clock::now() < time) {
    }
  }

  void ReceiveOne() {
    absl::Status status = pipeline_->Receive(*response_);
    const Seconds took = Clock::now() - due_.front();
    due_.pop_front();
    reachable_ = !absl::IsUnavailable(status);
    status.Update(ErrorOf(*response_));
    if (status.ok()) {
      tally_.microseconds.push_back(static_cast<float>(took.count() * 1e6));
      tally_.queries += CountResults(*response_);
    } else {
      ++tally_.errors;
      tally_.first_error.Update(status);
    }
  }

  std::unique_ptr<client::RawPipeline> pipeline_;
  std::unique_ptr<Message> response_;
  absl::Span<const std::unique_ptr<Message>> requests_;
  std::deque<Clock::time_point> due_;
  bool reachable_ = true;
  Tally tally_;
};

Tally Sum(const std::vector<Driver>& drivers) {
  Tally total;
  for (const Driver& driver : drivers) {
    const Tally& part = driver.tally();
    total.microseconds.insert(total.microseconds.end(),
                              part.microseconds.begin(),
                              part.microseconds.end());
    total.queries += part.queries;
    total.errors += part.errors;
    total.first_error.Update(part.first_error);
  }
  std::ranges::sort(total.microseconds);
  return total;
}

void Report(const Tally& total, double seconds, bool as_json) {
  const auto& sorted = total.microseconds;
  const auto percentile = [&](double share) {
    const auto rank = static_cast<size_t>(
        std::ceil(share * static_cast<double>(sorted.size())));
    return sorted.empty() ? 0.0F : sorted[rank - 1];
  };
  using Layout =
      absl::ParsedFormat<'f', 'd', 'f', 'd', 'f', 'd', 'f', 'f', 'f', 'f', 'f'>;
  const Layout json(
      R"({"seconds":%.3f,"requests":%d,"requests_per_second":%.1f,)"
      R"("queries":%d,"queries_per_second":%.1f,"errors":%d,"latency_us":)"
      R"({"p50":%.1f,"p90":%.1f,"p99":%.1f,"p99.9":%.1f,"max":%.1f}})");
  const Layout text(
      "seconds   %.2f\nrequests  %d (%.0f a second)\nqueries   %d (%.0f a "
      "second)\nerrors    %d\n"
      "latency   p50 %.0f us, p90 %.0f us, p99 %.0f us, p99.9 %.0f us, max "
      "%.0f us");
  std::cout << absl::StrFormat(
                   as_json ? json : text, seconds, sorted.size(),
                   static_cast<double>(sorted.size()) / seconds, total.queries,
                   static_cast<double>(total.queries) / seconds, total.errors,
                   percentile(0.5), percentile(0.9), percentile(0.99),
                   percentile(0.999), percentile(1))
            << "\n";
}

}  // namespace

std::string DescribeLoad() {
  return R"(Usage: hullcast load COMMAND [FLAG...]

Sends COMMAND's requests at a fixed rate, and reports queries a second and each
request's latency, counted from when it was due. The requests come from
COMMAND's flags, or in rotation from JSON lines on standard input.

  hullcast load trace --rate=5000 --seconds=10 < requests.jsonl

)" + DescribeFlagsOf("cli/load.cc");
}

absl::Status RunLoad(const Arguments& arguments) {
  if (!arguments.command.has_value() ||
      !IsStreamed(*arguments.command->request)) {
    return Invalid("load needs a query command, as in: hullcast load trace");
  }
  const Command& command = *arguments.command;
  HULLCAST_ASSIGN_OR_RETURN(const Plan plan, PlanFromFlags());
  HULLCAST_ASSIGN_OR_RETURN(const auto requests, AllRequests(arguments));
  HULLCAST_ASSIGN_OR_RETURN(const auto client, ClientFromFlags(arguments));
  if (requests.empty()) {
    return Invalid("no requests: give flags, or JSON lines on standard input");
  }
  std::vector<Driver> drivers;
  for (int i = 0; i < plan.streams; ++i) {
    HULLCAST_RETURN_IF_ERROR(
        drivers.emplace_back(client, command, requests).WarmUp());
  }

  // The threads need a moment to start.
  const Clock::time_point start =
      Clock::now() + std::chrono::microseconds(200) * plan.streams;
  {
    std::vector<std::jthread> threads;
    threads.reserve(plan.streams);
    for (int i = 0; i < plan.streams; ++i) {
      threads.emplace_back([&, i] {
        std::this_thread::sleep_until(start);
        drivers[i].Run(plan, i, start);
      });
    }
  }
  const double seconds =
      std::max(plan.seconds, Seconds(Clock::now() - start).count());
  const Tally total = Sum(drivers);
  Report(total, seconds, absl::GetFlag(FLAGS_json));
  return Prefixed(total.first_error, "requests that failed: ", total.errors,
                  "; the first: ");
}

}  // namespace hullcast::cli
