#ifndef HULLCAST_CORE_MAPS_MESH_TRANSFORM_H_
#define HULLCAST_CORE_MAPS_MESH_TRANSFORM_H_

#include <array>
#include <cmath>

#include "core/base/status.h"
#include "core/geometry/vec3.h"

namespace hullcast::maps::mesh {

// An affine transform, in double precision. By default, the identity.
struct Transform {
  // Scales, rotates by the quaternion (x, y, z, w), and then translates. The
  // quaternion may have any length but 0.
  static Transform Of(Vec3d scale, const std::array<double, 4>& rotation,
                      Vec3d translation) {
    const auto [x, y, z, w] = rotation;
    const double norm = x * x + y * y + z * z + w * w;
    const Vec3d to_x = {w * w + x * x - y * y - z * z, 2 * (x * y + z * w),
                        2 * (x * z - y * w)};
    const Vec3d to_y = {2 * (x * y - z * w), w * w - x * x + y * y - z * z,
                        2 * (y * z + x * w)};
    const Vec3d to_z = {2 * (x * z + y * w), 2 * (y * z - x * w),
                        w * w - x * x - y * y + z * z};
    return {{to_x * (scale.x / norm), to_y * (scale.y / norm),
             to_z * (scale.z / norm)},
            translation};
  }

  Vec3d Linear(Vec3d v) const {
    return columns[0] * v.x + columns[1] * v.y + columns[2] * v.z;
  }
  Vec3d operator()(Vec3d point) const { return Linear(point) + translation; }

  // Applies `inner` first.
  Transform operator*(const Transform& inner) const {
    return {{Linear(inner.columns[0]), Linear(inner.columns[1]),
             Linear(inner.columns[2])},
            (*this)(inner.translation)};
  }

  bool Mirrors() const {
    return Dot(columns[0], Cross(columns[1], columns[2])) < 0;
  }

  std::array<Vec3d, 3> columns = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3d translation{};
};

// Refuses a 4×4 matrix that has this last row and so is no Transform. That is
// usually one that was written transposed.
inline absl::Status CheckLastRow(Vec3d xyz, double w) {
  constexpr double kRounding = 1e-6;
  if (Length(xyz) <= kRounding && std::abs(w - 1) <= kRounding) {
    return absl::OkStatus();
  }
  return Invalid("has the last row ", xyz.x, " ", xyz.y, " ", xyz.z, " ", w,
                 ", which must be 0 0 0 1");
}

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_TRANSFORM_H_
