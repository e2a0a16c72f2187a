#include "server/transport/event_loop.h"

#include <pthread.h>

#include <utility>

#include "server/transport/call.h"
#include "server/transport/load_shedding.h"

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

}  // namespace hullcast::server
