#ifndef HULLCAST_SERVER_TRANSPORT_GRPC_LOG_H_
#define HULLCAST_SERVER_TRANSPORT_GRPC_LOG_H_

#include "server/transport/metrics.h"

namespace hullcast::server {

// Takes over gRPC's log, which is the whole process's. Its errors go to the
// server's log at a limited rate. With GRPC_VERBOSITY=info or debug, every line
// of that severity goes there, at any rate.
//
// It also counts failed handshakes, compressed or oversized messages, and
// streams reset for lack of memory, which gRPC reports only in its log.
class GrpcLogCapture {
 public:
  // Counts in `metrics` until destroyed. At most one may exist at a time.
  explicit GrpcLogCapture(Metrics& metrics);
  GrpcLogCapture(const GrpcLogCapture&) = delete;
  GrpcLogCapture& operator=(const GrpcLogCapture&) = delete;
  ~GrpcLogCapture();
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_GRPC_LOG_H_
