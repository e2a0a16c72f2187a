// The parts of an IBSP file that collision needs, as they are stored.

#ifndef HULLCAST_CORE_MAPS_QUAKE_BSP_FILE_H_
#define HULLCAST_CORE_MAPS_QUAKE_BSP_FILE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/geometry/vec3.h"

namespace hullcast::maps::bsp {

// Consecutive records of a lump.
struct Range {
  uint32_t first;
  uint32_t count;

  uint32_t end() const { return first + count; }
};

struct Shader {
  char name[64];
  uint32_t surface_flags;
  uint32_t contents;
};

struct Plane {
  Vec3f normal;
  float distance;
};

struct Node {
  uint32_t plane;
  // A node's number, or the complement (~) of a leaf's.
  int32_t children[2];
  Box3i bounds;
};

struct Leaf {
  int32_t cluster;
  int32_t area;
  Box3i bounds;
  Range leaf_surfaces;
  Range leaf_brushes;
};

struct Model {
  Box3f bounds;
  Range surfaces;
  Range brushes;
};

struct Brush {
  Range sides;
  uint32_t shader;
};

struct Side {
  uint32_t plane;
  uint32_t shader;
};

struct Vertex {
  Vec3f position;
  char shading[32];
};

enum class SurfaceType : uint32_t { kPatch = 2, kTriangleSoup = 3 };

struct Surface {
  uint32_t shader;
  int32_t fog;
  SurfaceType type;
  Range vertices;
  // Relative to the first vertex.
  Range indexes;
  char lighting[68];
  uint32_t patch_width;
  uint32_t patch_height;
};

struct File {
  uint32_t version = 0;
  std::string entities;
  std::vector<Shader> shaders;
  std::vector<Plane> planes;
  std::vector<Node> nodes;
  std::vector<Leaf> leaves;
  std::vector<uint32_t> leaf_surfaces;
  // The first is the world.
  std::vector<Model> models;
  std::vector<Brush> brushes;
  std::vector<Side> sides;
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indexes;
  std::vector<Surface> surfaces;
};

// Reads IBSP 46 or 47, and refuses other kinds of BSP by name. In the result,
// every number and range that collision follows lies within its lump, except
// for the values in `indexes`.
absl::StatusOr<File> Parse(absl::string_view bytes);

// For each surface, whether a leaf under the root lists it. The engines find
// the world's patches in no other way.
absl::StatusOr<std::vector<bool>> ReachableSurfaces(const File& file);

}  // namespace hullcast::maps::bsp

#endif  // HULLCAST_CORE_MAPS_QUAKE_BSP_FILE_H_
