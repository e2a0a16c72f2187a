// The tolerances that the kernels on solids share. No unit of length is
// assumed, so all but kLeastReach are shares of the largest coordinate
// involved. A tolerance that only one query states is in that query's header.

#ifndef HULLCAST_CORE_GEOMETRY_TOLERANCES_H_
#define HULLCAST_CORE_GEOMETRY_TOLERANCES_H_

namespace hullcast {

// Rounding a point to float moves it along a unit normal by less than √3·2⁻²⁴,
// and this is well above that. It is the least skin of a trace, and how near a
// corner must be to a plane to count as on it.
inline constexpr float kFloatRounding = 0x1p-22F;

// The error of a test that takes about ten roundings to float, such as the slab
// test of an AABB, or comparing a corner with a plane stored as floats.
inline constexpr float kFloatTestError = 0x1p-19F;

// The error of a point, a velocity or a speed that has been rounded to float a
// few times.
inline constexpr float kFloatVectorError = 0x1p-20F;

// The error of testing a box against a triangle's bevel in float, the rounding
// of that bevel included.
inline constexpr float kBevelError = 0x1p-20F;

// The error of clipping a polygon or a velocity, or of finding a gap, in double
// precision.
inline constexpr double kClippingError = 0x1p-44;

// The error of the narrow phase, which is in double precision.
inline constexpr float kNarrowPhaseError = 0x1p-40F;

// In map units. It stands in for the largest coordinate when all are zero, and
// is far below the size of anything in any unit.
inline constexpr float kLeastReach = 0x1p-60F;

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_TOLERANCES_H_
