#include "core/maps/content_hash.h"

#include <xxhash.h>

namespace hullcast::maps {

ContentHash& ContentHash::AddBytes(const void* bytes, size_t size) {
  value_ = XXH3_64bits_withSeed(bytes, size, value_);
  return *this;
}

}  // namespace hullcast::maps
