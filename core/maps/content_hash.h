#ifndef HULLCAST_CORE_MAPS_CONTENT_HASH_H_
#define HULLCAST_CORE_MAPS_CONTENT_HASH_H_

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>

namespace hullcast::maps {

// Builds Map::hash. Unlike absl::Hash it is the same in every process, so
// replicas agree. The types added must have no padding.
class ContentHash {
 public:
  template <typename T>
  ContentHash& Add(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return AddBytes(&value, sizeof(T));
  }

  // Adds the elements of a vector, string or span.
  template <typename Range>
  ContentHash& AddAll(const Range& values) {
    using T = Range::value_type;
    static_assert(std::is_trivially_copyable_v<T>);
    return AddBytes(std::data(values), std::size(values) * sizeof(T));
  }

  uint64_t value() const { return value_; }

 private:
  ContentHash& AddBytes(const void* bytes, size_t size);

  uint64_t value_ = 0;
};

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_CONTENT_HASH_H_
