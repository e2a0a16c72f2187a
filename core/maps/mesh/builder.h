// Turns the nodes, vertices and faces of any mesh format into a map.
//
//   Builder builder(options);
//   HULLCAST_ASSIGN_OR_RETURN(const uint32_t door,
//                             builder.AddNode({.name = "door"}));
//   HULLCAST_RETURN_IF_ERROR(builder.StartPart({.node = door}));
//   for (const Vec3d corner : corners) {
//     HULLCAST_RETURN_IF_ERROR(builder.AddVertex(corner));
//   }
//   HULLCAST_RETURN_IF_ERROR(builder.AddFace({0, 1, 2, 3}));
//   return std::move(builder).Build({.up = UpVector(UpAxis::kY)});
//
// It applies the map file's settings, checks every index and limit, and rounds
// each vertex to single precision once, after all transforms.

#ifndef HULLCAST_CORE_MAPS_MESH_BUILDER_H_
#define HULLCAST_CORE_MAPS_MESH_BUILDER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/maps/map.h"
#include "core/maps/mesh/conventions.h"
#include "core/maps/mesh/layers.h"
#include "core/maps/mesh/transform.h"
#include "core/maps/node_names.h"
#include "core/maps/settings.h"
#include "core/solids/mesh.h"

namespace hullcast::maps::mesh {

// Room for the most triangles in any binary format, and in OBJ.
inline constexpr size_t kMaxMeshFileBytes = (size_t{1} << 31) - 1;

// These check the limits on a face's corners, and a mesh's triangles and parts.
absl::Status CheckCorners(uint64_t count);
absl::Status CheckTriangles(uint64_t count);
absl::Status CheckParts(uint64_t count);

class Builder {
 public:
  // The node that exists from the start. It has no name and no transform.
  static constexpr uint32_t kRoot = 0;

  struct Node {
    absl::string_view name{};
    // Other names by which a layer may match it.
    absl::Span<const absl::string_view> aliases{};
    uint32_t parent = kRoot;
    // To its parent's coordinates. Without one, it has no origin of its own.
    std::optional<Transform> transform{};
  };

  // Faces that share a node and a material.
  struct Part {
    uint32_t node = kRoot;
    absl::string_view mesh_name{};
    absl::string_view material{};
    // A skeleton poses it. That is not read, so it must block nothing.
    bool skinned = false;
    // A library has already rounded its vertices and transforms to floats.
    bool rounded = false;
  };

  // `options` must outlive it.
  explicit Builder(const ReadOptions& options);

  // Makes room for the whole mesh, or refuses it before any work is done.
  absl::Status Reserve(uint64_t vertices, uint64_t triangles);

  // Returns the node's number.
  absl::StatusOr<uint32_t> AddNode(const Node& node);

  // Applies to the vertices and faces that follow. Faces need a part.
  absl::Status StartPart(const Part& part);

  // Vertices are numbered from 0, across all parts.
  uint32_t vertex_count() const { return mesh_.vertices.size(); }
  absl::Status AddVertex(Vec3d vertex);

  // Faces are numbered from 0, across all parts. One with no area, or in a part
  // that blocks nothing, keeps its number.
  absl::Status AddFace(absl::Span<const uint32_t> corners);
  // The same, for a triangle with three vertices of its own.
  absl::Status AddTriangle(const std::array<Vec3d, 3>& corners);

  absl::StatusOr<Map> Build(const Conventions& conventions) &&;

 private:
  struct PlacedNode {
    // To the file's coordinates.
    Transform transform{};
    // Its own name, or else its nearest ancestor's, as an index into the texts.
    uint32_t name = 0;
    bool has_own_name = false;
    // The first that matches it or an ancestor.
    uint32_t layer = LayerMatcher::kNone;
    uint32_t submodel = 0;
  };

  uint32_t Intern(absl::string_view name);
  absl::Status AddSubmodel(const Node& node, uint32_t layer,
                           PlacedNode& placed);
  absl::Status CheckRounding();

  const ReadOptions& options_;
  LayerMatcher layers_;
  std::vector<PlacedNode> nodes_ = {{}};
  std::vector<solids::Submodel> submodels_;
  NodeNames names_;
  absl::flat_hash_map<std::string, uint32_t> name_indices_ = {{"", 0}};

  solids::Mesh mesh_;
  // How far rounding moved each vertex. It stops after the last that moved.
  std::vector<float> moved_;
  uint32_t face_count_ = 0;
  uint64_t triangle_count_ = 0;
  Budget budget_;

  // Of the current part.
  Transform transform_;
  bool mirrored_ = false;
  bool rounded_ = false;
};

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_BUILDER_H_
