// The triangles of a glTF scene.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/maps/mesh/formats.h"
#include "core/maps/mesh/gltf_accessor.h"
#include "core/maps/mesh/gltf_file.h"

namespace hullcast::maps::mesh {
namespace {

constexpr size_t kMaxMorphTargets = 16;

Vec3d VectorOr(const std::vector<double>& values, Vec3d fallback) {
  return values.empty() ? fallback : Vec3d{values[0], values[1], values[2]};
}

Transform TransformOf(const tinygltf::Node& node) {
  if (const std::vector<double>& m = node.matrix; !m.empty()) {
    return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}},
            {m[12], m[13], m[14]}};
  }
  std::array<double, 4> rotation = {0, 0, 0, 1};
  std::ranges::copy(node.rotation, rotation.begin());
  return Transform::Of(VectorOr(node.scale, {1, 1, 1}), rotation,
                       VectorOr(node.translation, {}));
}

// One primitive, as one node shows it.
struct Surface {
  size_t corner_count() const {
    return indices != nullptr ? indices->size() : positions->size();
  }
  size_t triangle_count() const {
    return mode == TINYGLTF_MODE_TRIANGLES
               ? corner_count() / 3
               : std::max<size_t>(corner_count(), 2) - 2;
  }
  // Many primitives may each use a few of one long list of positions. Then each
  // triangle takes copies of its own three.
  bool shares_vertices() const {
    return positions->size() <= 3 * triangle_count();
  }

  // The places of triangle `i`'s corners in the list of indices.
  std::array<size_t, 3> Corners(size_t i) const {
    if (mode == TINYGLTF_MODE_TRIANGLES) return {3 * i, 3 * i + 1, 3 * i + 2};
    if (mode == TINYGLTF_MODE_TRIANGLE_FAN) return {i + 1, i + 2, 0};
    return {i, i + 1 + i % 2, i + 2 - i % 2};
  }

  Vec3d Position(size_t vertex) const {
    Vec3d position = positions->Vector(vertex);
    for (const auto& [offsets, weight] : morphs) {
      position = position + offsets->Vector(vertex) * weight;
    }
    return position;
  }

  Builder::Part part;
  int mode = TINYGLTF_MODE_TRIANGLES;
  const GltfAccessor* positions = nullptr;
  const GltfAccessor* indices = nullptr;  // May be null.
  std::vector<std::pair<const GltfAccessor*, double>> morphs{};
};

absl::Status AddSurface(const Surface& surface, Builder& builder) {
  HULLCAST_RETURN_IF_ERROR(builder.StartPart(surface.part));
  const uint32_t first = builder.vertex_count();
  const size_t count = surface.positions->size();
  const bool shares = surface.shares_vertices();
  for (size_t i = 0; shares && i < count; ++i) {
    HULLCAST_RETURN_IF_ERROR(builder.AddVertex(surface.Position(i)));
  }
  for (size_t i = 0; i < surface.triangle_count(); ++i) {
    std::array<size_t, 3> v = surface.Corners(i);
    for (size_t& vertex : v) {
      if (surface.indices == nullptr) break;
      const double index = surface.indices->Component(vertex);
      if (!(index >= 0 && index < static_cast<double>(count)) ||
          index != std::floor(index)) {
        return Invalid("the mesh \"", surface.part.mesh_name,
                       "\" names a vertex that does not exist");
      }
      vertex = static_cast<size_t>(index);
    }
    const auto number = [&](int k) -> uint32_t { return first + v[k]; };
    HULLCAST_RETURN_IF_ERROR(
        shares ? builder.AddFace({number(0), number(1), number(2)})
               : builder.AddTriangle({surface.Position(v[0]),
                                      surface.Position(v[1]),
                                      surface.Position(v[2])}));
  }
  return absl::OkStatus();
}

// Lists every surface first, so that instances are counted before any is built.
class SceneReader {
 public:
  SceneReader(const tinygltf::Model& model, Builder& builder)
      : model_(model), builder_(builder) {}

