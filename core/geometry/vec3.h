// Points, directions and axis-aligned boxes in three dimensions.

#ifndef HULLCAST_CORE_GEOMETRY_VEC3_H_
#define HULLCAST_CORE_GEOMETRY_VEC3_H_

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

// A closed set: it includes both corners.
template <typename T>
struct Box3 {
  Vec3<T> mins;
  Vec3<T> maxs;

  friend constexpr bool operator==(const Box3&, const Box3&) = default;
};

using Box3f = Box3<float>;
using Box3d = Box3<double>;
using Box3i = Box3<int>;

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_VEC3_H_
