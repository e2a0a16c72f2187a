#ifndef HULLCAST_SERVER_REQUEST_UNKNOWN_FIELDS_H_
#define HULLCAST_SERVER_REQUEST_UNKNOWN_FIELDS_H_

#include <cstddef>
#include <optional>

#include "google/protobuf/descriptor.h"
#include "server/request/pieces.h"

namespace hullcast::server {

// protobuf keeps each field that it does not know on the heap, where no arena
// counts it, at up to forty times its size on the wire. This is at least what
// they would take, their contents aside, if `bytes` were parsed as a `type`.
// Empty if the bytes are malformed. Requires a type that does not hold itself.
std::optional<size_t> MemoryForUnknownFields(
    Pieces bytes, const google::protobuf::Descriptor& type);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_REQUEST_UNKNOWN_FIELDS_H_
