#include "server/transport/wire.h"

#include <array>
#include <optional>
#include <utility>

#include "core/base/status.h"
#include "google/protobuf/arena.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"
#include "grpc/slice.h"
#include "grpcpp/support/proto_buffer_reader.h"
#include "hullcast/v1/collision_service.pb.h"
#include "server/transport/unknown_fields.h"

namespace hullcast::server {
namespace {

using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedOutputStream;

// A field's tag, and its number or its length.
constexpr size_t kMostFieldHeadBytes = 15;

// Two bytes on the wire can be a whole message in memory, so this feeds the
// parser a little at a time, and stops once the arena holds too much.
class BoundedReader final : public grpc::ProtoBufferReader {
 public:
  BoundedReader(grpc::ByteBuffer& bytes, const google::protobuf::Arena* arena,
                int64_t limit)
      : ProtoBufferReader(&bytes), arena_(arena), limit_(limit) {}

  bool Next(const void** data, int* size) override {
    constexpr int kMostAtOnce = 256 << 10;
    if (over_limit() || !ProtoBufferReader::Next(data, size)) return false;
    if (*size > kMostAtOnce) {
      BackUp(std::exchange(*size, kMostAtOnce) - kMostAtOnce);
    }
    return true;
  }

  bool over_limit() const {
    return arena_ != nullptr &&
           std::cmp_greater(arena_->SpaceAllocated(), limit_);
  }

 private:
  const google::protobuf::Arena* arena_;
  int64_t limit_;
};

absl::Status NotA(const google::protobuf::Message& message) {
  return Invalid("the bytes sent are not a ", message.GetDescriptor()->name());
}

absl::Status TooMany(const char* things, int64_t most_bytes) {
  return OverLimit("holds too many ", things,
                   ": the limit for a parsed request is ", most_bytes,
                   " bytes");
}

grpc::Slice FieldHead(uint32_t tag, uint64_t value) {
  std::array<uint8_t, kMostFieldHeadBytes> head;
  const uint8_t* end = CodedOutputStream::WriteVarint64ToArray(
      value, CodedOutputStream::WriteTagToArray(tag, head.data()));
  return {head.data(), static_cast<size_t>(end - head.data())};
}

grpc::Slice Adopt(std::string bytes) {
  auto* owned = new std::string(std::move(bytes));
  return {owned->data(), owned->size(),
          [](void* owner) { delete static_cast<std::string*>(owner); }, owned};
}

}  // namespace

void LinkServiceDescriptor() {
  google::protobuf::internal::StrongReference(
      descriptor_table_hullcast_2fv1_2fcollision_5fservice_2eproto);
}

absl::StatusOr<size_t> Parse(grpc::ByteBuffer& bytes,
                             google::protobuf::Message& message,
                             int64_t most_bytes, bool count_unknown) {
  const std::optional<size_t> unknown =
      count_unknown ? MemoryForUnknownFields(bytes, *message.GetDescriptor())
                    : 0;
  if (!unknown.has_value()) return NotA(message);
  if (std::cmp_greater(*unknown, most_bytes)) {
    return TooMany("unknown fields", most_bytes);
  }
  BoundedReader reader(bytes, message.GetArena(),
                       most_bytes - static_cast<int64_t>(*unknown));
  const bool parsed =
      reader.status().ok() && message.ParseFromZeroCopyStream(&reader);
  if (reader.over_limit()) return TooMany("messages", most_bytes);
  if (!parsed) return NotA(message);
  return *unknown;
}

grpc::ByteBuffer OnlyField(grpc::ByteBuffer& bytes, int number) {
  const uint32_t wanted =
      WireFormatLite::MakeTag(number, WireFormatLite::WIRETYPE_VARINT);
  grpc::ProtoBufferReader reader(&bytes);
  google::protobuf::io::CodedInputStream input(&reader);
  uint64_t value = 0;
  for (bool more = true; more;) {
    const uint32_t tag = input.ReadTag();
    more = tag != 0 && (tag == wanted ? input.ReadVarint64(&value)
                                      : WireFormatLite::SkipField(&input, tag));
  }
  const grpc::Slice field =
      value != 0 ? FieldHead(wanted, value) : grpc::Slice();
  return {&field, 1};
}

grpc::ByteBuffer Serialize(const google::protobuf::MessageLite& message,
                           size_t size, int tail_number, std::string tail) {
  grpc_slice memory = grpc_slice_malloc(size);
  message.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(memory));
  std::array<grpc::Slice, 3> slices = {
      grpc::Slice(memory, grpc::Slice::STEAL_REF)};
  if (tail.empty()) return {slices.data(), 1};
  slices[1] =
      FieldHead(WireFormatLite::MakeTag(
                    tail_number, WireFormatLite::WIRETYPE_LENGTH_DELIMITED),
                tail.size());
  slices[2] = Adopt(std::move(tail));
  return {slices.data(), slices.size()};
}

}  // namespace hullcast::server
