// Wavefront OBJ. The usual libraries take a bad number for 0 and skip a line
// that they cannot read, which would move a wall or leave a hole in it.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "core/maps/mesh/formats.h"
#include "core/maps/scanning.h"

namespace hullcast::maps::mesh {
namespace {

// Statements that make no surface. Any other might be a damaged `v` or `f`.
constexpr absl::string_view kPassedOver[] = {
    "vt",       "vn",         "s",         "mtllib", "l",     "p",
    "vp",       "vc",         "vw",        "t",      "mg",    "usemap",
    "maplib",   "lod",        "bevel",     "con",    "end",   "c_interp",
    "d_interp", "shadow_obj", "trace_obj", "ctech",  "stech", "cstype",
    "deg",      "bmat",       "step",      "curv",   "curv2", "parm",
    "trim",     "hole",       "scrv",      "sp"};

using Words = absl::Span<const absl::string_view>;

bool IsGeometry(absl::string_view keyword) {
  return keyword == "v" || keyword == "f";
}

bool IsName(absl::string_view keyword) {
  return keyword == "o" || keyword == "g" || keyword == "usemtl";
}

// Within a word of a name, as in Material_#25, a # starts no comment.
absl::string_view WithoutComment(absl::string_view line) {
  size_t hash = line.find('#');
  if (hash == absl::string_view::npos) return line;
  if (absl::string_view rest = line; IsName(TakeWord(rest))) {
    while (hash != absl::string_view::npos &&
           !absl::ascii_isspace(line[hash - 1])) {
      hash = line.find('#', hash + 1);
    }
  }
  return line.substr(0, hash);
}

// A face may name a vertex that comes later, so faces are added at the end.
class ObjReader {
 public:
  explicit ObjReader(const ReadOptions& options) : builder_(options) {}

  absl::Status ReadStatement(absl::string_view keyword, Words values) {
    if (keyword == "v") return ReadVertex(values);
    if (keyword == "f") return ReadFace(values);
    if (IsName(keyword)) {
      SetName(keyword, values);
      return absl::OkStatus();
    }
    if (keyword == "surf") return Invalid("free-form surfaces are not read");
    if (keyword == "call") return Invalid("the files of `call` are not read");
    return std::ranges::count(kPassedOver, keyword) > 0
               ? absl::OkStatus()
               : NotA(keyword, "OBJ keyword");
  }

  absl::StatusOr<Map> Finish() && {
    HULLCAST_RETURN_IF_ERROR(builder_.Reserve(0, triangle_count_));
    HULLCAST_RETURN_IF_ERROR(AddFaces(std::move(parts_)));
    return std::move(builder_).Build({});
  }

 private:
  struct Part {
    uint32_t node = Builder::kRoot;
    absl::string_view material;
    // For each face, the number of its corners and then their vertices.
    std::vector<uint32_t> faces{};
  };

  void SetName(absl::string_view keyword, Words values) {
    starts_part_ = true;
    if (keyword == "usemtl") {
      material_ = *materials_.insert(absl::StrJoin(values, " ")).first;
      return;
    }
    node_.reset();
    if (keyword == "g") {
      groups_.assign(values.begin(), values.end());
    } else {
      object_ = absl::StrJoin(values, " ");
      object_node_.reset();
      groups_.clear();
    }
  }

  // Values after the third are a weight or a colour.
  absl::Status ReadVertex(Words values) {
    if (values.size() < 3) return Invalid("v needs at least three values");
    Vec3d vertex;
    for (int i = 0; i < std::ssize(values); ++i) {
      double value = 0;
      if (!absl::SimpleAtod(values[i], &value) || !std::isfinite(value)) {
        return NotA(values[i], "coordinate");
      }
      if (i < 3) vertex[i] = value;
    }
    return builder_.AddVertex(vertex);
  }

