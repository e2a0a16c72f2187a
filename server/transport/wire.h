// Messages to and from gRPC's buffers.

#ifndef HULLCAST_SERVER_TRANSPORT_WIRE_H_
#define HULLCAST_SERVER_TRANSPORT_WIRE_H_

#include <cstddef>

#include "google/protobuf/message_lite.h"
#include "grpc/slice.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/proto_buffer_reader.h"
#include "hullcast/v1/collision_service.pb.h"

namespace hullcast::server {

inline constexpr char kServiceName[] = "hullcast.v1.CollisionService";

// The linker drops the descriptor of a file that holds only a service, unless
// something names it.
inline void LinkServiceDescriptor() {
  google::protobuf::internal::StrongReference(
      descriptor_table_hullcast_2fv1_2fcollision_5fservice_2eproto);
}

inline bool Parse(grpc::ByteBuffer& bytes,
                  google::protobuf::MessageLite& message) {
  grpc::ProtoBufferReader reader(&bytes);
  return reader.status().ok() && message.ParseFromZeroCopyStream(&reader);
}

// `size` is what message.ByteSizeLong() last returned.
inline grpc::ByteBuffer Serialize(const google::protobuf::MessageLite& message,
                                  size_t size) {
  grpc_slice memory = grpc_slice_malloc(size);
  message.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(memory));
  const grpc::Slice slice(memory, grpc::Slice::STEAL_REF);
  return {&slice, 1};
}

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_WIRE_H_
