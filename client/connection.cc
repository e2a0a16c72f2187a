#include "client/connection.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <utility>

#include "client/byte_stream.h"
#include "client/jitter.h"
#include "core/base/status.h"
#include "grpcpp/channel.h"
#include "grpcpp/completion_queue.h"

namespace hullcast::client {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono_literals::operator""ms;

// Effectively no limit, but safe to add to the clock.
constexpr std::chrono::milliseconds kMaxTimeout = std::chrono::years(10);
// A replacement channel that is not ready by then is discarded.
constexpr auto kMaxConnectTime = 5000ms;
// How long the other replicas get to connect after the first has. A caller is
// kept waiting only for the shorter time.
constexpr auto kSettleTime = 300ms;
constexpr auto kForegroundSettleTime = 30ms;
constexpr auto kMaxForegroundConnectTime = 200ms;

// gRPC reads its sockets only while some thread polls a completion queue.
// Between a program's calls none does, so handshakes would stall and keepalive
// pings would time out with their replies unread. On Linux, polling any queue
// serves every socket. This polls without blocking, because a blocked poller
// would take over responses from the threads that wait for them.
class BackgroundPoller {
 public:
  explicit BackgroundPoller(std::stop_token stop) : stop_(std::move(stop)) {}

  // Returns whether `done` became true, before `limit` and before a stop.
  template <typename Done>
  bool PollUntil(const Done& done, Clock::duration limit) {
    constexpr auto kInterval = 25ms;
    constexpr int kEventsPerInterval = 8;
    const Clock::time_point end = Clock::now() + limit;
    std::unique_lock lock(mutex_);
    while (!stop_.stop_requested() && Clock::now() < end) {
      if (done()) return true;
      sleeper_.wait_for(lock, stop_, kInterval, [] { return false; });
      for (int i = 0; i < kEventsPerInterval; ++i) {
        void* tag = nullptr;
        bool ok = false;
        queue_.AsyncNext(&tag, &ok, gpr_inf_past(GPR_CLOCK_MONOTONIC));
      }
    }
    return false;
  }

  // Returns false if it was stopped.
  bool PollFor(Clock::duration time) {
    PollUntil([] { return false; }, time);
    return !stop_.stop_requested();
  }

 private:
  std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable_any sleeper_;
  grpc::CompletionQueue queue_;
};

// gRPC starts its rotation at an unseeded rand(), so identical programs would
// all choose the same replica. Each stream that is opened advances it by one.
void RandomizeRotation(const Channel& channel) {
  // 24 choices divide evenly among 2, 3, 4, 6, 8 or 12 replicas.
  for (int64_t skips = RandomUpTo(23); skips > 0; --skips) {
    const ByteStream unused(channel, kHealthCheckPath);
  }
}

bool IsReady(const Channel& channel) {
  return channel.grpc_channel->GetState(/*try_to_connect=*/true) ==
         GRPC_CHANNEL_READY;
}

}  // namespace

absl::StatusOr<std::shared_ptr<Connection>> Connection::Open(
    const Options& options, Replicas replicas) {
  if (options.refresh_period <= 0ms) {
    return Invalid("refresh_period must be above 0");
  }
  Options capped = options;
  for (auto* time : {&capped.reconnect_timeout, &capped.response_timeout,
                     &capped.overload_timeout, &capped.refresh_period}) {
    *time = std::min(*time, kMaxTimeout);
  }
  HULLCAST_ASSIGN_OR_RETURN(Channel first, Channel::Create(options, replicas));
  return std::make_shared<Connection>(std::move(capped), replicas,
                                      std::move(first));
}

Connection::Connection(Options options, Replicas replicas, Channel first)
    : options_(std::move(options)),
      replicas_(replicas),
      channel_(std::make_shared<const Channel>(std::move(first))),
      current_(channel_.get()),
      maintainer_([this](const std::stop_token& stop) { Maintain(stop); }) {}

std::shared_ptr<const Channel> Connection::channel() const {
  const std::lock_guard lock(mutex_);
  return channel_;
}

void Connection::AwaitReplicas() {
  std::call_once(awaited_, [this] {
    const auto from_now = [](auto time) {
      return std::chrono::system_clock::now() + time;
    };
    const auto first = channel();
    if (!first->balanced || !first->grpc_channel->WaitForConnected(
                                from_now(kMaxForegroundConnectTime))) {
      return;
    }
    // Unlike a sleep, this wait drives the other handshakes.
    first->grpc_channel->WaitForStateChange(GRPC_CHANNEL_READY,
                                            from_now(kForegroundSettleTime));
    RandomizeRotation(*first);
  });
}

void Connection::ReloadSecrets() {
  const std::lock_guard lock(reload_mutex_);
  const absl::StatusOr<Secrets> secrets = Secrets::Read(options_);
  if (!secrets.ok() || *secrets == channel()->secrets) return;
  if (auto next = Channel::Create(options_, replicas_); next.ok()) {
    Publish(*std::move(next));
  }
}

void Connection::Publish(Channel channel) {
  auto next = std::make_shared<const Channel>(std::move(channel));
  const std::lock_guard lock(mutex_);
  channel_.swap(next);
  current_ = channel_.get();
}

void Connection::Maintain(const std::stop_token& stop) {
  BackgroundPoller poller(stop);
  const auto connect_and_publish = [&](const Channel& next) {
    const auto previous = channel();
    if (!poller.PollUntil([&] { return IsReady(next); }, kMaxConnectTime)) {
      return;
    }
    if (next.balanced) {
      if (!poller.PollFor(kSettleTime)) return;
      RandomizeRotation(next);
    }
    // If ReloadSecrets() got in first, its channel has the newer secrets.
    const std::lock_guard lock(reload_mutex_);
    if (IsCurrent(*previous)) Publish(next);
  };

  const auto in_use = [this] {
    return channel()->grpc_channel->GetState(/*try_to_connect=*/false) !=
           GRPC_CHANNEL_IDLE;
  };
  if (!poller.PollUntil(in_use, kMaxTimeout)) return;
  // The first streams went to whichever replica connected first. Publishing
  // the same channel again makes them choose among all.
  if (const auto first = channel(); first->balanced) {
    connect_and_publish(*first);
  }
  while (poller.PollFor(WithJitter(options_.refresh_period))) {
    if (const auto next = Channel::Create(options_, replicas_); next.ok()) {
      connect_and_publish(*next);
    }
  }
}

}  // namespace hullcast::client
