// DAE and FBX, through Assimp. A damaged file can crash it, and its only report
// of what it left out is a global log. So it runs in a child process, which
// sends the scene back as bytes.

#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "assimp/DefaultIOSystem.h"
#include "assimp/DefaultLogger.hpp"
#include "assimp/Importer.hpp"
#include "assimp/LogStream.hpp"
#include "assimp/config.h"
#include "assimp/scene.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/mesh/child_process.h"
#include "core/maps/mesh/dae.h"
#include "core/maps/mesh/formats.h"

namespace hullcast::maps::mesh {
namespace {

// In the names of the nodes that Assimp adds for the steps of an FBX transform.
constexpr absl::string_view kFbxStep = "$AssimpFbx$";

// A scene, in the file's own axes and units.
struct Scene {
  struct Mesh {
    std::string name;
    std::string material;
    bool skinned = false;
    uint64_t triangle_count = 0;
    std::vector<Vec3f> vertices;
    // For each face, the number of its corners and then their vertices.
    std::vector<uint32_t> faces;

    auto members() {
      return std::tie(name, material, skinned, triangle_count, vertices, faces);
    }
  };

  // The first is the root, and each comes after its parent.
  struct Node {
    std::string name;
    uint32_t parent = 0;
    Transform transform;
    std::vector<uint32_t> meshes;

    auto members() { return std::tie(name, parent, transform, meshes); }
  };

  Conventions conventions;
  std::vector<Mesh> meshes;
  std::vector<Node> nodes;

  auto members() { return std::tie(conventions, meshes, nodes); }
};

// Serialises or deserialises `value`: `copy(pointer, size)` either takes those
// bytes or fills them.
template <typename T>
void Transfer(T& value, const auto& copy) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    copy(reinterpret_cast<char*>(&value), sizeof(value));
  } else if constexpr (requires { value.members(); }) {
    std::apply([&](auto&... each) { (Transfer(each, copy), ...); },
               value.members());
  } else {
    size_t size = value.size();
    Transfer(size, copy);
    value.resize(size);
    for (auto& item : value) Transfer(item, copy);
  }
}

// Keeps the first message that tells of lost geometry.
class LossLog : public Assimp::LogStream {
 public:
  explicit LossLog(std::string& first) : first_(first) {}

  void write(const char* message) override {
    constexpr absl::string_view kSignsOfLoss[] = {
        "unable to find geometry",
        "unable to resolve reference to instanced",
        "unable to resolve mesh",
        "ignoring unrecognized geometry",
        "failed to read",
        "ignoring unsupported",
        "for connection does not exist"};
    const std::string text = absl::AsciiStrToLower(message);
    const auto says = [&](auto sign) { return absl::StrContains(text, sign); };
    // A mesh whose only polygon has no end is called empty too, but without the
    // earlier message.
    has_empty_mesh_ |= says("mesh with no faces");
    if (first_.empty() &&
        (std::ranges::any_of(kSignsOfLoss, says) ||
         (says("ignoring empty geometry") && !has_empty_mesh_))) {
      const absl::string_view line = message;
      first_ = std::string(
          absl::StripAsciiWhitespace(line.substr(line.find(':') + 1)));
    }
  }

 private:
  std::string& first_;
  bool has_empty_mesh_ = false;
};

class NoFiles : public Assimp::DefaultIOSystem {
 public:
  bool Exists(const char*) const override { return false; }
  Assimp::IOStream* Open(const char*, const char*) override { return nullptr; }
};

std::string TextOf(const aiString& text) { return {text.data, text.length}; }

Transform TransformOf(const aiMatrix4x4& m) {
  return {{{{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}}},
          {m.a4, m.b4, m.c4}};
}

// Assimp converts a DAE to y-up metres with the transform of its root.
Conventions ConventionsOfDae(const aiScene& scene) {
  const aiMatrix4x4& root = scene.mRootNode->mTransformation;
  const Vec3d up = {root.b1, root.b2, root.b3};
  const auto metres = MaxNorm(up);
  return {Vec3d{up.x / metres, up.y / metres, up.z / metres},
          kEarthGravity / metres};
}

Conventions ConventionsOfFbx(const aiScene& scene) {
  int32_t axis = 1;
  int32_t sign = 1;
  float centimetres = 1;
  if (scene.mMetaData != nullptr) {
    scene.mMetaData->Get("UpAxis", axis);
    scene.mMetaData->Get("UpAxisSign", sign);
    scene.mMetaData->Get("UnitScaleFactor", centimetres);
  }
  Vec3d up;
  up[axis] = sign;
  return {up, 100 * kEarthGravity / centimetres};
}

Scene::Mesh MeshOf(const aiMesh& mesh, const aiScene& scene) {
  Scene::Mesh copy;
  copy.name = TextOf(mesh.mName);
  copy.material = TextOf(scene.mMaterials[mesh.mMaterialIndex]->GetName());
  if (copy.material == AI_DEFAULT_MATERIAL_NAME) copy.material.clear();
  copy.skinned = mesh.HasBones();
  for (const aiVector3D& v :
       absl::MakeSpan(mesh.mVertices, mesh.mNumVertices)) {
    copy.vertices.push_back({v.x, v.y, v.z});
  }
  for (const aiFace& face : absl::MakeSpan(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices < 3) continue;
    copy.triangle_count += face.mNumIndices - 2;
    copy.faces.push_back(face.mNumIndices);
    copy.faces.insert(copy.faces.end(), face.mIndices,
                      face.mIndices + face.mNumIndices);
  }
  return copy;
}

