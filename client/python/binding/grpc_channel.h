// Unary calls through gRPC's C library, with serialized messages. A call takes
// under half the CPU time of grpcio's, because it is one batch of
// operations that the calling thread sends and waits for by itself.

#ifndef HULLCAST_CLIENT_PYTHON_BINDING_GRPC_CHANNEL_H_
#define HULLCAST_CLIENT_PYTHON_BINDING_GRPC_CHANNEL_H_

#include <chrono>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "grpc/grpc.h"

namespace hullcast::python {

// False in a process that was forked after a GrpcChannel was made. The library
// there has lost its threads and shares its parent's sockets, so nothing in
// this file may be used, and an inherited GrpcChannel may only be destroyed.
bool IsGrpcUsable();

// Not thread-safe: Python's GIL guards all the channels.
class GrpcChannel {
 public:
  using Argument = std::pair<const char*, std::variant<int, const char*>>;
  // In PEM. `cert` and `key` may both be null.
  struct Tls {
    const char* ca = nullptr;
    const char* cert = nullptr;
    const char* key = nullptr;
  };

  // Copies all the text. It connects on first use.
  GrpcChannel(const char* target, absl::Span<const Argument> arguments,
              const std::optional<Tls>& tls);
  GrpcChannel(const GrpcChannel&) = delete;
  GrpcChannel& operator=(const GrpcChannel&) = delete;
  // Calls may outlive it.
  ~GrpcChannel();

  // Whether a call would find a connection. It starts connecting if need be.
  bool IsReady();

 private:
  grpc_channel* channel_ = nullptr;
  std::shared_ptr<void> background_polling_;

  friend class UnaryCall;
};

// Only the constructor requires the GIL. Destroying the call cancels it, and
// never blocks.
class UnaryCall {
 public:
  using Header = std::pair<absl::string_view, absl::string_view>;

  // Copies all the bytes.
  UnaryCall(GrpcChannel& channel, absl::string_view path,
            absl::Span<const Header> headers, absl::string_view request);
  ~UnaryCall();

  // Sends the request, the first time. Returns whether the call is over.
  bool WaitUntil(std::chrono::steady_clock::time_point deadline);

  // These three require that the call is over. With no response, `code()` is
  // not OK.
  grpc_status_code code() const;
  absl::string_view details() const;
  // Also requires that `code()` is OK. The pieces last as long as the call.
  std::vector<absl::string_view> response() const;

 private:
  struct Batch;
  std::unique_ptr<Batch> batch_;
};

}  // namespace hullcast::python

#endif  // HULLCAST_CLIENT_PYTHON_BINDING_GRPC_CHANNEL_H_
