#include "core/maps/mesh/dae.h"

#include <array>
#include <cmath>
#include <map>
#include <sstream>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "boost/property_tree/xml_parser.hpp"
#include "core/base/status.h"
#include "core/maps/mesh/transform.h"
#include "core/maps/scanning.h"

namespace hullcast::maps::mesh {
namespace {

namespace xml = boost::property_tree::xml_parser;
using Element = boost::property_tree::ptree;

std::string TextAt(const Element& element, const char* path,
                   const std::string& fallback = "") {
  const auto found = element.get_child_optional(path);
  return found ? found->data() : fallback;
}

// Assimp takes a comma for a decimal point, as some exporters write it.
absl::StatusOr<double> ParseDecimal(absl::string_view word) {
  return ParseNumber(absl::StrReplaceAll(word, {{",", "."}}));
}

template <size_t kCount>
absl::StatusOr<std::array<double, kCount>> ParseDecimals(
    absl::string_view text) {
  std::array<double, kCount> values{};
  for (double& value : values) {
    HULLCAST_ASSIGN_OR_RETURN(value, ParseDecimal(TakeWord(text)));
  }
  return values;
}

absl::Status CheckMatrix(absl::string_view text) {
  HULLCAST_ASSIGN_OR_RETURN(const auto m, ParseDecimals<16>(text));
  return CheckLastRow({m[12], m[13], m[14]}, m[15]);
}

// Assimp assumes an axis of length 1, and any other stretches the node.
absl::Status NormalizeRotation(std::string& text) {
  HULLCAST_ASSIGN_OR_RETURN(const auto values, ParseDecimals<4>(text));
  const auto [x, y, z, degrees] = values;
  const double length = std::hypot(x, y, z);
  if (length == 0 && degrees != 0) return Invalid("has no axis");
  if (length == 0) return absl::OkStatus();
  text = absl::StrFormat("%.9f %.9f %.9f %.9f", x / length, y / length,
                         z / length, degrees);
  return absl::OkStatus();
}

// Assimp takes any other spelling for Y_UP.
absl::Status NormalizeUpAxis(std::string& text) {
  absl::AsciiStrToUpper(&text);
  if (text.empty() || text == "X_UP" || text == "Y_UP" || text == "Z_UP") {
    return absl::OkStatus();
  }
  return NotA(text, "<up_axis>");
}

bool HoldsFaces(absl::string_view tag) {
  return tag == "triangles" || tag == "polylist" || tag == "polygons" ||
         tag == "trifans" || tag == "tristrips";
}

// Whether geometry may lie within an element with this tag.
bool LeadsToGeometry(absl::string_view tag) {
  return tag == "library_geometries" || tag == "geometry" ||
         tag == "library_visual_scenes" || tag == "visual_scene" ||
         tag == "library_nodes" || tag == "node";
}

class Preparer {
 public:
  explicit Preparer(Element& root) : root_(root) {}

  absl::Status Run() {
    HULLCAST_RETURN_IF_ERROR(Visit("", "COLLADA", root_));
    for (const Element* asset : inner_assets_) {
      HULLCAST_RETURN_IF_ERROR(CheckInnerAsset(*asset));
    }
    for (const std::string& id : shown_geometries_) {
      // Assimp reports one that is missing.
      const auto found = geometries_.find(id);
      if (found == geometries_.end()) continue;
      for (const char* kind : {"brep", "convex_mesh"}) {
        if (found->second->count(kind) == 0) continue;
        return Invalid("the geometry \"", id, "\" is a <", kind,
                       ">, which is not read");
      }
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Visit(absl::string_view parent, absl::string_view tag,
                     Element& element) {
    absl::StripAsciiWhitespace(&element.data());
    for (auto& [child_tag, child] : element) {
      if (child_tag == "<xmlattr>" || child_tag == "extra") continue;
      HULLCAST_RETURN_IF_ERROR(Visit(tag, child_tag, child));
    }
    if (parent == "node") HULLCAST_RETURN_IF_ERROR(VisitInNode(tag, element));
    if (tag == "up_axis") return NormalizeUpAxis(element.data());
    if (tag == "asset" && LeadsToGeometry(parent)) {
      inner_assets_.push_back(&element);
    } else if (tag == "geometry") {
      const std::string id = TextAt(element, "<xmlattr>.id");
      const auto [first, is_new] = geometries_.emplace(id, &element);
      if (!is_new && !id.empty() && *first->second != element) {
        return Invalid("two geometries have the id \"", id, "\"");
      }
    } else if (HoldsFaces(tag) && !TextAt(element, "p").empty() &&
               ParseNumber(TextAt(element, "<xmlattr>.count")).value_or(0) <
                   1) {
      return Invalid("a <", tag, "> has faces, but no `count` of them");
    }
    return absl::OkStatus();
  }

  absl::Status VisitInNode(absl::string_view tag, Element& element) {
    if (tag == "rotate") {
      return Prefixed(NormalizeRotation(element.data()), "a <rotate> ");
    }
    if (tag == "matrix") {
      return Prefixed(CheckMatrix(element.data()), "a <matrix> ");
    }
    if (tag == "skew") {
      return Invalid("<skew> is not read; export transforms as matrices");
    }
    if (tag != "instance_node" && tag != "instance_geometry") {
      return absl::OkStatus();
    }
    const std::string url = TextAt(element, "<xmlattr>.url");
    if (!url.starts_with('#')) {
      return Invalid("<", tag, "> names \"", url,
                     "\", which is not in this file");
    }
    if (tag == "instance_geometry") shown_geometries_.push_back(url.substr(1));
    return absl::OkStatus();
  }

  // Assimp reads only the unit and up axis of the whole document.
  absl::Status CheckInnerAsset(const Element& asset) const {
    const std::string up = TextAt(root_, "asset.up_axis", "Y_UP");
    const std::string unit = TextAt(root_, "asset.unit.<xmlattr>.meter", "1");
    if (TextAt(asset, "up_axis", up) == up &&
        ParseDecimal(TextAt(asset, "unit.<xmlattr>.meter", unit)) ==
            ParseDecimal(unit)) {
      return absl::OkStatus();
    }
    return Invalid("a part of it has its own <unit> or <up_axis>, which is ",
                   "not read");
  }

  Element& root_;
  std::map<std::string, const Element*> geometries_;
  // The ids of those that nodes show.
  std::vector<std::string> shown_geometries_;
  std::vector<const Element*> inner_assets_;
};

}  // namespace

absl::StatusOr<std::string> PrepareDae(const std::string& text) {
  Element document;
  try {
    std::istringstream in(text);
    xml::read_xml(in, document, xml::no_comments);
  } catch (const xml::xml_parser_error& fault) {
    return Invalid("is not valid XML: line ", fault.line(), ": ",
                   fault.message());
  }
  const auto root = document.get_child_optional("COLLADA");
  if (!root) return Invalid("is not valid DAE: it has no <COLLADA>");
  HULLCAST_RETURN_IF_ERROR(Preparer(*root).Run());
  std::ostringstream out;
  // A stream would otherwise hide a lack of memory, and end early.
  out.exceptions(std::ios::badbit);
  xml::write_xml(out, document);
  return std::move(out).str();
}

}  // namespace hullcast::maps::mesh
