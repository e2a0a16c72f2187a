// Points, directions and axis-aligned boxes in three dimensions.

#ifndef HULLCAST_CORE_GEOMETRY_VEC3_H_
#define HULLCAST_CORE_GEOMETRY_VEC3_H_

#include <algorithm>
#include <cmath>

namespace hullcast {

template <typename T>
struct Vec3 {
  T x{};
  T y{};
  T z{};

  constexpr T& operator[](int axis) {
    return axis == 0 ? x : axis == 1 ? y : z;
  }
  constexpr T operator[](int axis) const {
    return axis == 0 ? x : axis == 1 ? y : z;
  }

  template <typename U>
  constexpr Vec3<U> As() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  friend constexpr bool operator==(Vec3, Vec3) = default;
  friend constexpr Vec3 operator+(Vec3 a, Vec3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend constexpr Vec3 operator-(Vec3 a, Vec3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  friend constexpr Vec3 operator*(Vec3 a, T k) {
    return {a.x * k, a.y * k, a.z * k};
  }
};

using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;
using Vec3i = Vec3<int>;

template <typename T>
constexpr T Dot(Vec3<T> a, Vec3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <typename T>
constexpr Vec3<T> Cross(Vec3<T> a, Vec3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <typename T>
T Length(Vec3<T> a) {
  return std::sqrt(Dot(a, a));
}

// `a` scaled to length 1. Zero stays zero.
inline Vec3d Normalized(Vec3d a) {
  const double length = Length(a);
  return length == 0 ? a : Vec3d{a.x / length, a.y / length, a.z / length};
}

template <typename T>
constexpr Vec3<T> Min(Vec3<T> a, Vec3<T> b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

template <typename T>
constexpr Vec3<T> Max(Vec3<T> a, Vec3<T> b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

// The largest magnitude of any coordinate.
template <typename T>
T MaxNorm(Vec3<T> a) {
  return std::max(std::max(std::abs(a.x), std::abs(a.y)), std::abs(a.z));
}

// An axis-aligned bounding box (AABB). It is closed: it includes its faces.
template <typename T>
struct Box3 {
  Vec3<T> mins;
  Vec3<T> maxs;

  friend constexpr bool operator==(const Box3&, const Box3&) = default;
};

using Box3f = Box3<float>;
using Box3d = Box3<double>;
using Box3i = Box3<int>;

template <typename T>
constexpr Box3<T> Union(const Box3<T>& a, const Box3<T>& b) {
  return {Min(a.mins, b.mins), Max(a.maxs, b.maxs)};
}

// Touching counts.
template <typename T>
constexpr bool Overlap(const Box3<T>& a, const Box3<T>& b) {
  return a.mins.x <= b.maxs.x && a.mins.y <= b.maxs.y && a.mins.z <= b.maxs.z &&
         b.mins.x <= a.maxs.x && b.mins.y <= a.maxs.y && b.mins.z <= a.maxs.z;
}

template <typename T>
T MaxNorm(const Box3<T>& box) {
  return std::max(MaxNorm(box.mins), MaxNorm(box.maxs));
}

template <typename T>
constexpr Vec3d Centre(const Box3<T>& box) {
  return (box.mins.template As<double>() + box.maxs.template As<double>()) *
         0.5;
}

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_VEC3_H_
