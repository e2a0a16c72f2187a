// Moves chosen lanes to the front of a SIMD vector. Highway compiles this file
// once for each instruction set, so include it after hwy/foreach_target.h.

#if defined(HULLCAST_CORE_BASE_KEEP_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_BASE_KEEP_LANES_INL_H_
#undef HULLCAST_CORE_BASE_KEEP_LANES_INL_H_
#else
#define HULLCAST_CORE_BASE_KEEP_LANES_INL_H_
#endif

#include <array>
#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::HWY_NAMESPACE {

// For each mask of up to eight lanes, the numbers of the lanes that are set.
alignas(32) inline constexpr auto kSetLanes = [] {
  std::array<std::array<int32_t, 8>, 256> table{};
  for (int mask = 0; mask < 256; ++mask) {
    for (int lane = 0, count = 0; lane < 8; ++lane) {
      if ((mask >> lane & 1) != 0) table[mask][count++] = lane;
    }
  }
  return table;
}();

// Highway's Compress, for lanes of 32 bits. Below AVX-512, GCC copies the table
// of Highway 1.0's own to the stack on every call. The lanes after the `wanted`
// ones hold any of `values`.
template <typename V, typename M>
HWY_INLINE V KeepLanes(V values, M wanted) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr hn::DFromV<V> kTag;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // The form that zeroes the other lanes waits, on AMD's processors, for
  // whatever last wrote its register.
  if constexpr (hn::MaxLanes(kTag) > 8) {
    const hn::RebindToSigned<decltype(kTag)> di;
    auto bits = hn::BitCast(di, values);
    bits.raw = _mm512_mask_compress_epi32(bits.raw, wanted.raw, bits.raw);
    return hn::BitCast(kTag, bits);
  }
#endif
  uint8_t bits[8] = {};
  hn::StoreMaskBits(kTag, wanted, bits);
  return hn::TableLookupLanes(
      values, hn::SetTableIndices(kTag, kSetLanes[bits[0]].data()));
}

}  // namespace hullcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_BASE_KEEP_LANES_INL_H_
