// Which of a map's axes points up, and the frames that follow from it.
//
// The upright frame has z up. It is the map's own frame on a z-up map, and a
// rotation by 90° about x on a y-up one:
//
//   y-up map (x, y, z)  ->  upright (x, -z, y)  ->  y-up map (x, y, z)
//
// This is a rotation, so it keeps windings and the sense of angles: a yaw is
// counter-clockwise seen from above, from +x. It only moves and negates
// coordinates, so it is exact.

#ifndef HULLCAST_CORE_GEOMETRY_UP_AXIS_H_
#define HULLCAST_CORE_GEOMETRY_UP_AXIS_H_

#include "core/geometry/vec3.h"

namespace hullcast {

// Numbered as Vec3's coordinates are.
enum class UpAxis { kY = 1, kZ = 2 };

constexpr int IndexOf(UpAxis up) { return static_cast<int>(up); }

// "y" or "z".
constexpr const char* NameOf(UpAxis up) { return up == UpAxis::kY ? "y" : "z"; }

// Subtracting from 0, unlike negating, never makes a negative zero.
template <typename T>
constexpr Vec3<T> ToUpright(UpAxis up, Vec3<T> v) {
  return up == UpAxis::kY ? Vec3<T>{v.x, 0 - v.z, v.y} : v;
}

template <typename T>
constexpr Vec3<T> FromUpright(UpAxis up, Vec3<T> v) {
  return up == UpAxis::kY ? Vec3<T>{v.x, v.z, 0 - v.y} : v;
}

// A box that is inside out stays so, and so can be checked in either frame.
template <typename T>
constexpr Box3<T> ToUpright(UpAxis up, const Box3<T>& box) {
  if (up == UpAxis::kZ) return box;
  return {{box.mins.x, 0 - box.maxs.z, box.mins.y},
          {box.maxs.x, 0 - box.mins.z, box.maxs.y}};
}

template <typename T>
constexpr Box3<T> FromUpright(UpAxis up, const Box3<T>& box) {
  if (up == UpAxis::kZ) return box;
  return {{box.mins.x, box.mins.z, 0 - box.maxs.y},
          {box.maxs.x, box.maxs.z, 0 - box.mins.y}};
}

// The unit vector that points up, in the map's axes.
template <typename T = double>
constexpr Vec3<T> UpVector(UpAxis up) {
  return FromUpright(up, Vec3<T>{0, 0, 1});
}

// Exchanges the map's axes and a floor plan's: a planar point's x and y, and
// then the height. It is its own inverse. On a y-up map a planar point is the
// map's x and z, so this is a reflection, unlike ToUpright.
template <typename T>
constexpr Vec3<T> SwapPlanAxes(UpAxis up, Vec3<T> v) {
  return up == UpAxis::kY ? Vec3<T>{v.x, v.z, v.y} : v;
}

template <typename T>
constexpr Box3<T> SwapPlanAxes(UpAxis up, const Box3<T>& box) {
  return {SwapPlanAxes(up, box.mins), SwapPlanAxes(up, box.maxs)};
}

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_UP_AXIS_H_
