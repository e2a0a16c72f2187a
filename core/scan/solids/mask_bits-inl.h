// Turns a SIMD mask into an integer. Highway compiles this file once for each
// instruction set, so include it after hwy/foreach_target.h.

#if defined(HULLCAST_CORE_SCAN_SOLIDS_MASK_BITS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_SCAN_SOLIDS_MASK_BITS_INL_H_
#undef HULLCAST_CORE_SCAN_SOLIDS_MASK_BITS_INL_H_
#else
#define HULLCAST_CORE_SCAN_SOLIDS_MASK_BITS_INL_H_
#endif

#include <array>
#include <bit>
#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::scan::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A bit for each of up to 16 lanes. The first lane's is the lowest.
template <typename D>
HWY_INLINE uint32_t BitsOf(D d, hn::Mask<D> mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(d, mask, bytes);
  if constexpr (hn::MaxLanes(D()) <= 8) return bytes[0];
  // Only AVX-512 has more, and x86 is little-endian.
  return std::bit_cast<uint16_t>(std::array{bytes[0], bytes[1]});
}

}  // namespace hullcast::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_SCAN_SOLIDS_MASK_BITS_INL_H_
