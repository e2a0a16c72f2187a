#include "client/retry_policy.h"

#include "absl/strings/match.h"
#include "grpcpp/support/byte_buffer.h"
#include "hullcast/v1/parabolic_trace.pb.h"

namespace hullcast::client {
namespace {

// What the server's own refusals say. See docs/protocol.md.
constexpr absl::string_view kSendLater = "send this again later";
// What gRPC's say, when it resets a stream to free memory.
constexpr absl::string_view kStreamReset = "RST_STREAM";
// The server cuts its error messages well short of this.
constexpr size_t kMaxErrorResponseBytes = 1024;

}  // namespace

bool IsDisconnection(const absl::Status& outcome) {
  return outcome.ok() || absl::IsUnavailable(outcome) ||
         absl::IsCancelled(outcome) || absl::IsUnknown(outcome) ||
         absl::IsInternal(outcome);
}

bool IsOverloadStatus(const absl::Status& status) {
  if (absl::IsUnavailable(status)) {
    return absl::EndsWith(status.message(), kSendLater);
  }
  return absl::IsResourceExhausted(status) &&
         (absl::EndsWith(status.message(), kSendLater) ||
          absl::StrContains(status.message(), kStreamReset));
}

bool IsOverloadResponse(const grpc::ByteBuffer& response) {
  grpc::Slice slice;
  if (response.Length() > kMaxErrorResponseBytes ||
      !(response.TrySingleSlice(&slice).ok() ||
        response.DumpToSingleSlice(&slice).ok())) {
    return false;
  }
  const absl::string_view bytes(reinterpret_cast<const char*>(slice.begin()),
                                slice.size());
  // The search spares other responses a second parse.
  if (!absl::StrContains(bytes, kSendLater)) return false;
  // A refusal has only `id` and `error`, which all streamed RPCs number alike.
  v1::ParabolicTraceResponse refusal;
  return refusal.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
         IsOverloadStatus(
             {static_cast<absl::StatusCode>(refusal.error().code()),
              refusal.error().message()});
}

}  // namespace hullcast::client
