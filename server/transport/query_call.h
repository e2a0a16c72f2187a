#ifndef HULLCAST_SERVER_TRANSPORT_QUERY_CALL_H_
#define HULLCAST_SERVER_TRANSPORT_QUERY_CALL_H_

#include <memory>

#include "server/transport/event_loop.h"

namespace hullcast::server {

// A call of any RPC of CollisionService.
//
//  (1) Every request that is read gets one response, in order, unless the
//      client goes away or the call is shed; then its work is dropped.
//  (2) No request is read while the stream's window (see Limits) is full.
//  (3) When the server drains, the stream answers what it has read and ends
//      with UNAVAILABLE.
//  (4) If the client announces the size of its first request, that request is
//      read only when the AdmissionQueue admits it. Once others are waiting,
//      such a stream answers what it has read and ends with OK.
std::unique_ptr<Call> MakeQueryCall(SharedState& shared, const Method& method);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_QUERY_CALL_H_
