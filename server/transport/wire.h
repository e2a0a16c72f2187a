// Messages to and from gRPC's buffers.

#ifndef HULLCAST_SERVER_TRANSPORT_WIRE_H_
#define HULLCAST_SERVER_TRANSPORT_WIRE_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"

namespace hullcast::server {

inline constexpr char kServiceName[] = "hullcast.v1.CollisionService";

// The linker drops the descriptor of a file that holds only a service, unless
// something names it, as this does.
void LinkServiceDescriptor();

// INVALID_ARGUMENT if the bytes are no such message.
absl::Status Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message);

struct ParseLimits {
  // For the message's arena and its unknown fields, which lie outside it.
  int64_t most_bytes;
  bool count_unknown;
  // Asked as the arena grows, with the memory that unknown fields will take.
  absl::FunctionRef<absl::Status(size_t unknown_bytes)> may_take;
};

// Also stops as soon as it passes `limits`. Requires a message on an arena.
absl::Status Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message,
                   const ParseLimits& limits);

// A message of only the whole number in field `number` of `bytes`, if any.
// Takes no memory for the other fields.
grpc::ByteBuffer OnlyField(grpc::ByteBuffer& bytes, int number);

// `size` is what message.ByteSizeLong() last returned. Unless `tail` is empty,
// it follows as field `tail_number`, without being copied.
grpc::ByteBuffer Serialize(const google::protobuf::MessageLite& message,
                           size_t size, int tail_number = 0,
                           std::string tail = {});

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_WIRE_H_