  absl::Status Read(const tinygltf::Scene& scene) {
    // Each is a node's index, and its parent's number in the builder.
    std::vector<std::pair<int, uint32_t>> stack;
    const auto push = [&](const std::vector<int>& nodes, uint32_t parent) {
      for (size_t i = nodes.size(); i > 0; --i) {
        stack.emplace_back(nodes[i - 1], parent);
      }
    };
    std::vector<bool> seen(model_.nodes.size());
    for (push(scene.nodes, Builder::kRoot); !stack.empty();) {
      const auto [index, parent] = stack.back();
      stack.pop_back();
      HULLCAST_RETURN_IF_ERROR(CheckIndex(model_.nodes, index, "node"));
      if (seen[index]) return Invalid("node ", index, " is in the scene twice");
      seen[index] = true;
      const tinygltf::Node& node = model_.nodes[index];
      if (const std::vector<double>& m = node.matrix; !m.empty()) {
        HULLCAST_RETURN_IF_ERROR(
            Prefixed(CheckLastRow({m[3], m[7], m[11]}, m[15]), "node ", index,
                     ": its matrix "));
      }
      HULLCAST_ASSIGN_OR_RETURN(
          const uint32_t number,
          builder_.AddNode({node.name, {}, parent, TransformOf(node)}));
      HULLCAST_RETURN_IF_ERROR(
          Prefixed(ListInstances(node, number), "node ", index, ": "));
      push(node.children, number);
    }
    HULLCAST_RETURN_IF_ERROR(builder_.Reserve(vertex_count_, triangle_count_));
    for (const Surface& surface : surfaces_) {
      HULLCAST_RETURN_IF_ERROR(AddSurface(surface, builder_));
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<const GltfAccessor*> Accessor(int index, int type) {
    HULLCAST_RETURN_IF_ERROR(CheckIndex(model_.accessors, index, "accessor"));
    const tinygltf::Accessor& accessor = model_.accessors[index];
    if (accessor.type != type) {
      return Invalid("accessor ", index, " has the wrong type");
    }
    if (!accessors_.contains(index)) {
      if (accessor.sparse.isSparse && !budget_.Spend(accessor.sparse.count)) {
        return budget_.status();
      }
      const auto made = GltfAccessor::Make(model_, accessor);
      HULLCAST_RETURN_IF_ERROR(
          Prefixed(made.status(), "accessor ", index, ": "));
      accessors_.emplace(index, *made);
    }
    return &accessors_.at(index);
  }

  absl::Status ListInstances(const tinygltf::Node& node, uint32_t number) {
    if (node.mesh < 0) return absl::OkStatus();
    HULLCAST_RETURN_IF_ERROR(CheckIndex(model_.meshes, node.mesh, "mesh"));
    const tinygltf::Mesh& mesh = model_.meshes[node.mesh];
    if (mesh.primitives.empty()) return Invalid("its mesh has no primitives");
    const auto extension = node.extensions.find(kGltfInstancing);
    if (extension == node.extensions.end()) {
      return ListSurfaces(node, {.node = number, .mesh_name = mesh.name});
    }
    const tinygltf::Value none;
    const tinygltf::Value& attributes =
        extension->second.Has("attributes")
            ? extension->second.Get("attributes")
            : none;
    std::optional<size_t> count;
    const auto find = [&](const char* name,
                          int type) -> absl::StatusOr<const GltfAccessor*> {
      if (!attributes.Has(name)) return nullptr;
      HULLCAST_ASSIGN_OR_RETURN(
          const GltfAccessor* accessor,
          Accessor(attributes.Get(name).GetNumberAsInt(), type));
      if (count.value_or(accessor->size()) != accessor->size()) {
        return Invalid("the attributes of its instances differ in length");
      }
      count = accessor->size();
      return accessor;
    };
    HULLCAST_ASSIGN_OR_RETURN(const auto* scales,
                              find("SCALE", TINYGLTF_TYPE_VEC3));
    HULLCAST_ASSIGN_OR_RETURN(const auto* rotations,
                              find("ROTATION", TINYGLTF_TYPE_VEC4));
    HULLCAST_ASSIGN_OR_RETURN(const auto* translations,
                              find("TRANSLATION", TINYGLTF_TYPE_VEC3));
    if (!count) return Invalid("its instances have no transforms");
    for (size_t i = 0; i < *count; ++i) {
      std::array<double, 4> rotation = {0, 0, 0, 1};
      for (int k = 0; rotations != nullptr && k < 4; ++k) {
        rotation[k] = rotations->Component(i, k);
      }
      const Transform transform = Transform::Of(
          scales != nullptr ? scales->Vector(i) : Vec3d{1, 1, 1}, rotation,
          translations != nullptr ? translations->Vector(i) : Vec3d{});
      HULLCAST_ASSIGN_OR_RETURN(
          const uint32_t instance,
          builder_.AddNode({node.name, {}, number, transform}));
      HULLCAST_RETURN_IF_ERROR(
          ListSurfaces(node, {.node = instance, .mesh_name = mesh.name}));
    }
    return absl::OkStatus();
  }

  absl::Status ListSurfaces(const tinygltf::Node& node, Builder::Part part) {
    constexpr int64_t kStepsPerPrimitive = 100;
    const tinygltf::Mesh& mesh = model_.meshes[node.mesh];
    part.skinned = node.skin >= 0;
    for (const tinygltf::Primitive& primitive : mesh.primitives) {
      if (!budget_.Spend(kStepsPerPrimitive *
                         (1 + std::ssize(primitive.targets)))) {
        return budget_.status();
      }
      // Points and lines stop nothing.
      if (primitive.mode < TINYGLTF_MODE_TRIANGLES) continue;
      HULLCAST_ASSIGN_OR_RETURN(Surface surface, SurfaceOf(primitive, part));
      HULLCAST_RETURN_IF_ERROR(AddMorphs(
          primitive, node.weights.empty() ? mesh.weights : node.weights,
          surface));
      triangle_count_ += surface.triangle_count();
      vertex_count_ +=
          std::min(surface.positions->size(), 3 * surface.triangle_count());
      HULLCAST_RETURN_IF_ERROR(CheckTriangles(triangle_count_));
      HULLCAST_RETURN_IF_ERROR(CheckParts(surfaces_.size() + 1));
      surfaces_.push_back(std::move(surface));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Surface> SurfaceOf(const tinygltf::Primitive& primitive,
                                    const Builder::Part& part) {
    if (primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN) {
      return Invalid("mode ", primitive.mode, " is not one of glTF's");
    }
    const auto position = primitive.attributes.find("POSITION");
    if (position == primitive.attributes.end()) {
      return Invalid("a primitive has no POSITION");
    }
    Surface surface = {part, primitive.mode};
    HULLCAST_ASSIGN_OR_RETURN(surface.positions,
                              Accessor(position->second, TINYGLTF_TYPE_VEC3));
    // This is how compressed positions look, if their extension is not listed.
    if (const tinygltf::Accessor& own = model_.accessors[position->second];
        own.bufferView < 0 && !own.sparse.isSparse) {
      return Invalid("its positions have no bufferView");
    }
    if (primitive.indices >= 0) {
      HULLCAST_ASSIGN_OR_RETURN(
          surface.indices, Accessor(primitive.indices, TINYGLTF_TYPE_SCALAR));
    }
    if (surface.mode == TINYGLTF_MODE_TRIANGLES &&
        surface.corner_count() % 3 != 0) {
      return Invalid("its ", surface.corner_count(),
                     " corners do not make whole triangles");
    }
    if (primitive.material >= 0) {
      HULLCAST_RETURN_IF_ERROR(
          CheckIndex(model_.materials, primitive.material, "material"));
      surface.part.material = model_.materials[primitive.material].name;
    }
    return surface;
  }

  absl::Status AddMorphs(const tinygltf::Primitive& primitive,
                         const std::vector<double>& weights, Surface& surface) {
    for (size_t i = 0; i < std::min(weights.size(), primitive.targets.size());
         ++i) {
      const auto target = primitive.targets[i].find("POSITION");
      if (weights[i] == 0 || target == primitive.targets[i].end()) continue;
      HULLCAST_ASSIGN_OR_RETURN(const GltfAccessor* offsets,
                                Accessor(target->second, TINYGLTF_TYPE_VEC3));
      if (offsets->size() != surface.positions->size()) {
        return Invalid("a morph target differs in length from its positions");
      }
      surface.morphs.emplace_back(offsets, weights[i]);
    }
    if (surface.morphs.size() <= kMaxMorphTargets) return absl::OkStatus();
    return OverLimit("weights more than the limit of ", kMaxMorphTargets,
                     " morph targets");
  }

  const tinygltf::Model& model_;
  Builder& builder_;
  Budget budget_;
  std::map<int, GltfAccessor> accessors_;
  std::vector<Surface> surfaces_;
  uint64_t vertex_count_ = 0;
  uint64_t triangle_count_ = 0;
};

}  // namespace

absl::StatusOr<Conventions> ReadGltf(const std::filesystem::path& path,
                                     Builder& builder) {
  HULLCAST_ASSIGN_OR_RETURN(const tinygltf::Model model, ReadGltfFile(path));
  if (model.defaultScene < 0 && model.scenes.size() != 1) {
    return Invalid("has ", model.scenes.size(),
                   " scenes, and no `scene` that says which to show");
  }
  const int scene = std::max(model.defaultScene, 0);
  HULLCAST_RETURN_IF_ERROR(CheckIndex(model.scenes, scene, "scene"));
  HULLCAST_RETURN_IF_ERROR(
      SceneReader(model, builder).Read(model.scenes[scene]));
  return Conventions{UpVector(UpAxis::kY), kEarthGravity};
}

}  // namespace hullcast::maps::mesh
