#include "core/maps/quake/bsp_file.h"

#include <bit>
#include <cstring>

#include "absl/strings/escaping.h"
#include "core/base/status.h"

namespace hullcast::maps::bsp {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(Shader) == 72 && sizeof(Plane) == 16 &&
              sizeof(Node) == 36 && sizeof(Leaf) == 48 && sizeof(Model) == 40 &&
              sizeof(Brush) == 12 && sizeof(Side) == 8 &&
              sizeof(Vertex) == 44 && sizeof(Surface) == 104);

// Leaves may share their lists of surfaces, so a small file can name many.
constexpr size_t kMaxLeafSurfaces = size_t{1} << 28;

struct Header {
  char magic[4];
  uint32_t version;
  Range lumps[17];  // In bytes.
};

// The name of a kind of BSP that is not read. Empty if it is unknown.
absl::string_view OtherKind(const Header& header) {
  const absl::string_view magic(header.magic, sizeof header.magic);
  if (magic == absl::string_view("\x1D\0\0\0", 4)) return "Quake 1";
  if (magic == "BSP2" || magic == "2PSB") return "Quake 1 (BSP2)";
  if (magic == absl::string_view("\x1E\0\0\0", 4)) return "Half-Life (GoldSrc)";
  if (magic == "QBSP" || (magic == "IBSP" && header.version == 38)) {
    return "Quake 2";
  }
  if (magic == "VBSP") return "Source (VBSP)";
  if (magic == "RBSP") return "Raven (RBSP)";
  if (magic == "FBSP") return "Qfusion (FBSP)";
  return "";
}

absl::StatusOr<Header> ParseHeader(absl::string_view bytes) {
  Header header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  constexpr absl::string_view kKindsRead = "; only IBSP 46 and 47 are read";
  const absl::string_view magic = bytes.substr(0, sizeof header.magic);
  if (const absl::string_view kind = OtherKind(header); !kind.empty()) {
    return Invalid("is a ", kind, " map", kKindsRead);
  }
  if (magic != "IBSP") {
    return Invalid("is not a BSP map: it starts with \"",
                   absl::CHexEscape(magic), "\"");
  }
  if (bytes.size() < sizeof header) {
    return Invalid("is cut short in its header");
  }
  if (header.version != 46 && header.version != 47) {
    return Invalid("is IBSP version ", header.version, kKindsRead);
  }
  return header;
}

bool Fits(Range range, size_t size) {
  return range.count == 0 ||
         (range.first <= size && range.count <= size - range.first);
}

template <typename Record, typename IsSound>
absl::Status CheckEach(const std::vector<Record>& records,
                       absl::string_view name, absl::string_view referent,
                       IsSound is_sound) {
  for (size_t i = 0; i < records.size(); ++i) {
    if (!is_sound(records[i])) {
      return Invalid(name, " ", i, " names a ", referent,
                     " that does not exist");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckReferences(const File& file) {
  if (file.models.empty()) return Invalid("has no models");
  if (file.nodes.empty()) return Invalid("has no nodes");
  const auto is_child = [&](int32_t child) {
    return child < 0 ? ~child < std::ssize(file.leaves)
                     : child < std::ssize(file.nodes);
  };
  absl::Status status =
      CheckEach(file.nodes, "node", "child", [&](const Node& node) {
        return is_child(node.children[0]) && is_child(node.children[1]);
      });
  status.Update(
      CheckEach(file.leaves, "leaf", "surface", [&](const Leaf& leaf) {
        return Fits(leaf.leaf_surfaces, file.leaf_surfaces.size());
      }));
  status.Update(CheckEach(
      file.leaf_surfaces, "leaf surface", "surface",
      [&](uint32_t surface) { return surface < file.surfaces.size(); }));
  status.Update(CheckEach(file.models, "model", "brush or surface",
                          [&](const Model& model) {
                            return Fits(model.brushes, file.brushes.size()) &&
                                   Fits(model.surfaces, file.surfaces.size());
                          }));
  status.Update(CheckEach(file.brushes, "brush", "side or shader",
                          [&](const Brush& brush) {
                            return Fits(brush.sides, file.sides.size()) &&
                                   brush.shader < file.shaders.size();
                          }));
  status.Update(CheckEach(file.sides, "brush side", "plane or shader",
                          [&](const Side& side) {
                            return side.plane < file.planes.size() &&
                                   side.shader < file.shaders.size();
                          }));
  status.Update(CheckEach(
      file.surfaces, "surface", "shader, vertex or index",
      [&](const Surface& surface) {
        const bool is_soup = surface.type == SurfaceType::kTriangleSoup;
        if (!is_soup && surface.type != SurfaceType::kPatch) return true;
        return surface.shader < file.shaders.size() &&
               Fits(surface.vertices, file.vertices.size()) &&
               (!is_soup || Fits(surface.indexes, file.indexes.size()));
      }));
  return status;
}

}  // namespace

absl::StatusOr<File> Parse(absl::string_view bytes) {
  HULLCAST_ASSIGN_OR_RETURN(const Header header, ParseHeader(bytes));
  File file;
  file.version = header.version;
  absl::Status status;  // The first error.
  const auto read = [&](int lump, absl::string_view name, auto& records) {
    constexpr size_t kRecordSize = sizeof(*records.data());
    const Range range = header.lumps[lump];
    if (!Fits(range, bytes.size())) {
      status.Update(Invalid("the lump of ", name, " runs past the file's end"));
    } else if (range.count % kRecordSize != 0) {
      status.Update(Invalid("the lump of ", name, " has ", range.count,
                            " bytes, which is no multiple of ", kRecordSize));
    } else if (range.count > 0) {
      records.resize(range.count / kRecordSize);
      std::memcpy(records.data(), bytes.data() + range.first, range.count);
    }
  };
  read(0, "entities", file.entities);
  read(1, "shaders", file.shaders);
  read(2, "planes", file.planes);
  read(3, "nodes", file.nodes);
  read(4, "leaves", file.leaves);
  read(5, "leaf surfaces", file.leaf_surfaces);
  read(7, "models", file.models);
  read(8, "brushes", file.brushes);
  read(9, "brush sides", file.sides);
  read(10, "vertices", file.vertices);
  read(11, "indexes", file.indexes);
  read(13, "surfaces", file.surfaces);
  HULLCAST_RETURN_IF_ERROR(status);
  HULLCAST_RETURN_IF_ERROR(CheckReferences(file));
  return file;
}

absl::StatusOr<std::vector<bool>> ReachableSurfaces(const File& file) {
  std::vector<bool> reachable(file.surfaces.size());
  std::vector<bool> visited(file.nodes.size());
  std::vector<int32_t> pending = {0};
  size_t listed = 0;
  while (!pending.empty()) {
    const int32_t child = pending.back();
    pending.pop_back();
    if (child < 0) {
      const Range range = file.leaves[~child].leaf_surfaces;
      listed += range.count;
      if (listed > kMaxLeafSurfaces) {
        return OverLimit("its leaves list more surfaces than the limit of ",
                         kMaxLeafSurfaces);
      }
      for (uint32_t i = range.first; i < range.end(); ++i) {
        reachable[file.leaf_surfaces[i]] = true;
      }
    } else if (!visited[child]) {
      visited[child] = true;
      const auto& children = file.nodes[child].children;
      pending.insert(pending.end(), {children[0], children[1]});
    }
  }
  return reachable;
}

}  // namespace hullcast::maps::bsp
