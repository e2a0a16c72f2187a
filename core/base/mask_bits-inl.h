// Turns a SIMD mask into an integer. Highway compiles this file once for each
// instruction set, so include it after hwy/foreach_target.h.

#if defined(HULLCAST_CORE_BASE_MASK_BITS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_BASE_MASK_BITS_INL_H_
#undef HULLCAST_CORE_BASE_MASK_BITS_INL_H_
#else
#define HULLCAST_CORE_BASE_MASK_BITS_INL_H_
#endif

#include <bit>
#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::HWY_NAMESPACE {

// A bit for each lane of `mask`. The first lane's is the lowest.
template <typename Tag, typename Mask>
HWY_INLINE uint64_t BitsOfMask(Tag d, Mask mask) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t bits = 0;
  hwy::HWY_NAMESPACE::StoreMaskBits(d, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

}  // namespace hullcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_BASE_MASK_BITS_INL_H_
