// Reduces many SIMD vectors at once, which takes a third of the instructions
// that reducing each would. Highway compiles this file once for each
// instruction set.

#if defined(HULLCAST_CORE_TRACE_REDUCE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_TRACE_REDUCE_INL_H_
#undef HULLCAST_CORE_TRACE_REDUCE_INL_H_
#else
#define HULLCAST_CORE_TRACE_REDUCE_INL_H_
#endif

#include <cstddef>

#include "core/base/mask_bits-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using hullcast::HWY_NAMESPACE::BitsOfMask;

// Folds `kCount` vectors, from `vector_at(kFirst)` on, into one in which each
// has an equal run of lanes.
template <bool kLeast, size_t kFirst, size_t kCount, typename Tag, typename At>
HWY_INLINE hn::Vec<Tag> Fold([[maybe_unused]] Tag d, const At& vector_at) {
  if constexpr (kCount == 1) {
    return vector_at(kFirst);
  } else {
    const auto low = Fold<kLeast, kFirst, kCount / 2>(d, vector_at);
    const auto high =
        Fold<kLeast, kFirst + kCount / 2, kCount / 2>(d, vector_at);
    const auto even = ConcatEven(d, high, low);
    const auto odd = ConcatOdd(d, high, low);
    return kLeast ? hn::Min(even, odd) : hn::Max(even, odd);
  }
}

// Lane i of the result is the least lane of `vector_at(i)`, or the greatest.
template <typename Tag, typename At>
HWY_INLINE hn::Vec<Tag> LeastOfEach(Tag d, const At& vector_at) {
  return Fold<true, 0, hn::MaxLanes(Tag())>(d, vector_at);
}
template <typename Tag, typename At>
HWY_INLINE hn::Vec<Tag> GreatestOfEach(Tag d, const At& vector_at) {
  return Fold<false, 0, hn::MaxLanes(Tag())>(d, vector_at);
}

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_REDUCE_INL_H_
