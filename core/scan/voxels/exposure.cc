#include "core/scan/voxels/exposure.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/types/span.h"
#include "core/base/status.h"
#include "core/scan/voxels/beam.h"

namespace hullcast::scan {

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

absl::StatusOr<Exposure> MeasureExposure(const VoxelView& view,
                                         std::vector<Probe>& probes,
                                         Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const Tally tally, CastAll(view, probes, budget));
  return Exposure{
      static_cast<float>(tally.clear) / (tally.clear + tally.covered),
      MostSurrounded(probes)};
}

}  // namespace hullcast::scan
