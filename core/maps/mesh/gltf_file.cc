// tinygltf takes a member of the wrong type for one that is left out, which
// would move a node or drop its mesh. So the JSON is checked first.

#include "core/maps/mesh/gltf_file.h"

#include <algorithm>
#include <climits>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/mesh/builder.h"
#include "core/maps/scanning.h"
#include "nlohmann/json.hpp"

namespace hullcast::maps::mesh {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int kMaxJsonDepth = 256;

// How the names start of the extensions that are read, or that change nothing
// but appearance.
constexpr absl::string_view kAcceptedExtensions[] = {
    kGltfInstancing, "KHR_mesh_quantization", "KHR_materials_", "KHR_texture_",
    "EXT_texture_",  "MSFT_texture_",         "KHR_lights_",    "EXT_lights_"};

struct Kind {
  const char* description;
  bool (*fits)(const Json&);
};

bool IsIndex(const Json& json) {
  return json.is_number_unsigned() && json.get<uint64_t>() <= INT_MAX;
}
bool IsNumber(const Json& json) { return json.is_number(); }
bool IsText(const Json& json) { return json.is_string(); }
bool IsFlag(const Json& json) { return json.is_boolean(); }
bool IsObject(const Json& json) { return json.is_object(); }

// Of any length, if `kLength` is 0.
template <bool (*Fits)(const Json&), size_t kLength = 0>
bool IsListOf(const Json& json) {
  return json.is_array() && (kLength == 0 || json.size() == kLength) &&
         std::all_of(json.begin(), json.end(), Fits);
}

bool IsObjectOfIndices(const Json& json) {
  return json.is_object() && std::all_of(json.begin(), json.end(), IsIndex);
}

// By a member's path, without the positions in lists.
using Kinds = absl::flat_hash_map<std::string, Kind>;

Kinds KindsOfMembers() {
  Kinds kinds;
  const auto add = [&](Kind kind, std::initializer_list<const char*> paths) {
    for (const char* path : paths) kinds.emplace(path, kind);
  };
  add({"a whole number from 0 to 2147483647", IsIndex},
      {"scene", "nodes.mesh", "nodes.skin", "meshes.primitives.indices",
       "meshes.primitives.mode", "meshes.primitives.material",
       "accessors.bufferView", "accessors.byteOffset", "accessors.count",
       "accessors.sparse.count", "accessors.sparse.indices.byteOffset",
       "accessors.sparse.values.byteOffset", "bufferViews.buffer",
       "bufferViews.byteOffset", "bufferViews.byteLength",
       "bufferViews.byteStride", "buffers.byteLength"});
  add({"a list of objects", IsListOf<IsObject>},
      {"scenes", "nodes", "meshes", "meshes.primitives", "accessors",
       "bufferViews", "buffers", "materials"});
  add({"a list of indices", IsListOf<IsIndex>},
      {"scenes.nodes", "nodes.children"});
  add({"an object of indices", IsObjectOfIndices},
      {"meshes.primitives.attributes",
       "nodes.extensions.EXT_mesh_gpu_instancing.attributes"});
  add({"a list of objects of indices", IsListOf<IsObjectOfIndices>},
      {"meshes.primitives.targets"});
  add({"an object", IsObject}, {"accessors.sparse", "nodes.extensions"});
  add({"text", IsText},
      {"nodes.name", "meshes.name", "materials.name", "buffers.uri"});
  add({"true or false", IsFlag}, {"accessors.normalized"});
  add({"a list of names", IsListOf<IsText>}, {"extensionsRequired"});
  add({"a list of numbers", IsListOf<IsNumber>},
      {"nodes.weights", "meshes.weights"});
  add({"3 numbers", IsListOf<IsNumber, 3>},
      {"nodes.translation", "nodes.scale"});
  add({"4 numbers", IsListOf<IsNumber, 4>}, {"nodes.rotation"});
  add({"16 numbers", IsListOf<IsNumber, 16>}, {"nodes.matrix"});
  return kinds;
}

absl::Status CheckMembers(const Json& json, absl::string_view path, int depth,
                          const Kinds& kinds) {
  constexpr size_t kLongestPath = 64;
  if (!json.is_structured()) return absl::OkStatus();
  if (depth == kMaxJsonDepth) {
    return OverLimit("the JSON nests deeper than the limit of ", kMaxJsonDepth);
  }
  for (auto item = json.begin(); item != json.end(); ++item) {
    std::string inner(path.substr(0, kLongestPath));
    if (json.is_object()) {
      absl::StrAppend(&inner, depth == 0 ? "" : ".", item.key());
      const auto kind = kinds.find(inner);
      if (kind != kinds.end() && !kind->second.fits(*item)) {
        return Invalid(inner, " must be ", kind->second.description);
      }
    }
    HULLCAST_RETURN_IF_ERROR(CheckMembers(*item, inner, depth + 1, kinds));
  }
  return absl::OkStatus();
}

absl::Status CheckExtensions(const Json& root) {
  std::vector<std::string> unread =
      root.value("extensionsRequired", std::vector<std::string>());
  std::erase_if(unread, [](const std::string& name) {
    return std::ranges::any_of(kAcceptedExtensions, [&](auto start) {
      return absl::StartsWith(name, start);
    });
  });
  if (unread.empty()) return absl::OkStatus();
  return Invalid("requires ", absl::StrJoin(unread, " and "),
                 ", which Hullcast does not read; export it without that");
}

// Returns the number of buffers.
absl::StatusOr<size_t> CheckJson(absl::string_view text) {
  Json root;
  try {
    root = Json::parse(text.begin(), text.end());
  } catch (const Json::exception& fault) {
    constexpr size_t kLongestQuote = 200;
    return Invalid("not valid JSON: ",
                   absl::string_view(fault.what()).substr(0, kLongestQuote));
  }
  const Json::json_pointer version("/asset/version");
  if (!root.contains(version) || !root[version].is_string() ||
      !root[version].get<std::string>().starts_with("2.")) {
    return Invalid("is not glTF 2: asset.version must be 2.0");
  }
  HULLCAST_RETURN_IF_ERROR(CheckMembers(root, "", 0, KindsOfMembers()));
  HULLCAST_RETURN_IF_ERROR(CheckExtensions(root));
  return root["buffers"].size();
}

// The first chunk of a GLB, once all its chunks are known to be whole.
absl::StatusOr<absl::string_view> JsonOfGlb(absl::string_view bytes) {
  constexpr size_t kHeaderBytes = 12;
  constexpr size_t kChunkHeaderBytes = 8;
  if (bytes.size() <= kHeaderBytes) return Invalid("is cut short");
  if (LoadValue<uint32_t>(&bytes[4]) != 2) return Invalid("is not glTF 2");
  const auto size = LoadValue<uint32_t>(&bytes[8]);
  HULLCAST_RETURN_IF_ERROR(CheckPromisedSize(bytes, size));
  for (size_t at = kHeaderBytes; at != size;) {
    const size_t left = size - at;
    if (left < kChunkHeaderBytes ||
        left - kChunkHeaderBytes < LoadValue<uint32_t>(&bytes[at])) {
      return Invalid("has a chunk that runs past its end");
    }
    at += kChunkHeaderBytes + LoadValue<uint32_t>(&bytes[at]);
  }
  return bytes.substr(kHeaderBytes + kChunkHeaderBytes,
                      LoadValue<uint32_t>(&bytes[kHeaderBytes]));
}

// tinygltf's only way to the file system.
struct BufferFiles {
  // None may be null, or tinygltf 2.9 would keep its own, which read any file.
  template <typename FsCallbacks = tinygltf::FsCallbacks>
  FsCallbacks Callbacks() {
    FsCallbacks callbacks = {};
    // Buffers are read first. Any file after them is an image.
    callbacks.FileExists = [](const std::string&, void* self) {
      const auto& files = *static_cast<BufferFiles*>(self);
      return files.model.buffers.size() < files.buffer_count;
    };
    callbacks.ReadWholeFile = [](std::vector<unsigned char>* out, std::string*,
                                 const std::string& name, void* self) {
      auto& files = *static_cast<BufferFiles*>(self);
      files.status =
          Prefixed(files.Read(name, *out), "its buffer ", name, ": ");
      return files.status.ok();
    };
    callbacks.ExpandFilePath = [](const std::string& name, void*) {
      return name;
    };
    callbacks.WriteWholeFile = [](std::string*, const std::string&,
                                  const std::vector<unsigned char>&,
                                  void*) { return false; };
    // Version 2.7 has no such callback. Read() enforces the limit on size.
    if constexpr (requires { callbacks.GetFileSizeInBytes; }) {
      callbacks.GetFileSizeInBytes = [](size_t* size, auto&&...) {
        *size = 0;
        return true;
      };
    }
    callbacks.user_data = this;
    return callbacks;
  }

