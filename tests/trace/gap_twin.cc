#include "tests/trace/gap_twin.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hullcast::trace {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The least value of a convex function from 0 to 1.
template <typename Function>
double Least(const Function& function) {
  double low = 0;
  double high = 1;
  while (high - low > 1e-8) {
    const double step = (high - low) * 0.49;
    if (function(low + step) < function(high - step)) {
      high -= step;
    } else {
      low += step;
    }
  }
  return function(low);
}

double ToSegment(Vec3d point, Vec3d from, Vec3d to) {
  const Vec3d edge = to - from;
  const double along =
      edge == Vec3d{} ? 0 : Dot(point - from, edge) / Dot(edge, edge);
  return Length(point - from - edge * std::clamp(along, 0.0, 1.0));
}

double ToTriangle(Vec3d point, const std::array<Vec3d, 3>& corners) {
  const auto& [a, b, c] = corners;
  const Vec3d normal = Normalized(Cross(b - a, c - a));
  double to_edges = kInfinity;
  bool is_over = true;
  for (int i = 0; i < 3; ++i) {
    const Vec3d& from = corners[i];
    const Vec3d& to = corners[(i + 1) % 3];
    to_edges = std::min(to_edges, ToSegment(point, from, to));
    is_over &= Dot(Cross(to - from, point - from), normal) > 0;
  }
  return is_over ? std::abs(Dot(point - a, normal)) : to_edges;
}

double Between(const Box3d& a, const Box3d& b) {
  return Length(Max(Max(a.mins - b.maxs, b.mins - a.maxs), {}));
}

}  // namespace

GapTwin::GapTwin(const Scene& scene) : mover_(scene.mover()) {
  for (const solids::Subset& subset : {scene.fixed(), scene.added()}) {
    for (size_t i = 0; i < subset.set.size(); ++i) {
      const solids::Label label = subset.set.label(i);
      if ((label.contents & subset.mask) == 0 ||
          IsLeftOut(label, mover_, subset, {})) {
        continue;
      }
      if (subset.set.is_triangle(i)) {
        const auto [a, b, c] = subset.set.triangle(i);
        triangles_.push_back({a.As<double>(), b.As<double>(), c.As<double>()});
        continue;
      }
      bodies_.push_back(subset.set.convex(i));
      for (const solids::Polygon& face : solids::Faces(bodies_.back())) {
        for (size_t k = 2; k < face.size(); ++k) {
          const Vec3d area = Cross(face[k - 1] - face[0], face[k] - face[0]);
          // A bevel's face has none.
          if (Length(area) < 1e-9) continue;
          triangles_.push_back({face[0], face[k - 1], face[k]});
        }
      }
    }
  }
}

double GapTwin::GapTo(const Triangle& triangle, Vec3d position) const {
  if (mover_.capsule) {
    const Vec3d a = position + mover_.capsule->a.As<double>();
    const Vec3d b = position + mover_.capsule->b.As<double>();
    const auto from_axis = [&](double s) {
      return ToTriangle(a + (b - a) * s, triangle);
    };
    return (a == b ? from_axis(0) : Least(from_axis)) - mover_.capsule->radius;
  }
  const Box3d box = {position + mover_.box.mins.As<double>(),
                     position + mover_.box.maxs.As<double>()};
  if (box.mins == box.maxs) return ToTriangle(box.mins, triangle);
  return Least([&](double u) {
    const Vec3d from = triangle[0] + (triangle[1] - triangle[0]) * u;
    const Vec3d to = triangle[0] + (triangle[2] - triangle[0]) * u;
    return Least([&](double v) {
      const Vec3d point = from + (to - from) * v;
      return Between({point, point}, box);
    });
  });
}

double GapTwin::Gap(Vec3d position) const {
  const Vec3d centre = position + Centre(mover_.box);
  for (const solids::Convex& body : bodies_) {
    if (std::ranges::all_of(body.planes, [&](const solids::Plane& plane) {
          return solids::GapTo(plane, {}, centre) <= 0;
        })) {
      return 0;
    }
  }
  // The body holds its centre and lies within a ball about it, so only the
  // triangles that are about as near to the centre as any other can matter.
  const double ball = Length(position + mover_.box.maxs.As<double>() - centre);
  double gap = kInfinity;
  for (const Triangle& triangle : triangles_) {
    gap = std::min(gap, ToTriangle(centre, triangle));
  }
  for (const Triangle& triangle : triangles_) {
    if (ToTriangle(centre, triangle) - ball <= gap) {
      gap = std::min(gap, GapTo(triangle, position));
    }
  }
  return gap;
}

double GapTwin::LeastGap(const std::function<Vec3d(double)>& path, double end,
                         double top_speed, double least_step) const {
  double least = Gap(path(end));
  for (double t = 0; t < end;) {
    const double gap = Gap(path(t));
    least = std::min(least, gap);
    t += std::max(gap / top_speed, least_step);
  }
  return least;
}

}  // namespace hullcast::trace
