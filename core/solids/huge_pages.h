// Arrays that are read at random. On a large mesh, huge pages spare them
// most misses of the TLB.

#ifndef HULLCAST_CORE_SOLIDS_HUGE_PAGES_H_
#define HULLCAST_CORE_SOLIDS_HUGE_PAGES_H_

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace hullcast::solids {

// Makes room in the empty `array` for `size` elements. Only the huge pages that
// it fills are asked for, so it takes no more memory.
template <typename T>
void ReserveOnHugePages(std::vector<T>& array, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  array.reserve(size);
  void* start = array.data();
  size_t bytes = size * sizeof(T);
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    // If this fails, the pages are ordinary ones.
    madvise(start, bytes - bytes % kHugePage, MADV_HUGEPAGE);
  }
}

// Leaves room for exactly `more` elements.
template <typename T>
void MoveToHugePages(std::vector<T>& array, size_t more = 0) {
  std::vector<T> moved;
  ReserveOnHugePages(moved, array.size() + more);
  moved.assign(array.begin(), array.end());
  array = std::move(moved);
}

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_HUGE_PAGES_H_
