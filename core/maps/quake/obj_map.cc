#include "core/maps/quake/obj_map.h"

#include <algorithm>
#include <array>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/base/status.h"
#include "core/maps/quake/game.h"
#include "core/maps/quake/solid_map.h"
#include "core/trace/limits.h"
#include "tiny_obj_loader.h"

namespace hullcast::maps {
namespace {

using trace::Polygon;

// Cutting a face into triangles takes up to the cube of this.
constexpr size_t kMaxCorners = 1024;
constexpr size_t kMaxTriangles = size_t{1} << 21;

struct Mesh {
  std::vector<Vec3d> vertices;
  // Each corner is a vertex's number from 0, and not yet checked.
  std::vector<std::vector<int64_t>> faces;
};

absl::Status CheckStatement(absl::Span<const absl::string_view> words) {
  const absl::string_view keyword = words.front();
  if (keyword == "surf") return Invalid("free-form surfaces are not read");
  if (keyword != "v" && keyword != "f") {
    const bool is_known = std::ranges::all_of(keyword, [](char c) {
      return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '_';
    });
    return is_known ? absl::OkStatus()
                    : Invalid("\"", absl::CHexEscape(keyword.substr(0, 20)),
                              "\" is no OBJ keyword");
  }
  if (words.size() < 4) return Invalid(keyword, " needs at least three values");
  for (const absl::string_view word : words.subspan(1)) {
    float coordinate = 0;
    int index = 0;
    if (keyword == "v"
            ? !absl::SimpleAtof(word, &coordinate) ||
                  !trace::InRange(coordinate)
            : !absl::SimpleAtoi(word.substr(0, word.find('/')), &index)) {
      return Invalid("\"", absl::CHexEscape(word.substr(0, 20)), "\" is no ",
                     keyword == "v" ? "coordinate within the limit of 1e9"
                                    : "vertex number");
    }
  }
  return absl::OkStatus();
}

// The library takes a bad number for 0 and skips a line that it cannot read,
// which would move a wall or leave a hole in it. So it gets only statements
// that have been checked, one to a line and without comments.
absl::StatusOr<std::string> CheckedStatements(absl::string_view text) {
  const std::string lines =
      absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  std::string statements;
  std::vector<absl::string_view> words;
  int number = 0;
  size_t triangles = 0;
  for (absl::string_view line : absl::StrSplit(lines, '\n')) {
    ++number;
    line = absl::StripTrailingAsciiWhitespace(line.substr(0, line.find('#')));
    const bool continues = absl::ConsumeSuffix(&line, "\\");
    for (const absl::string_view word :
         absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
      words.push_back(word);
    }
    if (continues || words.empty()) continue;
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(CheckStatement(words), "line ", number, ": "));
    if (words.front() == "f") triangles += words.size() - 3;
    if (triangles > kMaxTriangles) {
      return OverLimit("has more than the limit of ", kMaxTriangles,
                       " triangles");
    }
    if (words.front() == "v" || words.front() == "f") {
      absl::StrAppend(&statements, absl::StrJoin(words, " "), "\n");
    }
    words.clear();
  }
  if (!words.empty()) return Invalid("line ", number, ": ends in a backslash");
  return statements;
}

Mesh ReadMesh(std::string statements) {
  tinyobj::callback_t callbacks;
  callbacks.vertex_cb = [](void* mesh, float x, float y, float z, float) {
    static_cast<Mesh*>(mesh)->vertices.push_back({x, y, z});
  };
  callbacks.index_cb = [](void* context, tinyobj::index_t* corners, int count) {
    Mesh& mesh = *static_cast<Mesh*>(context);
    std::vector<int64_t>& face = mesh.faces.emplace_back();
    for (const tinyobj::index_t& corner : absl::MakeSpan(corners, count)) {
      const int64_t index = corner.vertex_index;
      face.push_back(index < 0 ? std::ssize(mesh.vertices) + index : index - 1);
    }
  };
  Mesh mesh;
  std::istringstream stream(std::move(statements));
  tinyobj::LoadObjWithCallback(stream, callbacks, &mesh);
  return mesh;
}

// Cuts off one ear after another. The library's own cuts cover the notch of a
// concave quadrilateral, and drop what they cannot cut.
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

absl::Status AddFace(const Mesh& mesh, uint32_t number, trace::SolidSet& solids,
                     Budget& budget) {
  const std::vector<int64_t>& indexes = mesh.faces[number];
  if (indexes.size() > kMaxCorners) {
    return OverLimit("has ", indexes.size(), " corners; the limit is ",
                     kMaxCorners);
  }
  Polygon face;
  for (const int64_t index : indexes) {
    if (index < 0 || index >= std::ssize(mesh.vertices)) {
      return Invalid("names a vertex that does not exist");
    }
    face.push_back(mesh.vertices[index]);
  }
  HULLCAST_ASSIGN_OR_RETURN(const auto triangles,
                            Triangulate(std::move(face), budget));
  for (const auto& triangle : triangles) {
    if (const auto facet = trace::MakeFacet(triangle)) {
      HULLCAST_RETURN_IF_ERROR(AddSolid(
          *facet, {trace::SolidKind::kTriangle, number, 0, quake::kSolid},
          solids));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Map> ParseObjMap(absl::string_view text) {
  HULLCAST_ASSIGN_OR_RETURN(std::string statements, CheckedStatements(text));
  const Mesh mesh = ReadMesh(std::move(statements));
  trace::World::Parts parts;
  Budget budget;
  for (uint32_t face = 0; face < mesh.faces.size(); ++face) {
    HULLCAST_RETURN_IF_ERROR(Prefixed(AddFace(mesh, face, parts.solids, budget),
                                      "face ", face, " "));
  }
  if (parts.solids.empty()) return Invalid("has no faces");
  return MakeSolidMap(std::move(parts));
}

}  // namespace hullcast::maps