void AddNodes(const aiNode& node, uint32_t parent, Scene& scene) {
  const auto number = static_cast<uint32_t>(scene.nodes.size());
  const std::string name = TextOf(node.mName);
  // Assimp makes up these: one for each step of an FBX pivot, and the names of
  // nodes that have none.
  const bool made_up = absl::StrContains(name, kFbxStep) ||
                       absl::StartsWith(name, "$ColladaAutoName$");
  scene.nodes.push_back({made_up ? "" : name,
                         parent,
                         TransformOf(node.mTransformation),
                         {node.mMeshes, node.mMeshes + node.mNumMeshes}});
  for (const aiNode* child :
       absl::MakeSpan(node.mChildren, node.mNumChildren)) {
    AddNodes(*child, number, scene);
  }
}

bool HasMeshes(const aiNode& node) {
  return node.mNumMeshes > 0 ||
         std::ranges::any_of(
             absl::MakeSpan(node.mChildren, node.mNumChildren),
             [](const aiNode* child) { return HasMeshes(*child); });
}

// Whether it keeps all lengths in proportion, at about this scale.
bool ScalesEvenly(const Transform& transform, double scale) {
  constexpr double kTolerance = 1e-5;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j <= i; ++j) {
      const double product =
          Dot(transform.columns[i], transform.columns[j]) / (scale * scale);
      if (std::abs(product - (i == j ? 1 : 0)) > kTolerance) return false;
    }
  }
  return true;
}

bool Rotates(const Transform& transform) {
  constexpr double kTolerance = 1e-6;
  for (int i = 0; i < 3; ++i) {
    Vec3d across = transform.columns[i];
    across[i] = 0;
    if (MaxNorm(across) > kTolerance * MaxNorm(transform.columns[i])) {
      return true;
    }
  }
  return false;
}

// An FBX node may take its parent's scale after its own rotation, or not at
// all. Assimp ignores that, so this refuses a node that it may misplace.
// `parent` is the whole transform of the file's parent node, and `own` that of
// the nodes which Assimp made up between the two.
absl::Status CheckInheritance(const aiNode& node, const Transform& parent,
                              Transform own) {
  constexpr int32_t kScaleAfterRotation = 0;
  constexpr int32_t kNoScale = 2;
  // The root holds only Assimp's change of axes and units, which is not used.
  if (node.mParent != nullptr) own = own * TransformOf(node.mTransformation);
  const std::string name = TextOf(node.mName);
  const bool made_up = absl::StrContains(name, kFbxStep);
  if (!made_up && node.mMetaData != nullptr) {
    int32_t type = kScaleAfterRotation;
    node.mMetaData->Get("InheritType", type);
    const double scale = std::sqrt(Dot(parent.columns[0], parent.columns[0]));
    const bool differs = type == kNoScale
                             ? !ScalesEvenly(parent, 1)
                             : type == kScaleAfterRotation && Rotates(own) &&
                                   !ScalesEvenly(parent, scale);
    if (differs && HasMeshes(node)) {
      return Invalid("the node \"", name, "\" has the InheritType ", type,
                     " under a scaled parent, which is not read. Apply the "
                     "parent's scale, or export it as glTF");
    }
  }
  // The steps that undo a geometric transform come after their node.
  const bool is_parent =
      !made_up ||
      (absl::StrContains(name, absl::StrCat(kFbxStep, "_Geometric")) &&
       absl::EndsWith(name, "Inverse"));
  for (const aiNode* child :
       absl::MakeSpan(node.mChildren, node.mNumChildren)) {
    HULLCAST_RETURN_IF_ERROR(is_parent
                                 ? CheckInheritance(*child, parent * own, {})
                                 : CheckInheritance(*child, parent, own));
  }
  return absl::OkStatus();
}

// In FBX a negative index ends each polygon. Assimp silently drops the corners
// after the last such index, but keeps a vertex for each of them.
absl::Status CheckPolygonsEnd(const aiScene& scene) {
  for (const aiMesh* mesh : absl::MakeSpan(scene.mMeshes, scene.mNumMeshes)) {
    if (mesh->mPrimitiveTypes == aiPrimitiveType_LINE) continue;
    size_t corners = 0;
    for (const aiFace& face : absl::MakeSpan(mesh->mFaces, mesh->mNumFaces)) {
      corners += face.mNumIndices;
    }
    if (corners >= mesh->mNumVertices) continue;
    return Invalid("the last polygon of \"", TextOf(mesh->mName),
                   "\" is not ended by a negative index");
  }
  return absl::OkStatus();
}

