// OctoMap's binary tree, `.bt`, as boxes. The library's own reader checks
// neither the end of the data nor the depth of the tree.
//
// After a header of text, each inner node is two bytes, with two bits for each
// of its children. The inner children follow, depth first.

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "core/base/status.h"
#include "core/maps/mesh/formats.h"
#include "core/maps/mesh/rounding.h"
#include "core/maps/scanning.h"
#include "core/maps/solid_map.h"
#include "core/solids/limits.h"

namespace hullcast::maps::mesh {
namespace {

// The root cube is this many cells across, and centred on the origin.
constexpr int kRootCells = 1 << 16;
constexpr size_t kMaxCubes = size_t{1} << 24;

enum class Child { kUnknown, kFree, kOccupied, kInner };

struct Header {
  uint64_t nodes = 0;
  double resolution = 0;
};

absl::StatusOr<Header> TakeHeader(absl::string_view& bytes) {
  Header header;
  while (!bytes.empty()) {
    absl::string_view line = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
    const absl::string_view key = TakeWord(line);
    const absl::string_view value = TakeWord(line);
    if (key == "size" && !absl::SimpleAtoi(value, &header.nodes)) {
      return NotA(value, "size");
    }
    if (key == "res") {
      HULLCAST_ASSIGN_OR_RETURN(header.resolution, ParseNumber(value));
    }
    if (key != "data") continue;
    if (header.resolution > 0) return header;
    return Invalid("its header needs a `res` above 0");
  }
  return Invalid("is cut short, in its header");
}

// The leaves of a tree. Boxes are in cells, and run from corner to corner.
struct Leaves {
  // Takes an inner node, and all below it, from `bytes`.
  absl::Status Take(absl::string_view& bytes, Vec3i corner, int cells) {
    if (cells == 1) return Invalid("is deeper than an OctoMap's 16 levels");
    if (bytes.size() < 2) return Invalid("is cut short");
    if (occupied.size() + unknown.size() > kMaxCubes) {
      return OverLimit("has more than the limit of ", kMaxCubes,
                       " occupied and unknown cubes");
    }
    const unsigned bits = LoadValue<uint16_t>(bytes.data());
    bytes.remove_prefix(2);
    const int half = cells / 2;
    for (int i = 0; i < 8; ++i) {
      const auto child = static_cast<Child>(bits >> 2 * i & 3);
      const Vec3i mins = corner + Vec3i{i & 1, i >> 1 & 1, i >> 2} * half;
      const Box3i cube = {mins, mins + Vec3i{half, half, half}};
      if (child == Child::kUnknown) {
        if (keeps_unknown) unknown.push_back(cube);
        continue;
      }
      ++nodes;
      if (child == Child::kInner) {
        HULLCAST_RETURN_IF_ERROR(Take(bytes, mins, half));
        continue;
      }
      known = Union(known.value_or(cube), cube);
      if (child == Child::kOccupied) occupied.push_back(cube);
    }
    return absl::OkStatus();
  }

  bool keeps_unknown = true;
  uint64_t nodes = 1;
  std::vector<Box3i> occupied{};
  std::vector<Box3i> unknown{};
  // The bounds of the free and occupied cubes.
  std::optional<Box3i> known{};
};

void ClipTo(const Box3i& bounds, std::vector<Box3i>& boxes) {
  for (Box3i& box : boxes) {
    box = {Max(box.mins, bounds.mins), Min(box.maxs, bounds.maxs)};
  }
  std::erase_if(boxes, [](const Box3i& box) {
    const Vec3i size = box.maxs - box.mins;
    return std::min({size.x, size.y, size.z}) <= 0;
  });
}

// Joins boxes that share a whole face, along each axis in turn.
void Merge(std::vector<Box3i>& boxes) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto section = [axis](const Box3i& box) {
      const int u = (axis + 1) % 3;
      const int v = (axis + 2) % 3;
      return std::tuple(box.mins[u], box.mins[v], box.maxs[u], box.maxs[v]);
    };
    std::ranges::sort(boxes, {}, [&](const Box3i& box) {
      return std::pair(section(box), box.mins[axis]);
    });
    size_t kept = 0;
    for (const Box3i& box : boxes) {
      if (kept > 0 && section(boxes[kept - 1]) == section(box) &&
          boxes[kept - 1].maxs[axis] == box.mins[axis]) {
        boxes[kept - 1].maxs = box.maxs;
      } else {
        boxes[kept++] = box;
      }
    }
    boxes.resize(kept);
  }
}

