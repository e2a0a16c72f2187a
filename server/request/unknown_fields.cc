#include "server/request/unknown_fields.h"

#include <cstdint>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"

namespace hullcast::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;
using Wire = google::protobuf::internal::WireFormatLite;

// Its place in a vector that is growing, and a string or a group's own vector.
constexpr size_t kBytesPerField = 96;
constexpr int kLeastWireBytesPerField = 2;

// Null if the parser does not know the tag's number, or not in this encoding.
const FieldDescriptor* FieldOf(uint32_t tag, const Descriptor& type) {
  const FieldDescriptor* field =
      type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
  if (field == nullptr) return nullptr;
  const Wire::WireType sent = Wire::GetTagWireType(tag);
  const bool fits =
      sent == Wire::WireTypeForFieldType(
                  static_cast<Wire::FieldType>(field->type())) ||
      (sent == Wire::WIRETYPE_LENGTH_DELIMITED && field->is_packable());
  return fits ? field : nullptr;
}

// Adds the unknown fields in the next `size` bytes. False if malformed.
bool Count(CodedInputStream& input, int size, const Descriptor& type,
           size_t& count) {
  const CodedInputStream::Limit outer = input.PushLimit(size);
  while (const uint32_t tag = input.ReadTag()) {
    const FieldDescriptor* field = FieldOf(tag, type);
    if (field != nullptr && field->message_type() != nullptr) {
      int inner = 0;
      if (!input.ReadVarintSizeAsInt(&inner) ||
          inner > input.BytesUntilLimit() ||
          !Count(input, inner, *field->message_type(), count)) {
        return false;
      }
      continue;
    }
    const int start = input.CurrentPosition();
    if (!Wire::SkipField(&input, tag)) return false;
    if (field == nullptr) ++count;
    if (Wire::GetTagWireType(tag) == Wire::WIRETYPE_START_GROUP) {
      count += (input.CurrentPosition() - start) / kLeastWireBytesPerField;
    }
  }
  return input.CheckEntireMessageConsumedAndPopLimit(outer);
}

}  // namespace

std::optional<size_t> MemoryForUnknownFields(Pieces bytes,
                                             const Descriptor& type) {
  PieceReader reader(bytes);
  CodedInputStream input(&reader);
  size_t count = 0;
  if (!Count(input, static_cast<int>(SizeOf(bytes)), type, count)) {
    return std::nullopt;
  }
  return count * kBytesPerField;
}

}  // namespace hullcast::server