// Runs in the child process.
absl::StatusOr<std::string> Import(const std::string& file, bool is_dae) {
  std::string prepared;
  if (is_dae) {
    HULLCAST_ASSIGN_OR_RETURN(prepared, PrepareDae(file));
  }
  const std::string& bytes = is_dae ? prepared : file;
  std::string loss;
  Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)
      ->attachStream(new LossLog(loss),
                     Assimp::Logger::Warn | Assimp::Logger::Err);
  Assimp::Importer importer;
  importer.SetIOHandler(new NoFiles);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_TEXTURES, false);
  const aiScene* imported = importer.ReadFileFromMemory(
      bytes.data(), bytes.size(), 0, is_dae ? "dae" : "fbx");
  if (imported == nullptr) {
    return Invalid("is not valid ",
                   is_dae ? "DAE: " : "FBX: ", importer.GetErrorString());
  }
  if (!loss.empty()) return Invalid("part of it cannot be read: ", loss);
  Scene scene;
  scene.conventions =
      is_dae ? ConventionsOfDae(*imported) : ConventionsOfFbx(*imported);
  for (const aiMesh* mesh :
       absl::MakeSpan(imported->mMeshes, imported->mNumMeshes)) {
    scene.meshes.push_back(MeshOf(*mesh, *imported));
  }
  AddNodes(*imported->mRootNode, 0, scene);
  if (!is_dae) {
    HULLCAST_RETURN_IF_ERROR(CheckInheritance(*imported->mRootNode, {}, {}));
    if (imported->mNumMaterials > 1) {
      // Splitting meshes by material discards the vertices that are checked.
      importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_MATERIALS, false);
      imported =
          importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, "fbx");
      if (imported == nullptr) return Invalid(importer.GetErrorString());
    }
    HULLCAST_RETURN_IF_ERROR(CheckPolygonsEnd(*imported));
  }
  std::string reply;
  Transfer(scene, [&](char* from, size_t size) { reply.append(from, size); });
  return reply;
}

absl::StatusOr<Scene> ReadScene(const std::filesystem::path& path) {
  const bool is_dae = ExtensionOf(path) == ".dae";
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes,
                            is_dae ? ReadTextFile(path) : ReadFile(path));
  if (bytes.empty()) return Invalid("is empty");
  const ChildLimits limits = {.cpu_seconds = 10 + (bytes.size() >> 20),
                              .bytes = (size_t{256} << 20) + 64 * bytes.size()};
  HULLCAST_ASSIGN_OR_RETURN(
      const std::string reply,
      RunInChildProcess(limits, [&] { return Import(bytes, is_dae); }));
  Scene scene;
  size_t taken = 0;
  Transfer(scene, [&](char* to, size_t size) {
    taken += reply.copy(to, size, taken);
  });
  return scene;
}

absl::Status AddMesh(const Scene::Mesh& mesh, uint32_t node, Builder& builder) {
  HULLCAST_RETURN_IF_ERROR(builder.StartPart(
      {node, mesh.name, mesh.material, mesh.skinned, /*rounded=*/true}));
  const uint32_t first = builder.vertex_count();
  for (const Vec3f vertex : mesh.vertices) {
    HULLCAST_RETURN_IF_ERROR(builder.AddVertex(vertex.As<double>()));
  }
  std::vector<uint32_t> corners;
  for (size_t i = 0; i < mesh.faces.size(); i += mesh.faces[i] + 1) {
    corners.assign(&mesh.faces[i + 1], &mesh.faces[i + 1] + mesh.faces[i]);
    for (uint32_t& corner : corners) corner += first;
    HULLCAST_RETURN_IF_ERROR(builder.AddFace(corners));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Conventions> ReadWithAssimp(const std::filesystem::path& path,
                                           Builder& builder) {
  HULLCAST_ASSIGN_OR_RETURN(const Scene scene, ReadScene(path));
  if (const double gravity = scene.conventions.gravity.value_or(0);
      !(gravity > 0 && std::isfinite(gravity))) {
    return Invalid("its unit of length must be above 0");
  }
  uint64_t vertices = 0;
  uint64_t triangles = 0;
  for (const Scene::Node& node : scene.nodes) {
    for (const uint32_t mesh : node.meshes) {
      if (mesh >= scene.meshes.size()) return Invalid("a mesh is missing");
      vertices += scene.meshes[mesh].vertices.size();
      triangles += scene.meshes[mesh].triangle_count;
    }
  }
  HULLCAST_RETURN_IF_ERROR(builder.Reserve(vertices, triangles));
  // The root holds only Assimp's change of axes and units, so the builder's own
  // root takes its place. Nodes then have the same numbers in both.
  for (uint32_t i = 0; i < scene.nodes.size(); ++i) {
    const Scene::Node& node = scene.nodes[i];
    if (i != Builder::kRoot) {
      HULLCAST_RETURN_IF_ERROR(
          builder.AddNode({node.name, {}, node.parent, node.transform})
              .status());
    }
    for (const uint32_t mesh : node.meshes) {
      HULLCAST_RETURN_IF_ERROR(AddMesh(scene.meshes[mesh], i, builder));
    }
  }
  return scene.conventions;
}

}  // namespace hullcast::maps::mesh
