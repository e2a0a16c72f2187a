#include "core/maps/mesh/rounding.h"

#include <algorithm>

namespace hullcast::maps::mesh {

std::optional<Distortion> FindDistortion(const solids::Mesh& mesh,
                                         absl::Span<const float> moved) {
  if (mesh.triangles.empty()) return std::nullopt;
  const Vec3f first = mesh.CornersOf(mesh.triangles.front())[0];
  Box3f bounds = {first, first};
  float furthest = 0;
  float furthest_distorted = 0;
  size_t distorted = 0;
  for (const solids::IndexedTriangle& triangle : mesh.triangles) {
    const auto [i, j, k] = triangle.vertices;
    const auto [a, b, c] = mesh.CornersOf(triangle);
    bounds = Union(bounds, {Min(a, Min(b, c)), Max(a, Max(b, c))});
    const float move = std::max({moved[i], moved[j], moved[k]});
    furthest = std::max(furthest, move);
    // Corners that were the same all along were rounded alike.
    const auto distorts = [&](Vec3f edge, uint32_t from, uint32_t to) {
      return move > kMaxShareOfEdge * MaxNorm(edge) &&
             (edge != Vec3f{} || moved[from] != moved[to]);
    };
    if (distorts(a - b, i, j) || distorts(b - c, j, k) ||
        distorts(c - a, k, i)) {
      ++distorted;
      furthest_distorted = std::max(furthest_distorted, move);
    }
  }
  const float size = MaxNorm(bounds.maxs - bounds.mins);
  if (furthest > 0x1p-16F * size) return Distortion{furthest, Centre(bounds)};
  if (furthest_distorted > 0x1p-20F * size ||
      distorted * 10 > mesh.triangles.size()) {
    return Distortion{furthest_distorted, Centre(bounds)};
  }
  return std::nullopt;
}

}  // namespace hullcast::maps::mesh
