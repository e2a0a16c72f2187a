#include <algorithm>
#include <array>
#include <bitset>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/planar/formats.h"
#include "core/maps/planar/shapes.h"
#include "nlohmann/json.hpp"

namespace hullcast::maps {
namespace {

using Json = nlohmann::json;

// Room for collections at their limit, and for any sensible properties.
constexpr size_t kMaxJsonDepth = 256;

// White space, and the record separator of RFC 8142.
constexpr absl::string_view kBetweenTexts = " \t\r\n\x1e";

size_t LineAt(absl::string_view text, size_t offset) {
  return std::ranges::count(WithLfLineEnds(text.substr(0, offset)), '\n') + 1;
}

// Where the JSON text that starts at `start` ends: after the bracket that
// closes its first, or else at the end of `text`.
//
// Refuses what the library would take badly. It spends 70 bytes on each open
// bracket, stops at a NUL, and keeps only the last of a repeated member.
absl::StatusOr<size_t> FindEnd(absl::string_view text, size_t start) {
  constexpr std::array<absl::string_view, 4> kMembers = {
      R"("features")", R"("geometry")", R"("geometries")", R"("coordinates")"};
  // For each open bracket, which of those members it has had.
  std::vector<std::bitset<kMembers.size()>> open;
  size_t string_start = 0;
  absl::string_view last_string;
  bool in_string = false;
  for (size_t i = start; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') {
      ++i;
    } else if (c == '"') {
      in_string = !in_string;
      if (in_string) string_start = i;
      last_string = text.substr(string_start, i + 1 - string_start);
    } else if (in_string) {
      continue;
    } else if (c == '\0') {
      return Invalid("not valid JSON: it has a NUL byte; save it as UTF-8");
    } else if (c == '[' || c == '{') {
      if (open.size() == kMaxJsonDepth) {
        return OverLimit("the JSON nests deeper than the limit of ",
                         kMaxJsonDepth);
      }
      open.emplace_back();
    } else if ((c == ']' || c == '}') && !open.empty()) {
      open.pop_back();
      if (open.empty()) return i + 1;
    } else if (c == ':' && !open.empty()) {
      const size_t member =
          std::ranges::find(kMembers, last_string) - kMembers.begin();
      if (member == kMembers.size()) continue;
      if (open.back()[member]) {
        return Invalid("line ", LineAt(text, i), ": ", last_string,
                       " is given twice in one object");
      }
      open.back().set(member);
    }
  }
  return text.size();
}

absl::StatusOr<Json> ParseJson(absl::string_view text) {
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    constexpr size_t kMaxQuoted = 300;  // The message quotes the last token.
    return Invalid("not valid JSON: ",
                   absl::string_view(error.what()).substr(0, kMaxQuoted));
  }
}

// Calls `visit` for each JSON text of a sequence, of which there must be one or
// more. In a sequence of several, an error says where its text starts.
absl::Status ForEachText(absl::string_view text,
                         absl::FunctionRef<absl::Status(const Json&)> visit) {
  const auto skip_gap = [&](size_t from) {
    return std::min(text.find_first_not_of(kBetweenTexts, from), text.size());
  };
  size_t start = skip_gap(0);
  do {
    HULLCAST_ASSIGN_OR_RETURN(const size_t end, FindEnd(text, start));
    const absl::StatusOr<Json> root =
        ParseJson(text.substr(start, end - start));
    absl::Status status = root.ok() ? visit(*root) : root.status();
    const size_t next = skip_gap(end);
    if (!status.ok()) {
      if (start == 0 && next == text.size()) return status;
      return Prefixed(status, "the text that starts on line ",
                      LineAt(text, start), ": ");
    }
    start = next;
  } while (start < text.size());
  return absl::OkStatus();
}

// Null if there is no such member.
const Json& Member(const Json& object, const char* key) {
  static const Json null;
  const auto found = object.find(key);
  return found == object.end() ? null : *found;
}

// In lower case.
std::string TypeOf(const Json& object) {
  const Json& type = Member(object, "type");
  return type.is_string() ? absl::AsciiStrToLower(type.get<std::string>()) : "";
}

std::string NameOf(const Json& feature) {
  const Json& properties = Member(feature, "properties");
  for (const Json* name :
       {&Member(feature, "id"), &Member(properties, "name"),
        &Member(properties, "id"), &Member(properties, "@id")}) {
    if (name->is_string()) return name->get<std::string>();
    if (name->is_number()) return name->dump();
  }
  return "";
}

absl::Status ForEach(const Json& array, const char* name,
                     absl::FunctionRef<absl::Status(const Json&)> visit) {
  if (!array.is_array()) return Invalid(name, " must be an array");
  for (const Json& item : array) HULLCAST_RETURN_IF_ERROR(visit(item));
  return absl::OkStatus();
}

