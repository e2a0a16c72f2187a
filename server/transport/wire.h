// Messages to and from gRPC's buffers.

#ifndef HULLCAST_SERVER_TRANSPORT_WIRE_H_
#define HULLCAST_SERVER_TRANSPORT_WIRE_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"

namespace hullcast::server {

inline constexpr char kServiceName[] = "hullcast.v1.CollisionService";

// The linker drops the descriptor of a file that holds only a service, unless
// something names it, as this does.
void LinkServiceDescriptor();

// Returns the memory taken by unknown fields, which lie outside any arena, or 0
// without `count_unknown`. INVALID_ARGUMENT if the bytes are no such message,
// and RESOURCE_EXHAUSTED as soon as those fields and the message's arena need
// more than `most_bytes`.
absl::StatusOr<size_t> Parse(grpc::ByteBuffer& bytes,
                             google::protobuf::Message& message,
                             int64_t most_bytes = INT64_MAX,
                             bool count_unknown = false);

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
