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
// parser a little at a time, and stops once `may_go_on` says so.
class BoundedReader final : public grpc::ProtoBufferReader {
 public:
  BoundedReader(grpc::ByteBuffer& bytes, absl::FunctionRef<bool()> may_go_on)
      : ProtoBufferReader(&bytes), may_go_on_(may_go_on) {}

  bool Next(const void** data, int* size) override {
    constexpr int kMostAtOnce = 256 << 10;
    if (!may_go_on_() || !ProtoBufferReader::Next(data, size)) return false;
    if (*size > kMostAtOnce) {
      BackUp(std::exchange(*size, kMostAtOnce) - kMostAtOnce);
    }
    return true;
  }

 private:
  absl::FunctionRef<bool()> may_go_on_;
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

absl::Status Parse(grpc::ByteBuffer& bytes,
                   google::protobuf::Message& message) {
  grpc::ProtoBufferReader reader(&bytes);
  return reader.status().ok() && message.ParseFromZeroCopyStream(&reader)
             ? absl::OkStatus()
             : NotA(message);
}

absl::Status Parse(grpc::ByteBuffer& bytes, google::protobuf::Message& message,
                   const ParseLimits& limits) {
  const std::optional<size_t> counted =
      limits.count_unknown
          ? MemoryForUnknownFields(bytes, *message.GetDescriptor())
          : 0;
  if (!counted.has_value()) return NotA(message);
  const size_t unknown = *counted;
  if (std::cmp_greater(unknown, limits.most_bytes)) {
    return TooMany("unknown fields", limits.most_bytes);
  }
  absl::Status refusal;
  const auto may_go_on = [&] {
    if (!refusal.ok()) return false;
    refusal = std::cmp_greater(unknown + message.GetArena()->SpaceAllocated(),
                               limits.most_bytes)
                  ? TooMany("messages", limits.most_bytes)
                  : limits.may_take(unknown);
    return refusal.ok();
  };
  BoundedReader reader(bytes, may_go_on);
  const bool parsed =
      reader.status().ok() && message.ParseFromZeroCopyStream(&reader);
  return parsed || !refusal.ok() ? refusal : NotA(message);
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