absl::StatusOr<Point2> ReadPosition(const Json& position) {
  if (!position.is_array() || position.size() < 2 || !position[0].is_number() ||
      !position[1].is_number()) {
    return Invalid("a position must be an array of at least two numbers");
  }
  const Point2 point = {position[0].get<double>(), position[1].get<double>()};
  if (bezier::InRange(point)) return point;
  return Invalid("coordinates must be no larger than ", bezier::kMaxCoordinate);
}

absl::StatusOr<std::vector<Point2>> ReadPositions(const Json& positions) {
  std::vector<Point2> points;
  HULLCAST_RETURN_IF_ERROR(
      ForEach(positions, "coordinates", [&](const Json& position) {
        HULLCAST_ASSIGN_OR_RETURN(points.emplace_back(),
                                  ReadPosition(position));
        return absl::OkStatus();
      }));
  return points;
}

absl::Status AddGeometry(const Json& geometry, int depth, Shapes& shapes) {
  if (depth > kMaxShapeNesting) {
    return OverLimit("collections nest deeper than the limit of ",
                     kMaxShapeNesting);
  }
  const auto add_point = [&](const Json& position) {
    if (position.is_array() && position.empty()) return absl::OkStatus();
    HULLCAST_ASSIGN_OR_RETURN(const Point2 point, ReadPosition(position));
    return shapes.AddLine({point});
  };
  const auto add_line = [&](const Json& line) {
    HULLCAST_ASSIGN_OR_RETURN(const auto points, ReadPositions(line));
    return shapes.AddLine(points);
  };
  const auto add_polygon = [&](const Json& rings) {
    shapes.StartPolygon();
    return ForEach(rings, "coordinates", [&](const Json& ring) {
      HULLCAST_ASSIGN_OR_RETURN(const auto points, ReadPositions(ring));
      return shapes.AddRing(points);
    });
  };

  const std::string type = TypeOf(geometry);
  const Json& parts = Member(geometry, "coordinates");
  if (type == "point") return add_point(parts);
  if (type == "linestring") return add_line(parts);
  if (type == "polygon") return add_polygon(parts);
  if (type == "multipoint") return ForEach(parts, "coordinates", add_point);
  if (type == "multilinestring") return ForEach(parts, "coordinates", add_line);
  if (type == "multipolygon") return ForEach(parts, "coordinates", add_polygon);
  if (type == "geometrycollection") {
    return ForEach(
        Member(geometry, "geometries"), "geometries",
        [&](const Json& part) { return AddGeometry(part, depth + 1, shapes); });
  }
  return Invalid("type \"", absl::CHexEscape(type.substr(0, 40)),
                 "\" is no GeoJSON geometry");
}

// A Feature, or a bare geometry.
absl::Status AddFeature(const Json& feature, Shapes& shapes) {
  shapes.StartFeature(NameOf(feature));
  if (!feature.contains("geometry")) {
    if (TypeOf(feature) == "feature") return Invalid("geometry is missing");
    return AddGeometry(feature, 0, shapes);
  }
  const Json& geometry = Member(feature, "geometry");
  return geometry.is_null() ? absl::OkStatus()
                            : AddGeometry(geometry, 0, shapes);
}

// A FeatureCollection, or whatever AddFeature() takes.
absl::Status AddRoot(const Json& root, Shapes& shapes) {
  if (!root.is_object()) {
    return Invalid("expected an object such as a FeatureCollection, not this ",
                   root.type_name());
  }
  if (TypeOf(root) != "featurecollection") return AddFeature(root, shapes);
  size_t index = 0;
  return ForEach(Member(root, "features"), "features", [&](const Json& each) {
    return Prefixed(AddFeature(each, shapes), "features[", index++, "]: ");
  });
}

}  // namespace

bool LooksLikeGeoJson(absl::string_view text) {
  if (!absl::StrContains(text, "\"coordinates\"") &&
      !absl::StrContains(text, "\"FeatureCollection\"")) {
    return false;
  }
  bool has_type = false;
  const absl::Status status = ForEachText(text, [&](const Json& root) {
    const std::string type = TypeOf(root);
    has_type |= std::ranges::any_of(
        std::array{"feature", "collection", "point", "linestring", "polygon"},
        [&](const char* end) { return absl::EndsWith(type, end); });
    return absl::OkStatus();
  });
  return has_type || !status.ok();
}

absl::StatusOr<bezier::Layout> ParseGeoJson(absl::string_view text) {
  Shapes shapes;
  HULLCAST_RETURN_IF_ERROR(ForEachText(
      text, [&](const Json& root) { return AddRoot(root, shapes); }));
  return std::move(shapes).Finish();
}

}  // namespace hullcast::maps
