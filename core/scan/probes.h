// The points that a scan aims at, which are all that the methods differ in.

#ifndef HULLCAST_CORE_SCAN_PROBES_H_
#define HULLCAST_CORE_SCAN_PROBES_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/geometry/vec3.h"
#include "core/scan/scan.h"
#include "core/scan/voxels/shape.h"

namespace hullcast::scan {

// An offset of less than kBias voxels each way, packed into one SIMD lane.
class Probe {
 public:
  static constexpr int kBitsPerAxis = 10;
  static constexpr int kAxisMask = (1 << kBitsPerAxis) - 1;
  static constexpr int kBias = 1 << (kBitsPerAxis - 1);

  Probe() = default;
  explicit Probe(Vec3i offset)
      : bits_(Pack(offset + Vec3i{kBias, kBias, kBias})) {}

  Vec3i offset() const { return {Axis(0), Axis(1), Axis(2)}; }

  Probe operator+(Vec3i shift) const {
    Probe moved;
    moved.bits_ = bits_ + Pack(shift);
    return moved;
  }

 private:
  static constexpr int32_t Pack(Vec3i v) {
    return v.x + (v.y << kBitsPerAxis) + (v.z << 2 * kBitsPerAxis);
  }
  int Axis(int axis) const {
    return (bits_ >> axis * kBitsPerAxis & kAxisMask) - kBias;
  }

  int32_t bits_;
};

// The upright cylinder that a pattern is laid over.
struct Cylinder {
  // On its axis, one voxel beneath it. Probes are offset as this is.
  Vec3i base;
  int height = 0;
  int radius = 0;
};

// Appends the probes of `method` in the order that they are cast, for a view
// along `sight`, whose z is ignored. kExact gives the fixed ones.
void AppendPattern(Method method, const Cylinder& cylinder, Vec3i sight,
                   std::vector<Probe>& probes);

// Appends every voxel of `footprint`, moved by `base`, at each of the `height`
// levels above that, from the top down.
void AppendEveryVoxel(const Footprint& footprint, Vec3i base, int height,
                      std::vector<Probe>& probes);

// The probe with the most neighbours, near ones counting for more. Requires
// that there is one.
Probe MostSurrounded(absl::Span<const Probe> probes);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_PROBES_H_
