// PLY, text or binary. Assimp makes up the faces of a file that is cut short,
// and rounds surveyed coordinates to floats before `origin` can apply.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/mesh/formats.h"
#include "core/maps/scanning.h"

namespace hullcast::maps::mesh {
namespace {

struct Type {
  absl::string_view name;
  absl::string_view other_name;
  size_t size;
  double (*load)(const char*);
};

template <typename T>
constexpr Type TypeOf(absl::string_view name, absl::string_view other_name) {
  return {name, other_name, sizeof(T),
          [](const char* bytes) -> double { return LoadValue<T>(bytes); }};
}

constexpr Type kTypes[] = {
    TypeOf<int8_t>("char", "int8"),    TypeOf<uint8_t>("uchar", "uint8"),
    TypeOf<int16_t>("short", "int16"), TypeOf<uint16_t>("ushort", "uint16"),
    TypeOf<int32_t>("int", "int32"),   TypeOf<uint32_t>("uint", "uint32"),
    TypeOf<float>("float", "float32"), TypeOf<double>("double", "float64")};

// What a property is read for. The first three are the axes.
enum class Role { kX, kY, kZ, kCorners, kNone };

struct Property {
  const Type* count_type = nullptr;  // Null unless it is a list.
  const Type* type = nullptr;
  Role role = Role::kNone;
};

struct Element {
  bool Has(Role role) const {
    return std::ranges::count(properties, role, &Property::role) == 1;
  }

  std::string name;
  uint32_t count = 0;
  std::vector<Property> properties{};
};

std::string TakeKeyword(absl::string_view& line) {
  return absl::AsciiStrToLower(TakeWord(line));
}

absl::StatusOr<const Type*> FindType(absl::string_view word) {
  for (const Type& type : kTypes) {
    if (word == type.name || word == type.other_name) return &type;
  }
  return NotA(word, "PLY type");
}

absl::Status ReadProperty(absl::string_view line, Element& element) {
  Property& property = element.properties.emplace_back();
  std::string type = TakeKeyword(line);
  const bool is_list = type == "list";
  if (is_list) {
    HULLCAST_ASSIGN_OR_RETURN(property.count_type, FindType(TakeKeyword(line)));
    type = TakeKeyword(line);
  }
  HULLCAST_ASSIGN_OR_RETURN(property.type, FindType(type));
  const std::string name = TakeKeyword(line);
  if (element.name == "vertex" && !is_list &&
      (name == "x" || name == "y" || name == "z")) {
    property.role = static_cast<Role>(name[0] - 'x');
  } else if (element.name == "face" && is_list &&
             (name == "vertex_indices" || name == "vertex_index")) {
    property.role = Role::kCorners;
  }
  return absl::OkStatus();
}

class PlyReader {
 public:
  PlyReader(absl::string_view bytes, Builder& builder)
      : bytes_(bytes), rest_(bytes), builder_(builder) {}

  absl::Status Read() {
    if (TakeKeyword(rest_) != "ply") return Invalid("is no PLY file");
    for (bool more = true; more;) {
      if (rest_.empty()) return Invalid("is cut short, in its header");
      const absl::string_view line = TakeHeaderLine();
      more = !absl::StartsWithIgnoreCase(absl::StripAsciiWhitespace(line),
                                         "end_header");
      if (more) {
        HULLCAST_RETURN_IF_ERROR(OnLine(ReadHeaderLine(line), bytes_, line));
      }
    }
    if (format_.empty()) return Invalid("its header has no `format`");
    HULLCAST_RETURN_IF_ERROR(builder_.StartPart({}));
    for (const Element& element : elements_) {
      HULLCAST_RETURN_IF_ERROR(ReadElement(element));
    }
    if (!absl::StripLeadingAsciiWhitespace(rest_).empty()) {
      return Invalid("holds more than its header says");
    }
    if (format_ == "ascii" && rest_.empty() && MayEndInHalfAnIndex()) {
      return Invalid("may be cut short: its last line has no line end");
    }
    return absl::OkStatus();
  }

 private:
  // Binary data may start with LF, so a header's CR takes the next byte along
  // only if its first line did too.
  absl::string_view TakeHeaderLine() {
    const absl::string_view before = rest_;
    const absl::string_view line = TakeLine(rest_);
    const size_t end_size = before.size() - rest_.size() - line.size();
    if (line_end_size_ == 0) line_end_size_ = end_size;
    rest_ = before.substr(line.size() + std::min(end_size, line_end_size_));
    return line;
  }

