#include "client/python/binding/grpc_channel.h"

#include <pthread.h>

#include <array>
#include <system_error>
#include <thread>

#include "grpc/byte_buffer_reader.h"
#include "grpc/grpc_security.h"

namespace hullcast::python {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono_literals::operator""ms;

bool is_forked = false;

// The library is never shut down, since an abandoned call may still use it.
void StartGrpc() {
  [[maybe_unused]] static const bool started = [] {
    pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
    grpc_init();
    return true;
  }();
}

grpc_slice CopyToSlice(absl::string_view bytes) {
  return grpc_slice_from_copied_buffer(bytes.data(), bytes.size());
}

absl::string_view ViewOf(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)),
          GRPC_SLICE_LENGTH(slice)};
}

class CompletionQueue {
 public:
  CompletionQueue() = default;
  CompletionQueue(const CompletionQueue&) = delete;
  CompletionQueue& operator=(const CompletionQueue&) = delete;
  ~CompletionQueue() { grpc_completion_queue_destroy(queue_); }

  grpc_completion_queue* get() const { return queue_; }

  // Reads and writes gRPC's sockets until a batch completes, or `time` passes.
  bool PollFor(std::chrono::nanoseconds time) {
    const gpr_timespec span = gpr_time_from_nanos(time.count(), GPR_TIMESPAN);
    return grpc_completion_queue_next(queue_, span, nullptr).type ==
           GRPC_OP_COMPLETE;
  }

 private:
  grpc_completion_queue* const queue_ =
      grpc_completion_queue_create_for_next(nullptr);
};

// gRPC reads its sockets only while some thread polls a completion queue, so
// between calls handshakes would stall and keepalive pings would time out. One
// thread polls for every channel, while any copy of the result lasts. It polls
// only briefly, because it takes over responses from the threads that wait.
std::shared_ptr<void> PollInBackground() {
  static std::weak_ptr<void> wanted;
  if (std::shared_ptr<void> running = wanted.lock()) return running;
  const auto handle = std::make_shared<char>();
  std::thread([handles = std::weak_ptr(handle)] {
    CompletionQueue queue;
    while (!handles.expired()) {
      std::this_thread::sleep_for(100ms);
      queue.PollFor(1ms);
    }
  }).detach();
  wanted = handle;
  return handle;
}

grpc_arg ToGrpc(const GrpcChannel::Argument& argument) {
  grpc_arg converted = {};
  converted.key = const_cast<char*>(argument.first);
  if (const int* number = std::get_if<int>(&argument.second)) {
    converted.type = GRPC_ARG_INTEGER;
    converted.value.integer = *number;
  } else {
    converted.type = GRPC_ARG_STRING;
    converted.value.string =
        const_cast<char*>(std::get<const char*>(argument.second));
  }
  return converted;
}

grpc_channel_credentials* MakeCredentials(
    const std::optional<GrpcChannel::Tls>& tls) {
  if (!tls.has_value()) return grpc_insecure_credentials_create();
  grpc_ssl_pem_key_cert_pair identity = {.private_key = tls->key,
                                         .cert_chain = tls->cert};
  return grpc_ssl_credentials_create(
      tls->ca, tls->key == nullptr ? nullptr : &identity, nullptr, nullptr);
}

}  // namespace

bool IsGrpcUsable() { return !is_forked; }

GrpcChannel::GrpcChannel(const char* target,
                         absl::Span<const Argument> arguments,
                         const std::optional<Tls>& tls) {
  StartGrpc();
  background_polling_ = PollInBackground();
  std::vector<grpc_arg> converted;
  for (const Argument& argument : arguments) {
    converted.push_back(ToGrpc(argument));
  }
  const grpc_channel_args all = {converted.size(), converted.data()};
  grpc_channel_credentials* const credentials = MakeCredentials(tls);
  channel_ = grpc_channel_create(target, credentials, &all);
  grpc_channel_credentials_release(credentials);
}

GrpcChannel::~GrpcChannel() {
  if (IsGrpcUsable()) grpc_channel_destroy(channel_);
}

bool GrpcChannel::IsReady() {
  return grpc_channel_check_connectivity_state(
             channel_, /*try_to_connect=*/1) == GRPC_CHANNEL_READY;
}

// All that gRPC reads or writes until a call's one batch completes.
struct UnaryCall::Batch {
  ~Batch() {
    if (call != nullptr) grpc_call_unref(call);
    for (const grpc_metadata& header : headers) {
      grpc_slice_unref(header.key);
      grpc_slice_unref(header.value);
    }
    grpc_byte_buffer_destroy(request);
    grpc_byte_buffer_destroy(response);
    grpc_metadata_array_destroy(&response_headers);
    grpc_metadata_array_destroy(&trailers);
    grpc_slice_unref(details);
  }

