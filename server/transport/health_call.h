#ifndef HULLCAST_SERVER_TRANSPORT_HEALTH_CALL_H_
#define HULLCAST_SERVER_TRANSPORT_HEALTH_CALL_H_

#include <memory>

#include "server/transport/event_loop.h"

namespace hullcast::server {

enum class HealthMethod { kCheck, kWatch };

// A call of the standard grpc.health.v1.Health service. It needs no token,
// since probes cannot send one.
//
// gRPC's built-in service reports SERVING before it can be told otherwise, is
// unknown to reflection, and starts threads that compete to poll the sockets.
std::unique_ptr<Call> MakeHealthCall(SharedState& shared, HealthMethod method);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_HEALTH_CALL_H_