  absl::Status ReadHeaderLine(absl::string_view line) {
    const std::string keyword = TakeKeyword(line);
    if (keyword == "format") {
      format_ = TakeKeyword(line);
      is_text_ = format_ == "ascii";
      is_big_endian_ = format_ == "binary_big_endian";
      if (!is_text_ && !is_big_endian_ && format_ != "binary_little_endian") {
        return NotA(format_, "PLY format");
      }
    } else if (keyword == "element") {
      elements_.push_back({.name = TakeKeyword(line)});
      const absl::string_view count = TakeWord(line);
      if (!absl::SimpleAtoi(count, &elements_.back().count)) {
        return NotA(count, "count");
      }
    } else if (keyword == "property" && !elements_.empty()) {
      return ReadProperty(line, elements_.back());
    } else if (!keyword.empty() && keyword != "comment" &&
               keyword != "obj_info") {
      return NotA(keyword, "PLY keyword");
    }
    return absl::OkStatus();
  }

  absl::Status ReadElement(const Element& element) {
    if (element.count == 0) return absl::OkStatus();
    if (element.name == "tristrips") {
      return Invalid("has `tristrips`, which are not read; save it with faces");
    }
    const bool is_vertex = element.name == "vertex";
    const bool is_face = element.name == "face";
    if (is_vertex && !(element.Has(Role::kX) && element.Has(Role::kY) &&
                       element.Has(Role::kZ))) {
      return Invalid("its vertices need one each of x, y and z");
    }
    if (is_face && !element.Has(Role::kCorners)) {
      return Invalid("its faces need one list of `vertex_indices`");
    }
    for (uint32_t i = 0; i < element.count && !element.properties.empty();
         ++i) {
      absl::Status status = ReadRecord(element);
      if (status.ok() && is_vertex) status = builder_.AddVertex(vertex_);
      HULLCAST_RETURN_IF_ERROR(Prefixed(status, element.name, " ", i, ": "));
      if (is_face) HULLCAST_RETURN_IF_ERROR(builder_.AddFace(corners_));
    }
    return absl::OkStatus();
  }

  absl::Status ReadRecord(const Element& element) {
    corners_.clear();
    for (const Property& property : element.properties) {
      uint32_t count = 1;
      if (property.count_type != nullptr) {
        HULLCAST_ASSIGN_OR_RETURN(count, TakeIndex(*property.count_type));
      }
      if (property.role == Role::kCorners) {
        HULLCAST_RETURN_IF_ERROR(CheckCorners(count));
        corners_.resize(count);
        for (uint32_t& corner : corners_) {
          HULLCAST_ASSIGN_OR_RETURN(corner, TakeIndex(*property.type));
        }
        continue;
      }
      for (uint32_t i = 0; i < count; ++i) {
        HULLCAST_ASSIGN_OR_RETURN(const double value, Take(*property.type));
        if (property.role != Role::kNone) {
          vertex_[static_cast<int>(property.role)] = value;
        }
      }
    }
    return absl::OkStatus();
  }

  absl::StatusOr<double> Take(const Type& type) {
    if (is_text_) return ParseNumber(TakeWord(rest_));
    if (rest_.size() < type.size) return Invalid("is cut short");
    std::array<char, sizeof(double)> bytes{};
    std::copy_n(rest_.data(), type.size, bytes.data());
    if (is_big_endian_) std::reverse(bytes.data(), bytes.data() + type.size);
    rest_.remove_prefix(type.size);
    return type.load(bytes.data());
  }

  absl::StatusOr<uint32_t> TakeIndex(const Type& type) {
    HULLCAST_ASSIGN_OR_RETURN(const double value, Take(type));
    if (value >= 0 && value <= UINT32_MAX && value == std::floor(value)) {
      return static_cast<uint32_t>(value);
    }
    return Invalid(value, " is no count or vertex number");
  }

  // Whether the last vertex number could have had another digit.
  bool MayEndInHalfAnIndex() const {
    return !corners_.empty() && corners_.back() != 0 &&
           corners_.back() * 10 < builder_.vertex_count();
  }

  absl::string_view bytes_;
  absl::string_view rest_;
  Builder& builder_;

  size_t line_end_size_ = 0;
  std::string format_;
  bool is_text_ = false;
  bool is_big_endian_ = false;
  std::vector<Element> elements_;

  // Of the latest record.
  Vec3d vertex_;
  std::vector<uint32_t> corners_;
};

}  // namespace

absl::StatusOr<Conventions> ReadPly(absl::string_view bytes, Builder& builder) {
  HULLCAST_RETURN_IF_ERROR(
      PlyReader(absl::StripPrefix(bytes, kByteOrderMark), builder).Read());
  return Conventions{};
}

}  // namespace hullcast::maps::mesh