  absl::Status Read(const std::string& name, std::vector<unsigned char>& out) {
    HULLCAST_ASSIGN_OR_RETURN(const fs::path path, FindBeside(file, name));
    HULLCAST_ASSIGN_OR_RETURN(const size_t size,
                              SizeOfFile(path, kMaxMeshFileBytes));
    total_bytes += size;
    if (total_bytes > kMaxMeshFileBytes) {
      return OverLimit("takes the buffers past the limit of ",
                       kMaxMeshFileBytes, " bytes");
    }
    HULLCAST_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, size));
    out.assign(bytes.begin(), bytes.end());
    return absl::OkStatus();
  }

  const fs::path& file;
  const tinygltf::Model& model;
  size_t buffer_count = 0;
  size_t total_bytes = 0;
  absl::Status status{};
};

}  // namespace

absl::StatusOr<tinygltf::Model> ReadGltfFile(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes,
                            ReadTextFile(path, kMaxMeshFileBytes));
  const bool is_glb = absl::StartsWith(bytes, "glTF");
  absl::string_view json = bytes;
  if (is_glb) {
    HULLCAST_ASSIGN_OR_RETURN(json, JsonOfGlb(bytes));
  }
  tinygltf::Model model;
  BufferFiles files = {path, model};
  HULLCAST_ASSIGN_OR_RETURN(files.buffer_count, CheckJson(json));

  tinygltf::TinyGLTF parser;
  parser.SetFsCallbacks(files.Callbacks());
  parser.SetImageLoader([](auto...) { return true; }, nullptr);
  std::string errors;
  std::string warnings;
  bool parsed = false;
  try {
    parsed =
        is_glb
            ? parser.LoadBinaryFromMemory(
                  &model, &errors, &warnings,
                  reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size())
            : parser.LoadASCIIFromString(&model, &errors, &warnings,
                                         bytes.data(), bytes.size(), "");
  } catch (const std::logic_error& fault) {
    errors = fault.what();
  }
  HULLCAST_RETURN_IF_ERROR(files.status);
  // It goes on after some errors, without the primitive that caused them.
  if (parsed && errors.empty()) return model;
  constexpr size_t kLongestError = 300;
  return Invalid("is not valid glTF: ",
                 absl::StripAsciiWhitespace(errors).substr(0, kLongestError));
}

}  // namespace hullcast::maps::mesh