// Boxes that fill all space around `inner`, out to the limit on coordinates.
// They come in shells of growing size, since the tolerances of a query grow
// with the coordinates of the solids that it comes near. They are cut along
// the file's axes, so that a rotated map has the same boxes, rotated.
std::vector<Box3f> Surroundings(Box3f inner, const Settings& settings) {
  constexpr Vec3f kLimit = Vec3f{1, 1, 1} * solids::kMaxMagnitude;
  constexpr float kGrowth = 4;
  std::vector<Box3f> boxes;
  while (inner != Box3f{-kLimit, kLimit}) {
    const Vec3f reach =
        Vec3f{1, 1, 1} * (kGrowth * MaxNorm(inner.maxs - inner.mins));
    const Box3f outer = {Max(inner.mins - reach, -kLimit),
                         Min(inner.maxs + reach, kLimit)};
    Box3f rest = outer;
    for (const Vec3d in_file : Settings::kOwnAxes) {
      const Vec3d way = settings.InServedAxes(in_file);
      int axis = 0;
      while (way[axis] == 0) ++axis;
      Box3f below = rest;
      Box3f above = rest;
      below.maxs[axis] = rest.mins[axis] = inner.mins[axis];
      above.mins[axis] = rest.maxs[axis] = inner.maxs[axis];
      if (way[axis] < 0) std::swap(below, above);
      boxes.insert(boxes.end(), {below, above});
    }
    inner = outer;
  }
  return boxes;
}

absl::StatusOr<Map> MakeMap(Leaves leaves, const Box3i& known,
                            double resolution, const ReadOptions& options) {
  const auto served = [&](const Box3i& box) {
    const Vec3d a = options.settings.Served(box.mins.As<double>() * resolution);
    const Vec3d b = options.settings.Served(box.maxs.As<double>() * resolution);
    return Box3d{Min(a, b), Max(a, b)};
  };
  const auto rounded = [](const Box3d& box) {
    return Box3f{box.mins.As<float>(), box.maxs.As<float>()};
  };
  const double cell = resolution * options.settings.scale;
  const double reach = MaxNorm(served(known));
  if (!(reach < solids::kMaxMagnitude && cell >= 1 / solids::kMaxMagnitude)) {
    return OverLimit("as served, its cells are smaller than 1e-9, or reach ",
                     "beyond the limit of 1e9");
  }
  if (0x1p-24 * reach > kMaxShareOfEdge * cell) {
    return Invalid(
        "`origin` is too far from it: rounding to single precision "
        "would distort its cells");
  }
  solids::World::Parts parts;
  HULLCAST_ASSIGN_OR_RETURN(
      parts.rules, RulesOf({UpVector(UpAxis::kZ), kEarthGravity}, options));
  const auto add = [&](const Box3f& box, uint32_t contents) {
    const auto id = static_cast<uint32_t>(parts.solids.size());
    return AddSolid(solids::MakeBox(box),
                    {solids::SolidKind::kBrush, id, 0, contents}, parts.solids);
  };
  ClipTo(known, leaves.unknown);
  Merge(leaves.occupied);
  Merge(leaves.unknown);
  for (const Box3i& box : leaves.occupied) {
    HULLCAST_RETURN_IF_ERROR(add(rounded(served(box)), kBlocksAll));
  }
  for (const Box3i& box : leaves.unknown) {
    HULLCAST_RETURN_IF_ERROR(add(rounded(served(box)), kUnknownSpace));
  }
  const Box3f surveyed = rounded(served(known));
  if (leaves.keeps_unknown) {
    for (const Box3f& box : Surroundings(surveyed, options.settings)) {
      HULLCAST_RETURN_IF_ERROR(add(box, kUnknownSpace));
    }
  }
  options.on_stage(absl::StrCat("indexing ", parts.solids.size(), " boxes"));
  const auto first_unknown = static_cast<uint32_t>(leaves.occupied.size());
  Map map = MakeSolidMap(std::move(parts),
                         NodeNames{.runs = {{0, 1, 0}, {first_unknown, 2, 0}},
                                   .texts = {"", "occupied", "unknown"}});
  map.surveyed = surveyed;
  return map;
}

}  // namespace

absl::StatusOr<Map> ParseOctomap(absl::string_view bytes,
                                 const ReadOptions& options) {
  HULLCAST_RETURN_IF_ERROR(options.settings.AllowOnly(
      {"origin", "axes", "scale", "up", "gravity", "unknown"}, "an OctoMap"));
  HULLCAST_ASSIGN_OR_RETURN(const Header header, TakeHeader(bytes));
  Leaves leaves = {.keeps_unknown =
                       !options.settings.unknown_is_free.value_or(false)};
  if (header.nodes > 0) {
    HULLCAST_RETURN_IF_ERROR(
        leaves.Take(bytes, Vec3i{1, 1, 1} * (-kRootCells / 2), kRootCells));
  }
  if (!leaves.known) return Invalid("has no free or occupied cell");
  if (leaves.nodes != header.nodes || !bytes.empty()) {
    return Invalid("its data is not the ", header.nodes,
                   " nodes that its header says");
  }
  const Box3i known = *leaves.known;
  return MakeMap(std::move(leaves), known, header.resolution, options);
}

}  // namespace hullcast::maps::mesh
