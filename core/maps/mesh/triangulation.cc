#include "core/maps/mesh/triangulation.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "core/base/status.h"

namespace hullcast::maps::mesh {

absl::Status Triangulate(absl::Span<const uint32_t> corners,
                         absl::Span<const Vec3f> vertices, Budget& budget,
                         absl::FunctionRef<void(std::array<uint32_t, 3>)> add) {
  absl::InlinedVector<uint32_t, 16> face(corners.begin(), corners.end());
  const auto at = [&](uint32_t index) { return vertices[index].As<double>(); };
  Vec3d normal;
  for (size_t i = 2; i < face.size(); ++i) {
    normal = normal +
             Cross(at(face[i - 1]) - at(face[0]), at(face[i]) - at(face[0]));
  }
  const auto orientation = [&](Vec3d a, Vec3d b, Vec3d c) {
    return Dot(Cross(b - a, c - a), normal);
  };
  const auto ear_at = [&](size_t i) -> std::array<uint32_t, 3> {
    return {face[i], face[(i + 1) % face.size()], face[(i + 2) % face.size()]};
  };
  const auto is_ear = [&](const std::array<uint32_t, 3>& ear) {
    const Vec3d a = at(ear[0]);
    const Vec3d b = at(ear[1]);
    const Vec3d c = at(ear[2]);
    const auto is_within = [&](uint32_t index) {
      const Vec3d p = at(index);
      return p != a && p != b && p != c && orientation(a, b, p) >= 0 &&
             orientation(b, c, p) >= 0 && orientation(c, a, p) >= 0;
    };
    return orientation(a, b, c) >= 0 && std::ranges::none_of(face, is_within);
  };
  while (face.size() >= 3) {
    size_t i = 0;
    for (; i < face.size(); ++i) {
      if (!budget.Spend(std::ssize(face))) {
        return OverLimit("takes the cutting of faces past the limit of ",
                         Budget::kStepsPerQuery, " steps of work");
      }
      if (is_ear(ear_at(i))) break;
    }
    // A face that crosses itself may have no ear. Any cut then covers too much
    // rather than too little.
    i %= face.size();
    add(ear_at(i));
    face.erase(face.begin() + static_cast<ptrdiff_t>((i + 1) % face.size()));
  }
  return absl::OkStatus();
}

}  // namespace hullcast::maps::mesh
