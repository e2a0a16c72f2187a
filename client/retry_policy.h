// Which failures the client answers by sending a request again. Queries have no
// side effects, so that is always safe.

#ifndef HULLCAST_CLIENT_RETRY_POLICY_H_
#define HULLCAST_CLIENT_RETRY_POLICY_H_

#include "absl/status/status.h"

namespace grpc {
class ByteBuffer;
}

namespace hullcast::client {

// Whether a stream that ended so may do better reopened, perhaps on another
// replica. That includes OK, which is how a unary call ends.
bool IsDisconnection(const absl::Status& outcome);

// Whether the server is short of memory or streams for now. A request that is
// itself past a limit has the same code, and would never succeed.
bool IsOverloadStatus(const absl::Status& status);

// Whether this serialized response of any RPC holds such an `error`.
bool IsOverloadResponse(const grpc::ByteBuffer& response);

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_RETRY_POLICY_H_
