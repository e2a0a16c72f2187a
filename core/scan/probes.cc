#include "core/scan/probes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace hullcast::scan {
namespace {

// A probe at height 0 for each: the centre, two sides, near and far.
using Columns = std::array<Probe, 5>;

// The game rounds in single precision, and other rounding gives other voxels.
Columns ColumnsFacing(const Cylinder& cylinder, Vec3i sight) {
  // From straight above no side is nearer than another, so look east.
  if (sight.x == 0 && sight.y == 0) sight.x = 1;
  const float scale =
      cylinder.radius /
      std::sqrt(static_cast<float>(sight.x * sight.x + sight.y * sight.y));
  const int u = static_cast<int>(std::floor(sight.y * scale + 0.5));
  const int v = static_cast<int>(std::floor(-sight.x * scale + 0.5));
  const Probe axis(cylinder.base);
  return {axis, axis + Vec3i{u, v, 0}, axis + Vec3i{-u, -v, 0},
          axis + Vec3i{v, -u, 0}, axis + Vec3i{-v, u, 0}};
}

void AppendSlice(const Columns& columns, int z, bool near_and_far,
                 std::vector<Probe>& probes) {
  for (int i = 0; i < (near_and_far ? 5 : 3); ++i) {
    probes.push_back(columns[i] + kUp * z);
  }
}

// Unlike the proposal's table of offsets, this reaches the top at any height.
void AppendFixed(const Columns& columns, int height,
                 std::vector<Probe>& probes) {
  const auto slice = [&](int z) {
    if (z < 1 || z > height) return;
    AppendSlice(columns, z, z <= 2 || z == height, probes);
  };
  const int centre = height / 2 + (height - height / 2) % 2;
  slice(centre);
  for (int reach = 2; reach < centre || centre + reach <= height; reach += 2) {
    slice(centre - reach);
    slice(centre + reach);
  }
}

void AppendOpenXcom(const Columns& columns, int height,
                    std::vector<Probe>& probes) {
  // The game's table does skip 10.
  static constexpr std::array kOffsets{0, -2, 2, -4, 4, -6, 6, -8, 8, -12, 12};
  const int last = std::min<int>(height / 2, kOffsets.size() - 1);
  for (int i = 0; i <= last; ++i) {
    AppendSlice(columns, height / 2 + kOffsets[i], i >= last - 1, probes);
  }
}

void AppendCross(const Cylinder& cylinder, std::vector<Probe>& probes) {
  const auto [base, height, r] = cylinder;
  for (const int z : {height, 1, (height + 3) / 4, (3 * height + 3) / 4}) {
    for (const Vec3i arm :
         {Vec3i{0, -r, z}, {0, r, z}, {r, 0, z}, {-r, 0, z}}) {
      probes.emplace_back(base + arm);
    }
  }
}

}  // namespace

void AppendPattern(Method method, const Cylinder& cylinder, Vec3i sight,
                   std::vector<Probe>& probes) {
  switch (method) {
    case Method::kFixed:
    case Method::kExact:
      AppendFixed(ColumnsFacing(cylinder, sight), cylinder.height, probes);
      break;
    case Method::kOpenXcom:
      AppendOpenXcom(ColumnsFacing(cylinder, sight), cylinder.height, probes);
      break;
    case Method::kCross:
      AppendCross(cylinder, probes);
      break;
  }
}

void AppendEveryVoxel(const Footprint& footprint, Vec3i base, int height,
                      std::vector<Probe>& probes) {
  const size_t area = footprint.cells.size();
  const size_t first = probes.size();
  probes.resize(first + area * height);
  Probe* const top = probes.data() + first;
  const Probe top_corner(base + kUp * height);
  for (size_t i = 0; i < area; ++i) top[i] = top_corner + footprint.cells[i];
  for (int depth = 1; depth < height; ++depth) {
    Probe* const level = top + area * depth;
    for (size_t i = 0; i < area; ++i) level[i] = top[i] + kUp * -depth;
  }
}

Probe MostSurrounded(absl::Span<const Probe> probes) {
  constexpr int16_t kReach = 5;
  // Only an even sample are candidates, which keeps the work linear.
  constexpr size_t kMostTried = 48;

  // A structure of arrays of 16-bit numbers, which the compiler vectorises.
  thread_local std::array<std::vector<int16_t>, 3> places;
  for (int axis = 0; axis < 3; ++axis) {
    places[axis].resize(probes.size());
    std::ranges::transform(probes, places[axis].begin(),
                           [&](Probe probe) { return probe.offset()[axis]; });
  }
  const auto squared_gap = [](int16_t a, int16_t b) {
    const auto gap = std::min(
        static_cast<int16_t>(std::max(a, b) - std::min(a, b)), int16_t{kReach});
    return gap * gap;
  };

  const auto& [x, y, z] = places;
  const size_t stride = (probes.size() + kMostTried - 1) / kMostTried;
  size_t best = 0;
  int best_weight = 0;
  for (size_t i = 0; i < probes.size(); i += stride) {
    int weight = 0;
    for (size_t j = 0; j < probes.size(); ++j) {
      const auto nearness = static_cast<int16_t>(
          kReach * kReach - squared_gap(x[i], x[j]) - squared_gap(y[i], y[j]) -
          squared_gap(z[i], z[j]));
      weight += std::max<int16_t>(nearness, 0);
    }
    if (weight > best_weight) {
      best = i;
      best_weight = weight;
    }
  }
  return probes[best];
}

}  // namespace hullcast::scan