  // Returns false if gRPC refuses the batch, as it does a malformed header.
  bool Start() {
    std::array<grpc_op, 6> ops = {};
    ops[0].op = GRPC_OP_SEND_INITIAL_METADATA;
    ops[0].data.send_initial_metadata.count = headers.size();
    ops[0].data.send_initial_metadata.metadata = headers.data();
    ops[1].op = GRPC_OP_SEND_MESSAGE;
    ops[1].data.send_message.send_message = request;
    ops[2].op = GRPC_OP_SEND_CLOSE_FROM_CLIENT;
    ops[3].op = GRPC_OP_RECV_INITIAL_METADATA;
    ops[3].data.recv_initial_metadata.recv_initial_metadata = &response_headers;
    ops[4].op = GRPC_OP_RECV_MESSAGE;
    ops[4].data.recv_message.recv_message = &response;
    ops[5].op = GRPC_OP_RECV_STATUS_ON_CLIENT;
    ops[5].data.recv_status_on_client.trailing_metadata = &trailers;
    ops[5].data.recv_status_on_client.status = &code;
    ops[5].data.recv_status_on_client.status_details = &details;
    return grpc_call_start_batch(call, ops.data(), ops.size(), this, nullptr) ==
           GRPC_CALL_OK;
  }

  void Fail(grpc_status_code new_code, const char* new_details) {
    code = new_code;
    grpc_slice_unref(
        std::exchange(details, grpc_slice_from_static_string(new_details)));
  }

  enum { kUnsent, kUnderWay, kOver } state = kUnsent;
  CompletionQueue queue;
  grpc_call* call = nullptr;
  std::vector<grpc_metadata> headers;
  grpc_byte_buffer* request = nullptr;

  grpc_metadata_array response_headers = {};
  grpc_byte_buffer* response = nullptr;
  grpc_metadata_array trailers = {};
  grpc_status_code code = GRPC_STATUS_UNKNOWN;
  grpc_slice details = grpc_empty_slice();
};

UnaryCall::UnaryCall(GrpcChannel& channel, absl::string_view path,
                     absl::Span<const Header> headers,
                     absl::string_view request)
    : batch_(std::make_unique<Batch>()) {
  for (const auto& [key, value] : headers) {
    grpc_metadata& header = batch_->headers.emplace_back();
    header.key = CopyToSlice(key);
    header.value = CopyToSlice(value);
  }
  grpc_slice bytes = CopyToSlice(request);
  batch_->request = grpc_raw_byte_buffer_create(&bytes, 1);
  grpc_slice_unref(bytes);
  // The caller keeps the time, since gRPC's deadline cannot end a stuck write.
  const grpc_slice method = CopyToSlice(path);
  batch_->call = grpc_channel_create_call(
      channel.channel_, /*parent_call=*/nullptr, GRPC_PROPAGATE_DEFAULTS,
      batch_->queue.get(), method, /*host=*/nullptr,
      gpr_inf_future(GPR_CLOCK_MONOTONIC), nullptr);
  grpc_slice_unref(method);
}

UnaryCall::~UnaryCall() {
  if (batch_->state != Batch::kUnderWay) return;
  grpc_call_cancel(batch_->call, nullptr);
  // A write that is stuck in a full socket lasts until the connection closes,
  // so another thread waits for the batch.
  Batch* const abandoned = batch_.release();
  try {
    std::thread([abandoned] {
      while (!abandoned->queue.PollFor(std::chrono::hours(1))) {
      }
      delete abandoned;
    }).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // With no thread to be had, the batch is leaked: gRPC still writes to it.
  }
}

bool UnaryCall::WaitUntil(Clock::time_point deadline) {
  Batch& batch = *batch_;
  if (batch.state == Batch::kUnsent) {
    batch.state = batch.Start() ? Batch::kUnderWay : Batch::kOver;
    if (batch.state == Batch::kOver) {
      batch.Fail(GRPC_STATUS_INVALID_ARGUMENT, "gRPC refused the call");
    }
  }
  if (batch.state == Batch::kUnderWay &&
      batch.queue.PollFor(deadline - Clock::now())) {
    batch.state = Batch::kOver;
    if (batch.code == GRPC_STATUS_OK && batch.response == nullptr) {
      batch.Fail(GRPC_STATUS_UNAVAILABLE, "the call ended with no response");
    }
  }
  return batch.state == Batch::kOver;
}

grpc_status_code UnaryCall::code() const { return batch_->code; }

absl::string_view UnaryCall::details() const { return ViewOf(batch_->details); }

std::vector<absl::string_view> UnaryCall::response() const {
  std::vector<absl::string_view> pieces;
  grpc_byte_buffer_reader reader;
  grpc_byte_buffer_reader_init(&reader, batch_->response);
  for (grpc_slice* slice = nullptr;
       grpc_byte_buffer_reader_peek(&reader, &slice) != 0;) {
    pieces.push_back(ViewOf(*slice));
  }
  grpc_byte_buffer_reader_destroy(&reader);
  return pieces;
}

}  // namespace hullcast::python
