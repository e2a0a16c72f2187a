#include "core/maps/mesh/builder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/maps/mesh/rounding.h"
#include "core/maps/mesh/triangulation.h"
#include "core/maps/solid_map.h"
#include "core/solids/limits.h"

namespace hullcast::maps::mesh {
namespace {

constexpr size_t kMaxCorners = 1024;
constexpr size_t kMaxVertices = 3 * solids::kMaxTriangles;
constexpr size_t kMaxNodes = size_t{1} << 20;
constexpr size_t kMaxParts = size_t{1} << 20;
constexpr size_t kMaxSubmodels = 16'384;
// Results quote names, so longer ones are cut short. Layers match them whole.
constexpr size_t kMaxNameBytes = 128;
constexpr size_t kVerticesPerReport = size_t{1} << 20;

absl::Status CheckVertices(uint64_t count) {
  if (count <= kMaxVertices) return absl::OkStatus();
  return OverLimit("the mesh passes the limit of ", kMaxVertices, " vertices");
}

// False for NaN too.
bool InRange(Vec3d v) {
  constexpr double kLimit = solids::kMaxMagnitude;
  return std::abs(v.x) <= kLimit && std::abs(v.y) <= kLimit &&
         std::abs(v.z) <= kLimit;
}

absl::Status OutOfRange(Vec3d in_file) {
  return Invalid("the point (", in_file.x, ", ", in_file.y, ", ", in_file.z,
                 ") is not within the limit of 1e9, as served");
}

}  // namespace

absl::Status CheckCorners(uint64_t count) {
  if (count <= kMaxCorners) return absl::OkStatus();
  return OverLimit("the face has ", count, " corners; the limit is ",
                   kMaxCorners);
}

absl::Status CheckTriangles(uint64_t count) {
  if (count <= solids::kMaxTriangles) return absl::OkStatus();
  return OverLimit("the mesh passes the limit of ", solids::kMaxTriangles,
                   " triangles");
}

absl::Status CheckParts(uint64_t count) {
  if (count <= kMaxParts) return absl::OkStatus();
  return OverLimit("the mesh changes node or material more than the limit of ",
                   kMaxParts, " times");
}

Builder::Builder(const ReadOptions& options)
    : options_(options), layers_(options.settings.layers) {}

absl::Status Builder::Reserve(uint64_t vertices, uint64_t triangles) {
  HULLCAST_RETURN_IF_ERROR(CheckTriangles(triangles));
  HULLCAST_RETURN_IF_ERROR(CheckVertices(vertices));
  mesh_.vertices.reserve(vertices);
  mesh_.triangles.reserve(triangles);
  return absl::OkStatus();
}

uint32_t Builder::Intern(absl::string_view name) {
  const auto [entry, is_new] = name_indices_.emplace(
      Printable(name.substr(0, kMaxNameBytes)), names_.texts.size());
  if (is_new) names_.texts.push_back(entry->first);
  return entry->second;
}

absl::StatusOr<uint32_t> Builder::AddNode(const Node& node) {
  if (nodes_.size() > kMaxNodes) {
    return OverLimit("has more than the limit of ", kMaxNodes, " nodes");
  }
  HULLCAST_ASSIGN_OR_RETURN(uint32_t layer, layers_.FirstMatch(node.name));
  for (const absl::string_view alias : node.aliases) {
    HULLCAST_ASSIGN_OR_RETURN(const uint32_t other, layers_.FirstMatch(alias));
    layer = std::min(layer, other);
  }
  PlacedNode placed = nodes_[node.parent];
  if (node.transform) placed.transform = placed.transform * *node.transform;
  placed.has_own_name = !node.name.empty();
  if (placed.has_own_name) placed.name = Intern(node.name);
  placed.layer = std::min(placed.layer, layer);
  // A movable node takes its descendants along, even those that match too.
  if (layers_.IsMovable(layer) && placed.submodel == 0) {
    HULLCAST_RETURN_IF_ERROR(AddSubmodel(node, layer, placed));
  }
  nodes_.push_back(placed);
  return nodes_.size() - 1;
}

absl::Status Builder::AddSubmodel(const Node& node, uint32_t layer,
                                  PlacedNode& placed) {
  if (submodels_.size() == kMaxSubmodels) {
    return OverLimit("has more than the limit of ", kMaxSubmodels,
                     " movable nodes");
  }
  const Vec3d pivot = placed.transform.translation;
  const Vec3d origin =
      node.transform ? options_.settings.Served(pivot) : Vec3d{};
  if (!InRange(origin)) return OutOfRange(pivot);
  layers_.UseForSubmodel(layer);
  placed.submodel = submodels_.size() + 1;
  submodels_.push_back({.number = placed.submodel,
                        .class_name = "node",
                        .name = names_.texts[placed.name],
                        .origin = origin.As<float>()});
  return absl::OkStatus();
}

absl::Status Builder::StartPart(const Part& part) {
  HULLCAST_RETURN_IF_ERROR(CheckParts(mesh_.parts.size() + 1));
  const PlacedNode& node = nodes_[part.node];
  HULLCAST_ASSIGN_OR_RETURN(const uint32_t by_mesh,
                            layers_.FirstMatch(part.mesh_name));
  HULLCAST_ASSIGN_OR_RETURN(const uint32_t by_material,
                            layers_.FirstMatch(part.material));
  const uint32_t contents =
      layers_.UseForFaces(std::min({node.layer, by_mesh, by_material}));
  const uint32_t name = node.has_own_name || part.mesh_name.empty()
                            ? node.name
                            : Intern(part.mesh_name);
  if (part.skinned && contents != 0) {
    return Invalid("the node \"", names_.texts[name],
                   "\" is posed by a skeleton, which is not read. Apply its "
                   "pose, or leave it out with a layer that has `blocks: []`");
  }
  mesh_.parts.push_back({.contents = contents, .submodel = node.submodel});

  std::vector<NodeNames::Run>& runs = names_.runs;
  if (!runs.empty() && runs.back().first_id == face_count_) runs.pop_back();
  const uint32_t material = Intern(part.material);
  if (runs.empty() || runs.back().node != name ||
      runs.back().material != material) {
    runs.push_back({face_count_, name, material});
  }
  transform_ = node.transform;
  mirrored_ =
      transform_.Mirrors() != Transform{options_.settings.axes}.Mirrors();
  rounded_ = part.rounded;
  return absl::OkStatus();
}

absl::Status Builder::AddVertex(Vec3d vertex) {
  const Vec3d in_file = transform_(vertex);
  const Vec3d exact = options_.settings.Served(in_file);
  if (!InRange(exact)) return OutOfRange(in_file);
  // Adding 0 makes a negative zero positive, so that the two hash alike.
  const Vec3f rounded = exact.As<float>() + Vec3f{};
  double moved = MaxNorm(rounded.As<double>() - exact);
  if (rounded_) {
    const double largest = std::max(MaxNorm(transform_.Linear(vertex)),
                                    MaxNorm(transform_.translation));
    moved += 0x1p-24 * largest * options_.settings.scale;
  }
  if (moved != 0) {
    moved_.resize(vertex_count());
    moved_.push_back(
        static_cast<float>(std::min<double>(moved, solids::kMaxMagnitude)));
  }
  mesh_.vertices.push_back(rounded);
  if (vertex_count() % kVerticesPerReport == 0) {
    options_.on_stage(absl::StrCat("read ", vertex_count(), " vertices"));
  }
  return CheckVertices(vertex_count());
}

absl::Status Builder::AddFace(absl::Span<const uint32_t> corners) {
  HULLCAST_RETURN_IF_ERROR(CheckCorners(corners.size()));
  triangle_count_ += std::max<size_t>(corners.size(), 3) - 2;
  HULLCAST_RETURN_IF_ERROR(CheckTriangles(triangle_count_));
  const uint32_t face = face_count_++;
  for (const uint32_t corner : corners) {
    if (corner >= vertex_count()) {
      return Invalid("face ", face, " names a vertex that does not exist");
    }
  }
  if (mesh_.parts.back().contents == 0) return absl::OkStatus();
  const auto add = [&](std::array<uint32_t, 3> triangle) {
    if (mirrored_) std::swap(triangle[1], triangle[2]);
    mesh_.triangles.push_back(
        {triangle, face, static_cast<uint32_t>(mesh_.parts.size() - 1)});
  };
  if (corners.size() == 3) {
    add({corners[0], corners[1], corners[2]});
    return absl::OkStatus();
  }
  return Prefixed(Triangulate(corners, mesh_.vertices, budget_, add), "face ",
                  face, " ");
}

absl::Status Builder::AddTriangle(const std::array<Vec3d, 3>& corners) {
  const uint32_t first = vertex_count();
  for (const Vec3d& corner : corners) {
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(AddVertex(corner), "face ", face_count_, ": "));
  }
  return AddFace({first, first + 1, first + 2});
}

