#ifndef HULLCAST_CORE_SCAN_VOXELS_SPARSE_TILES_H_
#define HULLCAST_CORE_SCAN_VOXELS_SPARSE_TILES_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace hullcast::scan {

// A hash map from tile index to value, whose size does not depend on the map's.
// Nearly every look-up misses, and a bit filter answers those without hashing.
template <typename T>
class SparseTiles {
 public:
  explicit SparseTiles(size_t expected = 0)
      : filter_(std::bit_ceil(std::clamp<size_t>(2 * expected, 1, kMaxWords))),
        word_mask_(filter_.size() - 1) {
    values_.reserve(expected);
  }

  T& operator[](int tile) {
    filter_[WordOf(tile)] |= BitOf(tile);
    return values_[tile];
  }

  bool MayHave(int tile) const {
    return (filter_[WordOf(tile)] & BitOf(tile)) != 0;
  }

  const T* Find(int tile) const {
    return MayHave(tile) ? LookUp(tile) : nullptr;
  }

 private:
  // More bits than the largest map has tiles.
  static constexpr size_t kMaxWords = 1 << 15;

  size_t WordOf(uint32_t tile) const { return tile / 64 & word_mask_; }
  static uint64_t BitOf(uint32_t tile) { return uint64_t{1} << tile % 64; }

  [[gnu::noinline]] const T* LookUp(int tile) const {
    const auto found = values_.find(tile);
    return found == values_.end() ? nullptr : &found->second;
  }

  std::vector<uint64_t> filter_;
  size_t word_mask_;
  absl::flat_hash_map<int, T> values_;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_SPARSE_TILES_H_
