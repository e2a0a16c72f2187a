#include "server/transport/wire.h"

#include <array>
#include <tuple>
#include <utility>

#include "grpc/slice.h"
#include "server/request/wire_format.h"

namespace hullcast::server {
namespace {

grpc::Slice Adopt(std::string bytes) {
  auto* owned = new std::string(std::move(bytes));
  return {owned->data(), owned->size(),
          [](void* owner) { delete static_cast<std::string*>(owner); }, owned};
}

}  // namespace

std::vector<grpc::Slice> SlicesOf(const grpc::ByteBuffer& bytes) {
  std::vector<grpc::Slice> slices;
  if (!bytes.Dump(&slices).ok()) slices.clear();
  return slices;
}

PieceList ViewsOf(const std::vector<grpc::Slice>& slices) {
  PieceList views;
  for (const grpc::Slice& slice : slices) {
    views.emplace_back(reinterpret_cast<const char*>(slice.begin()),
                       slice.size());
  }
  return views;
}

absl::Status Parse(const grpc::ByteBuffer& bytes,
                   google::protobuf::Message& message) {
  return Parse(ViewsOf(SlicesOf(bytes)), message);
}

grpc::ByteBuffer Serialize(const google::protobuf::MessageLite& message,
                           size_t size, int tail_number, std::string tail) {
  grpc_slice memory = grpc_slice_malloc(size);
  std::ignore =
      message.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(memory));
  std::array<grpc::Slice, 3> slices = {
      grpc::Slice(memory, grpc::Slice::STEAL_REF)};
  if (tail.empty()) return {slices.data(), 1};
  slices[1] = grpc::Slice(BytesFieldHead(tail_number, tail.size()));
  slices[2] = Adopt(std::move(tail));
  return {slices.data(), slices.size()};
}

}  // namespace hullcast::server