absl::Status Builder::CheckRounding() {
  if (moved_.empty()) return absl::OkStatus();
  std::vector<float> moved = std::move(moved_);
  moved.resize(vertex_count());
  const std::optional<Distortion> distortion = FindDistortion(mesh_, moved);
  if (!distortion) return absl::OkStatus();
  const std::string problem = absl::StrFormat(
      "lies too far from the origin: rounding to single precision would move "
      "its vertices by up to %.2g. ",
      distortion->moved);
  if (rounded_) {
    return Invalid(problem,
                   "This format is rounded before a map file's `origin` "
                   "applies, so export it nearer, or as glTF, OBJ or PLY");
  }
  const Settings& settings = options_.settings;
  const Vec3d origin =
      settings.origin +
      Transform{settings.axes}(distortion->centre * (1 / settings.scale));
  return Invalid(
      problem,
      absl::StrFormat("Serve it through a .hullcast map file with `origin: "
                      "[%.0f, %.0f, %.0f]`, or split it if it spans that far",
                      origin.x, origin.y, origin.z));
}

absl::StatusOr<Map> Builder::Build(const Conventions& conventions) && {
  HULLCAST_RETURN_IF_ERROR(options_.settings.AllowOnly(
      {"origin", "axes", "scale", "up", "gravity", "layers"}, "a mesh"));
  const bool has_names = names_.texts.size() > 1;
  if (!has_names && !options_.settings.layers.empty()) {
    return Invalid("has no names for `layers` to match");
  }
  HULLCAST_RETURN_IF_ERROR(CheckRounding());
  solids::World::Parts parts = {.submodels = std::move(submodels_)};
  HULLCAST_ASSIGN_OR_RETURN(parts.rules, RulesOf(conventions, options_));
  const std::string stage =
      absl::StrCat("indexing ", mesh_.triangles.size(), " triangles");
  options_.on_stage(stage);
  parts.solids.Add(std::move(mesh_));
  if (parts.solids.empty()) return Invalid("has no faces that block anything");
  parts.solids.Index(nullptr, [&](double share) {
    options_.on_stage(absl::StrFormat("%s, %.0f%% done", stage, 100 * share));
  });
  Map map =
      MakeSolidMap(std::move(parts),
                   has_names ? std::optional(std::move(names_)) : std::nullopt);
  map.warning = layers_.Warning();
  return map;
}

}  // namespace hullcast::maps::mesh
