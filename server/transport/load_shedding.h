#ifndef HULLCAST_SERVER_TRANSPORT_LOAD_SHEDDING_H_
#define HULLCAST_SERVER_TRANSPORT_LOAD_SHEDDING_H_

#include <vector>

#include "server/scheduler/memory_budget.h"
#include "server/transport/event_loop.h"

namespace hullcast::server {

// The calls to end when memory is short.
//
// Once a read is started, gRPC takes in a whole message, however large, and
// reports nothing until the end. Only ending the call frees those bytes. At
// its own quota gRPC resets streams at random, bots' among them, so the server
// acts first. A suspect is a stream that is new or last sent a large message.
//
//  (1) It picks half of the suspects, and is called again while memory is
//      still short.
//  (2) It spares those with work under way and those that have been receiving
//      longest, so that some large requests are always answered.
//  (3) A stream whose last message was small is picked only at critical
//      pressure, when few others are left. The longest silent go first.
std::vector<Call::Receiver> ChooseToShed(
    const std::vector<Call::Receiver>& receivers, Pressure pressure,
    Clock::time_point now);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_LOAD_SHEDDING_H_
