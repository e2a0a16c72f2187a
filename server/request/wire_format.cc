#include "server/request/wire_format.h"

#include <array>
#include <optional>
#include <utility>

#include "core/base/status.h"
#include "google/protobuf/arena.h"
#include "google/protobuf/io/coded_stream.h"
#include "server/request/tags.h"
#include "server/request/unknown_fields.h"

namespace hullcast::server {
namespace {

using google::protobuf::io::CodedOutputStream;

// A field's tag, and its number or its length.
constexpr size_t kMostFieldHeadBytes = 15;

// Two bytes on the wire can be a whole message in memory, so this feeds the
// parser a little at a time, and stops once `may_go_on` says so.
class BoundedReader final : public PieceReader {
 public:
  BoundedReader(Pieces bytes, absl::FunctionRef<bool()> may_go_on)
      : PieceReader(bytes), may_go_on_(may_go_on) {}

  bool Next(const void** data, int* size) override {
    return may_go_on_() && PieceReader::Next(data, size);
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

std::string FieldHead(uint32_t tag, uint64_t value) {
  std::array<uint8_t, kMostFieldHeadBytes> head;
  const uint8_t* end = CodedOutputStream::WriteVarint64ToArray(
      value, CodedOutputStream::WriteTagToArray(tag, head.data()));
  return {head.cbegin(), end};
}

}  // namespace

absl::Status Parse(Pieces bytes, google::protobuf::Message& message) {
  PieceReader reader(bytes);
  return message.ParseFromZeroCopyStream(&reader) ? absl::OkStatus()
                                                  : NotA(message);
}

absl::Status Parse(Pieces bytes, google::protobuf::Message& message,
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
  const bool parsed = message.ParseFromZeroCopyStream(&reader);
  return parsed || !refusal.ok() ? refusal : NotA(message);
}

std::string OnlyField(Pieces bytes, int number) {
  const uint32_t wanted = MakeTag(number, WireType::kVarint);
  PieceReader reader(bytes);
  google::protobuf::io::CodedInputStream input(&reader);
  uint64_t value = 0;
  for (bool more = true; more;) {
    const uint32_t tag = input.ReadTag();
    more = tag != 0 &&
           (tag == wanted ? input.ReadVarint64(&value) : SkipValue(input, tag));
  }
  return value != 0 ? FieldHead(wanted, value) : "";
}

std::string BytesFieldHead(int number, size_t size) {
  return FieldHead(MakeTag(number, WireType::kLengthDelimited), size);
}

}  // namespace hullcast::server
