// Reads serialised messages that lie in several pieces of memory, as gRPC
// delivers them.

#ifndef HULLCAST_SERVER_REQUEST_WIRE_FORMAT_H_
#define HULLCAST_SERVER_REQUEST_WIRE_FORMAT_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "server/request/pieces.h"

namespace hullcast::server {

// INVALID_ARGUMENT if the bytes are no such message.
absl::Status Parse(Pieces bytes, google::protobuf::Message& message);

struct ParseLimits {
  // For the message's arena and its unknown fields, which lie outside it.
  int64_t most_bytes;
  bool count_unknown;
  // Asked as the arena grows, with the memory that unknown fields will take.
  absl::FunctionRef<absl::Status(size_t unknown_bytes)> may_take;
};

// Also stops as soon as it passes `limits`. Requires a message on an arena.
absl::Status Parse(Pieces bytes, google::protobuf::Message& message,
                   const ParseLimits& limits);

// A message of only the whole number in field `number` of `bytes`, if any.
// Takes no memory for the other fields.
std::string OnlyField(Pieces bytes, int number);

// What comes before the contents of field `number`, which are `size` bytes.
std::string BytesFieldHead(int number, size_t size);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_REQUEST_WIRE_FORMAT_H_
