#include "server/transport/call.h"

#include <string>
#include <utility>

#include "core/base/status.h"
#include "server/transport/log.h"

namespace hullcast::server {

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
  stream_.Write(message, &on_written_);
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
