#include "core/maps/quake/patch.h"

#include <algorithm>
#include <cmath>

#include "core/base/status.h"

namespace hullcast::maps {
namespace {

// The engines' tolerances, in map units. A span that bulges less than the first
// is a chord; points and planes within the second are the same.
constexpr double kFlatBulge = 16;
constexpr double kSame = 0.1;

// Single precision, as in the engines. Mappers build on a grid, so spans that
// bulge by exactly 16 are common, and rounding decides whether they are halved.
using Column = std::vector<Vec3f>;
using Grid = std::vector<Column>;

Column Midpoints(const Column& a, const Column& b) {
  Column middle(a.size());
  for (size_t i = 0; i < a.size(); ++i) middle[i] = (a[i] + b[i]) * 0.5F;
  return middle;
}

// Appends the columns that stand for the span after `a`, or enough of them to
// pass the limit.
void RefineSpan(const Column& a, const Column& b, const Column& c, Grid& grid) {
  if (grid.size() > kMaxPatchSize) return;
  const Column ab = Midpoints(a, b);
  const Column bc = Midpoints(b, c);
  const Column middle = Midpoints(ab, bc);
  const auto is_flat = [](Vec3f curve, Vec3f chord) {
    return Length(curve - chord) < kFlatBulge;
  };
  if (std::ranges::equal(middle, Midpoints(a, c), is_flat)) {
    grid.push_back(c);
    return;
  }
  RefineSpan(a, ab, middle, grid);
  RefineSpan(middle, bc, c, grid);
}

absl::StatusOr<Grid> RefineColumns(const Grid& control) {
  Grid grid = {control.front()};
  for (size_t i = 0; i + 2 < control.size(); i += 2) {
    RefineSpan(control[i], control[i + 1], control[i + 2], grid);
  }
  if (grid.size() > kMaxPatchSize) {
    return OverLimit("refines to more than the limit of ", kMaxPatchSize,
                     " points a side");
  }
  const auto same_column = [](const Column& a, const Column& b) {
    return std::ranges::equal(
        a, b, [](Vec3f p, Vec3f q) { return MaxNorm(p - q) <= kSame; });
  };
  grid.erase(std::unique(grid.begin(), grid.end(), same_column), grid.end());
  return grid;
}

Grid Transposed(const Grid& grid) {
  Grid transposed(grid.front().size(), Column(grid.size()));
  for (size_t i = 0; i < grid.size(); ++i) {
    for (size_t j = 0; j < transposed.size(); ++j) {
      transposed[j][i] = grid[i][j];
    }
  }
  return transposed;
}

bool IsFlatAndConvex(const solids::Polygon& quad) {
  const Vec3d normal = Normalized(Cross(quad[1] - quad[0], quad[2] - quad[0]));
  for (int i = 0; i < 4; ++i) {
    const Vec3d cross =
        Cross(quad[(i + 1) % 4] - quad[i], quad[(i + 2) % 4] - quad[i]);
    if (Dot(cross, normal) <= 0) return false;
  }
  return std::abs(Dot(normal, quad[3] - quad[0])) <= kSame;
}

}  // namespace

absl::StatusOr<std::vector<solids::Polygon>> PatchFacets(
    absl::Span<const Vec3d> points, size_t width, size_t height) {
  const auto is_size = [](size_t n) {
    return n % 2 == 1 && n >= 3 && n <= kMaxPatchSize;
  };
  if (!is_size(width) || !is_size(height) || width * height > points.size()) {
    return Invalid("is a patch of ", width, " by ", height, " with ",
                   points.size(), " points; each size must be odd, from 3 to ",
                   kMaxPatchSize);
  }
  Grid grid(width, Column(height));
  for (size_t i = 0; i < width * height; ++i) {
    grid[i % width][i / width] = points[i].As<float>();
  }
  for (int direction = 0; direction < 2; ++direction) {
    HULLCAST_ASSIGN_OR_RETURN(const Grid refined, RefineColumns(grid));
    grid = Transposed(refined);
  }

  std::vector<solids::Polygon> facets;
  for (size_t i = 0; i + 1 < grid.size(); ++i) {
    for (size_t j = 0; j + 1 < grid[i].size(); ++j) {
      const solids::Polygon quad = {
          grid[i + 1][j + 1].As<double>(), grid[i][j + 1].As<double>(),
          grid[i][j].As<double>(), grid[i + 1][j].As<double>()};
      if (IsFlatAndConvex(quad)) {
        facets.push_back(quad);
      } else {
        facets.push_back({quad[0], quad[1], quad[2]});
        facets.push_back({quad[2], quad[3], quad[0]});
      }
    }
  }
  return facets;
}

}  // namespace hullcast::maps