  // Exporters write a loose edge as a face of two corners, which has no area.
  absl::Status ReadFace(Words corners) {
    if (corners.size() < 2) return Invalid("f needs at least two values");
    HULLCAST_RETURN_IF_ERROR(CheckCorners(corners.size()));
    triangle_count_ += std::max<size_t>(corners.size(), 3) - 2;
    HULLCAST_RETURN_IF_ERROR(CheckTriangles(triangle_count_));
    if (std::exchange(starts_part_, false)) {
      HULLCAST_RETURN_IF_ERROR(StartPart());
    }
    std::vector<uint32_t>& faces = parts_.back().faces;
    faces.push_back(corners.size());
    for (const absl::string_view corner : corners) {
      int index = 0;
      if (!absl::SimpleAtoi(corner.substr(0, corner.find('/')), &index)) {
        return NotA(corner, "vertex number");
      }
      // A number before the first vertex wraps round, to one after the last.
      faces.push_back(index < 0 ? builder_.vertex_count() + index : index - 1);
    }
    return absl::OkStatus();
  }

  // An object is a node, and its groups are its children. One `g` may name
  // several groups, or one with spaces in its name.
  absl::Status StartPart() {
    if (!object_node_) {
      HULLCAST_ASSIGN_OR_RETURN(object_node_, FindOrAdd({.name = object_}));
    }
    if (!node_) {
      const std::string name = absl::StrJoin(groups_, " ");
      HULLCAST_ASSIGN_OR_RETURN(node_,
                                FindOrAdd({name, groups_, *object_node_}));
    }
    parts_.push_back({*node_, material_});
    return CheckParts(parts_.size());
  }

  // A name that comes again continues its node.
  absl::StatusOr<uint32_t> FindOrAdd(const Builder::Node& node) {
    if (node.name.empty()) return node.parent;
    uint32_t& number = nodes_[{node.parent, std::string(node.name)}];
    if (number == Builder::kRoot) {
      HULLCAST_ASSIGN_OR_RETURN(number, builder_.AddNode(node));
    }
    return number;
  }

  absl::Status AddFaces(std::vector<Part> parts) {
    for (Part& part : parts) {
      HULLCAST_RETURN_IF_ERROR(
          builder_.StartPart({.node = part.node, .material = part.material}));
      const std::vector<uint32_t> faces = std::move(part.faces);
      for (size_t i = 0; i < faces.size(); i += faces[i] + 1) {
        HULLCAST_RETURN_IF_ERROR(builder_.AddFace({&faces[i + 1], faces[i]}));
      }
    }
    return absl::OkStatus();
  }

  Builder builder_;
  std::vector<Part> parts_;
  uint64_t triangle_count_ = 0;
  // By parent and name.
  std::map<std::pair<uint32_t, std::string>, uint32_t> nodes_;
  std::set<std::string> materials_;

  std::string object_;
  std::vector<absl::string_view> groups_;
  absl::string_view material_;
  // The nodes of those names, once a face has needed them.
  std::optional<uint32_t> object_node_;
  std::optional<uint32_t> node_;
  bool starts_part_ = true;
};

}  // namespace

absl::StatusOr<Map> ParseObj(absl::string_view text,
                             const ReadOptions& options) {
  ObjReader reader(options);
  std::vector<absl::string_view> words;
  int64_t number = 0;
  while (!text.empty()) {
    ++number;
    absl::string_view line =
        absl::StripAsciiWhitespace(WithoutComment(TakeLine(text)));
    const bool continues = absl::ConsumeSuffix(&line, "\\");
    absl::string_view word = TakeWord(line);
    // A name that ends in a backslash must not swallow a vertex or a face.
    const bool interrupts =
        !words.empty() && !IsGeometry(words.front()) && IsGeometry(word);
    const auto read_statement = [&] {
      const absl::Status status =
          reader.ReadStatement(words.front(), Words(words).subspan(1));
      words.clear();
      return Prefixed(status, "line ", number, ": ");
    };
    if (interrupts) HULLCAST_RETURN_IF_ERROR(read_statement());
    for (; !word.empty(); word = TakeWord(line)) words.push_back(word);
    if (continues && text.empty() && !words.empty()) {
      return Invalid("line ", number, ": ends in a backslash");
    }
    if (!continues && !words.empty()) {
      HULLCAST_RETURN_IF_ERROR(read_statement());
    }
  }
  return std::move(reader).Finish();
}

}  // namespace hullcast::maps::mesh
