#include "server/transport/event_loop.h"

#include <pthread.h>

#include <string>
#include <utility>

#include "core/base/status.h"
#include "server/transport/load_shedding.h"
#include "server/transport/log.h"

namespace hullcast::server {

EventLoop::EventLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue)
    : queue_(std::move(queue)), thread_([this] { Run(); }) {}

EventLoop::~EventLoop() {
  Post([this] { stopping_ = true; });
  thread_.join();
}

void EventLoop::Post(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  posted_.push_back(std::move(task));
  if (posted_.size() == 1) {
    doorbell_.Set(queue_.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC),
                  &on_doorbell_);
  }
}

void EventLoop::AdvanceAll() {
  Post([this] {
    // Advancing a call may destroy it.
    std::vector<Call*> calls;
    calls.reserve(calls_.size());
    for (const auto& [call, owner] : calls_) calls.push_back(call);
    for (Call* call : calls) call->Advance();
  });
}

void EventLoop::Shed(std::function<Pressure()> measure) {
  if (shed_posted_.exchange(true)) return;
  Post([this, measure = std::move(measure)] {
    std::vector<Call::Receiver> receivers;
    for (const auto& [call, owner] : calls_) {
      if (const auto receiver = call->AsReceiver()) {
        receivers.push_back(*receiver);
      }
    }
    shed_posted_ = false;
    // Measuring is slow, so it is left out if no call could be picked.
    const Clock::time_point now = Clock::now();
    if (ChooseToShed(receivers, Pressure::kCritical, now).empty()) return;
    for (const Call::Receiver& victim :
         ChooseToShed(receivers, measure(), now)) {
      victim.call->Shed();
    }
  });
}

Call& EventLoop::Adopt(std::unique_ptr<Call> call) {
  Call* key = call.get();
  return *(calls_[key] = std::move(call));
}

void EventLoop::Destroy(Call& call) { calls_.erase(&call); }

void EventLoop::RunPosted() {
  std::vector<std::function<void()>> tasks;
  {
    const std::lock_guard lock(mutex_);
    tasks.swap(posted_);
  }
  for (const auto& task : tasks) task();
}

void EventLoop::Run() {
  pthread_setname_np(pthread_self(), "hullcast-io");
  void* tag = nullptr;
  bool ok = false;
  bool shut_down = false;
  while (queue_->Next(&tag, &ok)) {
    (*static_cast<Event*>(tag))(ok);
    // Nothing may start on a queue that is shut down, so calls must end first.
    if (stopping_ && calls_.empty() && !std::exchange(shut_down, true)) {
      queue_->Shutdown();
    }
  }
}

void Call::Listen(const Route& route, EventLoop& loop) {
  Call& call = loop.Adopt(route.make());
  call.route_ = &route;
  call.loop_ = &loop;
  call.context_.AsyncNotifyWhenDone(&call.on_ended_);
  route.service->Await(route.index, call.context_, call.stream_, loop.queue(),
                       &call.on_accepted_);
}

Call::~Call() {
  if (started_) --open_calls_;
}

void Call::Advance() {
  if (!started_) return;
  if (!closed_) Step();
  if (ended_ && !reading_ && !writing_ && !busy()) loop_->Destroy(*this);
}

std::optional<Call::Receiver> Call::AsReceiver() {
  if (!reading_) return std::nullopt;
  return Receiver{.call = this,
                  .since = read_began_,
                  .sends_small = last_read_small_,
                  .has_work = busy() || writing_,
                  .shed = shed_};
}

void Call::Shed() {
  static RateLimitedLog log;
  log.Error(
      absl::StrCat("memory is short; ending a stream from ", context_.peer()));
  shared_.metrics.Count(Refusal::kMemory);
  shed_ = true;
  if (writing_) {
    Cancel();
  } else {
    Finish(absl::UnavailableError(
        "the server is near its memory limit; send this again later"));
  }
}

void Call::Cancel() {
  closed_ = true;
  context_.TryCancel();
}

void Call::Read() {
  reading_ = true;
  read_began_ = Clock::now();
  stream_.Read(&incoming_, &on_read_);
}

void Call::Write(const grpc::ByteBuffer& message) {
  writing_ = true;
  // The thread that starts a write copies it into the socket, and copying more
  // than this would hold up the loop's other calls.
  constexpr size_t kMostBytesOnLoop = 512 << 10;
  if (message.Length() <= kMostBytesOnLoop) {
    stream_.Write(message, &on_written_);
    return;
  }
  shared_.pool.Run(std::make_shared<WorkerPool::Queue>(),
                   [this, message] { stream_.Write(message, &on_written_); });
}

void Call::Finish(const absl::Status& status) {
  writing_ = true;
  closed_ = true;
  stream_.Finish({static_cast<grpc::StatusCode>(status.code()),
                  std::string(status.message())},
                 &on_written_);
}

void Call::Accepted(bool ok) {
  // A call that never started gets no other event.
  if (!ok) {
    loop_->Destroy(*this);
    return;
  }
  Listen(*route_, *loop_);
  started_ = true;
  const int limit = shared_.limits.streams;
  OnStart(++open_calls_ <= limit
              ? absl::OkStatus()
              : OverLimit("the server is at its limit of ", limit,
                          " open streams; send this again later"));
  Advance();
}

void Call::ReadDone(bool ok) {
  reading_ = false;
  last_read_small_ =
      std::cmp_less_equal(incoming_.Length(), shared_.limits.small_bytes);
  if (!closed_) OnRead(ok ? &incoming_ : nullptr);
  incoming_.Clear();
  Advance();
}

void Call::WriteDone(bool ok) {
  writing_ = false;
  if (!ok) closed_ = true;
  if (!closed_) OnWritten();
  Advance();
}

void Call::Ended() {
  ended_ = true;
  closed_ = true;
  OnEnd();
  Advance();
}

}  // namespace hullcast::server
