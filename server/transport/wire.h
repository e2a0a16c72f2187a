// Messages to and from gRPC's buffers.

#ifndef HULLCAST_SERVER_TRANSPORT_WIRE_H_
#define HULLCAST_SERVER_TRANSPORT_WIRE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"
#include "server/request/pieces.h"

namespace hullcast::server {

inline constexpr char kServiceName[] = "hullcast.v1.CollisionService";

// The slices share the buffer's memory, and the views point into the slices.
std::vector<grpc::Slice> SlicesOf(const grpc::ByteBuffer& bytes);
PieceList ViewsOf(const std::vector<grpc::Slice>& slices);

// INVALID_ARGUMENT if the bytes are no such message.
absl::Status Parse(const grpc::ByteBuffer& bytes,
                   google::protobuf::Message& message);

// `size` is what message.ByteSizeLong() last returned. Unless `tail` is empty,
// it follows as field `tail_number`, without being copied.
grpc::ByteBuffer Serialize(const google::protobuf::MessageLite& message,
                           size_t size, int tail_number = 0,
                           std::string tail = {});

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_WIRE_H_
