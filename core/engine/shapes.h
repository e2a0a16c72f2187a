// The geometry that a query meets, as boxes and polygons. For pictures.

#ifndef HULLCAST_CORE_ENGINE_SHAPES_H_
#define HULLCAST_CORE_ENGINE_SHAPES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/engine/loaded_map.h"
#include "core/engine/scan_query.h"
#include "core/engine/trace_query.h"

namespace hullcast {

// As Shape in pictures.proto.
struct Shape {
  enum class Material : uint32_t { kSolid = 1, kClip, kSky, kBody, kVolume };

  Material material = Material::kSolid;
  // It has no kind if the shape is a box of voxels.
  solids::Label solid{};
  // Either a box, or convex polygons.
  std::optional<Box3f> box{};
  std::vector<std::vector<Vec3f>> faces{};
  solids::VolumeKind volume{};
};

// One run of a map's items, which are its solids or its tiles.
struct ShapePage {
  // Takes a shape, and returns false to end the page after the current item.
  absl::FunctionRef<bool(const Shape&)> add;
  size_t first = 0;
  // Leaves out the shapes whose bounds miss this.
  std::optional<Box3f> region{};
};

// Each returns the first item of the next page, or 0 after the last page.
absl::StatusOr<size_t> ListShapes(const LoadedMap& map, const ShapePage& page,
                                  Budget& budget);
absl::StatusOr<size_t> ListShapes(const TraceQuery& query,
                                  const ShapePage& page, Budget& budget);
absl::StatusOr<size_t> ListShapes(const ScanQuery& query,
                                  const scan::Scan& scan, const ShapePage& page,
                                  Budget& budget);

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_SHAPES_H_
