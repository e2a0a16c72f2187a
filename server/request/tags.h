// The tags of protobuf's wire format. Protobuf documents the format, but keeps
// its own code for tags internal.

#ifndef HULLCAST_SERVER_REQUEST_TAGS_H_
#define HULLCAST_SERVER_REQUEST_TAGS_H_

#include <cstdint>

#include "google/protobuf/io/coded_stream.h"

namespace hullcast::server {

enum class WireType : uint32_t {
  kVarint = 0,
  kFixed64 = 1,
  kLengthDelimited = 2,
  kStartGroup = 3,
  kEndGroup = 4,
  kFixed32 = 5,
};

constexpr uint32_t MakeTag(int number, WireType type) {
  return static_cast<uint32_t>(number) << 3 | static_cast<uint32_t>(type);
}
constexpr int FieldNumberOf(uint32_t tag) { return static_cast<int>(tag >> 3); }
constexpr WireType WireTypeOf(uint32_t tag) { return WireType{tag & 7}; }

// Skips the value that follows `tag`. False if it is malformed.
inline bool SkipValue(google::protobuf::io::CodedInputStream& input,
                      uint32_t tag) {
  if (FieldNumberOf(tag) == 0) return false;
  switch (WireTypeOf(tag)) {
    case WireType::kVarint: {
      uint64_t value = 0;
      return input.ReadVarint64(&value);
    }
    case WireType::kFixed64:
      return input.Skip(8);
    case WireType::kFixed32:
      return input.Skip(4);
    case WireType::kLengthDelimited: {
      int size = 0;
      return input.ReadVarintSizeAsInt(&size) && input.Skip(size);
    }
    case WireType::kStartGroup: {
      if (!input.IncrementRecursionDepth()) return false;
      const uint32_t end = MakeTag(FieldNumberOf(tag), WireType::kEndGroup);
      for (uint32_t inner = input.ReadTag(); inner != end;
           inner = input.ReadTag()) {
        if (!SkipValue(input, inner)) return false;
      }
      input.DecrementRecursionDepth();
      return true;
    }
    default:
      return false;
  }
}

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_REQUEST_TAGS_H_
