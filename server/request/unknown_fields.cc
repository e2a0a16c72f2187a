#include "server/request/unknown_fields.h"

#include <cstdint>

#include "google/protobuf/io/coded_stream.h"
#include "server/request/tags.h"

namespace hullcast::server {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;

// Its place in a vector that is growing, and a string or a group's own vector.
constexpr size_t kBytesPerField = 96;
constexpr int kLeastWireBytesPerField = 2;

// How one value of the field is sent.
WireType WireTypeFor(const FieldDescriptor& field) {
  switch (field.type()) {
    case FieldDescriptor::TYPE_FLOAT:
    case FieldDescriptor::TYPE_FIXED32:
    case FieldDescriptor::TYPE_SFIXED32:
      return WireType::kFixed32;
    case FieldDescriptor::TYPE_DOUBLE:
    case FieldDescriptor::TYPE_FIXED64:
    case FieldDescriptor::TYPE_SFIXED64:
      return WireType::kFixed64;
    case FieldDescriptor::TYPE_STRING:
    case FieldDescriptor::TYPE_BYTES:
    case FieldDescriptor::TYPE_MESSAGE:
      return WireType::kLengthDelimited;
    default:  // Proto3 has no groups.
      return WireType::kVarint;
  }
}

// Null if the parser does not know the tag's number, or not in this encoding.
const FieldDescriptor* FieldOf(uint32_t tag, const Descriptor& type) {
  const FieldDescriptor* field = type.FindFieldByNumber(FieldNumberOf(tag));
  if (field == nullptr) return nullptr;
  const WireType sent = WireTypeOf(tag);
  const bool fits =
      sent == WireTypeFor(*field) ||
      (sent == WireType::kLengthDelimited && field->is_packable());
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
    if (!SkipValue(input, tag)) return false;
    if (field == nullptr) ++count;
    if (WireTypeOf(tag) == WireType::kStartGroup) {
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
