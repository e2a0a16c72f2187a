#include "core/maps/mesh/obj.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/solid_map.h"
#include "core/solids/limits.h"

namespace hullcast::maps {
namespace {

using solids::Polygon;

// Cutting a face into triangles takes up to the cube of this.
constexpr size_t kMaxCorners = 1024;
constexpr size_t kMaxTriangles = size_t{1} << 21;

struct Mesh {
  std::vector<Vec3d> vertices;
  // Each corner is a vertex's number from 0, and not yet checked.
  std::vector<std::vector<int64_t>> faces;
  size_t triangle_count = 0;
};

// Statements that make no surface. Any other might be a damaged `v` or `f`.
constexpr absl::string_view kPassedOver[] = {
    "vt",       "vn",       "s",          "g",         "o",     "usemtl",
    "mtllib",   "l",        "p",          "vp",        "vc",    "vw",
    "t",        "mg",       "usemap",     "maplib",    "lod",   "bevel",
    "c_interp", "d_interp", "shadow_obj", "trace_obj", "ctech", "stech",
    "cstype",   "deg",      "bmat",       "step",      "curv",  "curv2",
    "parm",     "trim",     "hole",       "scrv",      "sp",    "end",
    "con"};

using Words = absl::Span<const absl::string_view>;

bool IsRead(absl::string_view keyword) {
  return keyword == "v" || keyword == "f";
}

absl::Status IsNo(absl::string_view word, absl::string_view expected) {
  return Invalid("\"", absl::CHexEscape(word.substr(0, 20)), "\" is no ",
                 expected);
}

// Values after the third are a weight or a colour.
absl::Status ReadVertex(Words values, Mesh& mesh) {
  if (values.size() < 3) return Invalid("v needs at least three values");
  Vec3d& vertex = mesh.vertices.emplace_back();
  for (int i = 0; i < std::ssize(values); ++i) {
    float coordinate = 0;
    if (!absl::SimpleAtof(values[i], &coordinate) ||
        !solids::InRange(coordinate)) {
      return IsNo(values[i], "coordinate within the limit of 1e9");
    }
    if (i < 3) vertex[i] = coordinate;
  }
  return absl::OkStatus();
}

// Exporters write a loose edge as a face of two corners, which has no area.
absl::Status ReadFace(Words corners, Mesh& mesh) {
  if (corners.size() < 2) return Invalid("f needs at least two values");
  if (corners.size() > kMaxCorners) {
    return OverLimit("the face has ", corners.size(), " corners; the limit is ",
                     kMaxCorners);
  }
  mesh.triangle_count += std::max<size_t>(corners.size(), 3) - 2;
  if (mesh.triangle_count > kMaxTriangles) {
    return OverLimit("the mesh passes the limit of ", kMaxTriangles,
                     " triangles");
  }
  std::vector<int64_t>& face = mesh.faces.emplace_back();
  for (const absl::string_view corner : corners) {
    int index = 0;
    if (!absl::SimpleAtoi(corner.substr(0, corner.find('/')), &index)) {
      return IsNo(corner, "vertex number");
    }
    face.push_back(index < 0 ? std::ssize(mesh.vertices) + index : index - 1);
  }
  return absl::OkStatus();
}

absl::Status ReadStatement(absl::string_view keyword, Words values,
                           Mesh& mesh) {
  if (keyword == "v") return ReadVertex(values, mesh);
  if (keyword == "f") return ReadFace(values, mesh);
  if (keyword == "surf") return Invalid("free-form surfaces are not read");
  if (keyword == "call") return Invalid("the files of `call` are not read");
  return std::ranges::count(kPassedOver, keyword) > 0
             ? absl::OkStatus()
             : IsNo(keyword, "OBJ keyword");
}

// The usual libraries take a bad number for 0 and skip a line that they cannot
// read, which would move a wall or leave a hole in it.
absl::StatusOr<Mesh> ReadMesh(absl::string_view text) {
  const std::string lines = WithLfLineEnds(text);
  Mesh mesh;
  std::vector<absl::string_view> words;
  int number = 0;
  for (absl::string_view line : absl::StrSplit(lines, '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
    const bool continues = absl::ConsumeSuffix(&line, "\\");
    // A name that ends in a backslash must not swallow a vertex or a face.
    if (!words.empty() && !IsRead(words.front()) &&
        IsRead(line.substr(0, line.find_first_of(" \t")))) {
      words.clear();
    }
    for (const absl::string_view word :
         absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
      words.push_back(word);
    }
    if (continues || words.empty()) continue;
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(ReadStatement(words.front(), Words(words).subspan(1), mesh),
                 "line ", number, ": "));
    words.clear();
  }
  if (!words.empty()) return Invalid("line ", number, ": ends in a backslash");
  return mesh;
}

// Cuts off one ear after another, so the notch of a concave face stays open.
absl::StatusOr<std::vector<std::array<Vec3d, 3>>> Triangulate(Polygon face,
                                                              Budget& budget) {
  Vec3d normal;
  for (size_t i = 2; i < face.size(); ++i) {
    normal = normal + Cross(face[i - 1] - face[0], face[i] - face[0]);
  }
  const auto turn = [&](Vec3d a, Vec3d b, Vec3d c) {
    return Dot(Cross(b - a, c - a), normal);
  };
  const auto ear_at = [&](size_t i) -> std::array<Vec3d, 3> {
    return {face[i], face[(i + 1) % face.size()], face[(i + 2) % face.size()]};
  };
  const auto is_ear = [&](const std::array<Vec3d, 3>& ear) {
    const auto is_within = [&](Vec3d p) {
      return std::ranges::count(ear, p) == 0 && turn(ear[0], ear[1], p) >= 0 &&
             turn(ear[1], ear[2], p) >= 0 && turn(ear[2], ear[0], p) >= 0;
    };
    return turn(ear[0], ear[1], ear[2]) >= 0 &&
           std::ranges::none_of(face, is_within);
  };
  std::vector<std::array<Vec3d, 3>> triangles;
  while (face.size() >= 3) {
    size_t i = 0;
    for (; i < face.size(); ++i) {
      if (!budget.Spend(std::ssize(face))) {
        return OverLimit("takes the cutting of faces past the limit of ",
                         Budget::kStepsPerQuery, " steps of work");
      }
      if (is_ear(ear_at(i))) break;
    }
    // A face that crosses itself may have no ear. Any cut then covers too much
    // rather than too little.
    i %= face.size();
    triangles.push_back(ear_at(i));
    face.erase(face.begin() + static_cast<ptrdiff_t>((i + 1) % face.size()));
  }
  return triangles;
}

absl::Status AddFace(const Mesh& mesh, uint32_t number, solids::Mesh& into,
                     Budget& budget) {
  Polygon face;
  for (const int64_t index : mesh.faces[number]) {
    if (index < 0 || index >= std::ssize(mesh.vertices)) {
      return Invalid("names a vertex that does not exist");
    }
    face.push_back(mesh.vertices[index]);
  }
  HULLCAST_ASSIGN_OR_RETURN(const auto triangles,
                            Triangulate(std::move(face), budget));
  for (const auto& triangle : triangles) {
    const auto first = static_cast<uint32_t>(into.vertices.size());
    for (const Vec3d& corner : triangle) {
      into.vertices.push_back(corner.As<float>());
    }
    into.triangles.push_back({{first, first + 1, first + 2}, number, 0});
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Map> ParseObjMap(absl::string_view text) {
  HULLCAST_ASSIGN_OR_RETURN(const Mesh mesh, ReadMesh(text));
  solids::World::Parts parts = {.rules = {.up = UpAxis::kZ}};
  solids::Mesh triangles;
  triangles.parts.push_back({.contents = 1});
  Budget budget;
  for (uint32_t face = 0; face < mesh.faces.size(); ++face) {
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(AddFace(mesh, face, triangles, budget), "face ", face, " "));
  }
  parts.solids.Add(std::move(triangles));
  if (parts.solids.empty()) return Invalid("has no faces");
  return MakeSolidMap(std::move(parts));
}

}  // namespace hullcast::maps
