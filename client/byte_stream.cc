#include "client/byte_stream.h"

#include "grpcpp/channel.h"

namespace hullcast::client {
namespace {

gpr_timespec ToTimespec(std::chrono::steady_clock::time_point deadline) {
  const auto now = std::chrono::steady_clock::now();
  // Any other time is rounded up to the next millisecond.
  if (deadline <= now) return gpr_inf_past(GPR_CLOCK_MONOTONIC);
  return gpr_time_from_nanos(std::chrono::nanoseconds(deadline - now).count(),
                             GPR_TIMESPAN);
}

}  // namespace

ByteStream::ByteStream(const Channel& channel, const std::string& path,
                       size_t first_request_bytes) {
  if (first_request_bytes > 0) {
    context_.AddMetadata("hullcast-request-bytes",
                         std::to_string(first_request_bytes));
  }
  if (!channel.secrets.token.empty()) {
    context_.AddMetadata("authorization", "Bearer " + channel.secrets.token);
  }
  call_ = grpc::GenericStub(channel.grpc_channel)
              .PrepareCall(&context_, path, &queue_);
  call_->StartCall(&writing_);
  call_->Read(&incoming_, &incoming_);
}

ByteStream::~ByteStream() {
  while (!Close(std::chrono::steady_clock::now() + std::chrono::seconds(1))) {
  }
  queue_.Shutdown();
  void* tag = nullptr;
  bool ok = false;
  while (queue_.Next(&tag, &ok)) {
  }
}

bool ByteStream::Close(std::chrono::steady_clock::time_point deadline) {
  context_.TryCancel();
  while (!outcome_.has_value() || writing_) {
    if (!Poll(deadline)) return false;
  }
  return true;
}

void ByteStream::Write(const grpc::ByteBuffer& message) {
  writing_ = true;
  call_->Write(message, &writing_);
}

bool ByteStream::Poll(std::chrono::steady_clock::time_point deadline) {
  void* tag = nullptr;
  bool ok = false;
  if (queue_.AsyncNext(&tag, &ok, ToTimespec(deadline)) !=
      grpc::CompletionQueue::GOT_EVENT) {
    return false;
  }
  broken_ = broken_ || !ok;
  if (tag == &writing_) {
    writing_ = false;
    connected_ = connected_ || ok;
  } else if (tag == &status_) {
    outcome_ = absl::Status(static_cast<absl::StatusCode>(status_.error_code()),
                            status_.error_message());
  } else if (ok) {
    received_.emplace_back().Swap(&incoming_);
    call_->Read(&incoming_, &incoming_);
  } else {
    call_->Finish(&status_, &status_);
  }
  return true;
}

}  // namespace hullcast::client
