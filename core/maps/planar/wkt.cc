#include <algorithm>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/planar/formats.h"
#include "core/maps/planar/shapes.h"

namespace hullcast::maps {
namespace {

class WktParser {
 public:
  explicit WktParser(absl::string_view text) : text_(text), rest_(text) {}

  absl::StatusOr<bezier::Layout> Parse() && {
    do {
      shapes_.StartFeature("");
      if (Accept("SRID")) {
        if (!Accept("=") || !Number().ok() || !Accept(";")) {
          return Expected("`SRID=number;`");
        }
      }
      HULLCAST_RETURN_IF_ERROR(Geometry(0));
      if (!Accept(";")) Accept(",");
      SkipSpace();
    } while (!rest_.empty());
    return std::move(shapes_).Finish();
  }

 private:
  void SkipSpace() { rest_ = absl::StripLeadingAsciiWhitespace(rest_); }

  bool Accept(absl::string_view token) {
    SkipSpace();
    if (!absl::StartsWithIgnoreCase(rest_, token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  absl::Status Expected(absl::string_view what) const {
    constexpr size_t kQuoted = 24;
    const absl::string_view done = text_.substr(0, text_.size() - rest_.size());
    const absl::string_view next =
        rest_.substr(0, std::min(kQuoted, rest_.find_first_of("\r\n")));
    return Invalid("line ", std::ranges::count(done, '\n') + 1, ": expected ",
                   what, ", found ",
                   rest_.empty()
                       ? "the end of the file"
                       : absl::StrCat("`", absl::CHexEscape(next), "`"));
  }

  absl::StatusOr<double> Number() {
    Accept("+");
    double value = 0;
    const auto [end, error] =
        absl::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const size_t length = end - rest_.data();
    // Without this, "1.5.2" or "1-2" would pass for two numbers.
    const bool ends_cleanly = length == rest_.size() ||
                              absl::StrContains(" \t\r\n,);", rest_[length]);
    if (error == std::errc::invalid_argument || !ends_cleanly) {
      return Expected("a number");
    }
    rest_.remove_prefix(length);
    return value;
  }

  absl::Status Position() {
    const absl::string_view start = rest_;
    HULLCAST_ASSIGN_OR_RETURN(const double x, Number());
    HULLCAST_ASSIGN_OR_RETURN(const double y, Number());
    if (!bezier::InRange({x, y})) {
      rest_ = start;
      return Expected(absl::StrCat("finite coordinates, no larger than ",
                                   bezier::kMaxCoordinate));
    }
    points_.push_back({x, y});

    int ordinates = 2;
    for (SkipSpace(); !rest_.empty() && rest_[0] != ',' && rest_[0] != ')';
         SkipSpace()) {
      if (ordinates++ == 4) return Expected("`,` or `)`");
      HULLCAST_RETURN_IF_ERROR(Number().status());
    }
    // A missing comma would otherwise turn a vertex into a Z and an M.
    if (points_.size() > 1 && ordinates != ordinates_) {
      rest_ = start;
      return Expected(
          absl::StrCat(ordinates_, " numbers, as in the point before"));
    }
    ordinates_ = ordinates;
    return absl::OkStatus();
  }

  // EMPTY, or items in brackets.
  absl::Status List(absl::FunctionRef<absl::Status()> item) {
    if (Accept("EMPTY")) return absl::OkStatus();
    if (!Accept("(")) return Expected("`(` or EMPTY");
    do {
      HULLCAST_RETURN_IF_ERROR(item());
    } while (Accept(","));
    return Accept(")") ? absl::OkStatus() : Expected("`,` or `)`");
  }

  absl::Status Positions() {
    points_.clear();
    return List([&] { return Position(); });
  }

  // Of a line or a ring.
  absl::Status Vertices() {
    SkipSpace();
    const absl::string_view start = rest_;
    HULLCAST_RETURN_IF_ERROR(Positions());
    // Without its comma, a wall would shrink to a point with a Z and an M.
    if (points_.size() != 1 || ordinates_ != 4) return absl::OkStatus();
    rest_ = start;
    return Expected("two points or more, with commas between");
  }

  absl::Status Line() {
    HULLCAST_RETURN_IF_ERROR(Vertices());
    return shapes_.AddLine(points_);
  }

  absl::Status Point() {
    HULLCAST_RETURN_IF_ERROR(Positions());
    return shapes_.AddLine(points_);
  }

  // Within a MULTIPOINT, the brackets round each point are optional.
  absl::Status ListedPoint() {
    SkipSpace();
    if (absl::StartsWith(rest_, "(") ||
        absl::StartsWithIgnoreCase(rest_, "E")) {
      return Point();
    }
    points_.clear();
    HULLCAST_RETURN_IF_ERROR(Position());
    return shapes_.AddLine(points_);
  }

  absl::Status Polygon() {
    shapes_.StartPolygon();
    return List([&] {
      HULLCAST_RETURN_IF_ERROR(Vertices());
      return shapes_.AddRing(points_);
    });
  }

  // A type's name, and what it says of Z and M.
  bool AcceptType(absl::string_view name) {
    if (!Accept(name)) return false;
    Accept("Z");
    Accept("M");
    return true;
  }

  absl::Status Geometry(int depth) {
    if (depth > kMaxShapeNesting) {
      return OverLimit("collections nest deeper than the limit of ",
                       kMaxShapeNesting);
    }
    if (AcceptType("POINT")) return Point();
    if (AcceptType("LINESTRING") || AcceptType("LINEARRING")) return Line();
    if (AcceptType("POLYGON") || AcceptType("TRIANGLE")) return Polygon();
    if (AcceptType("MULTIPOINT")) return List([&] { return ListedPoint(); });
    if (AcceptType("MULTILINESTRING")) return List([&] { return Line(); });
    if (AcceptType("MULTIPOLYGON") || AcceptType("TIN") ||
        AcceptType("POLYHEDRALSURFACE")) {
      return List([&] { return Polygon(); });
    }
    if (AcceptType("GEOMETRYCOLLECTION")) {
      return List([&] { return Geometry(depth + 1); });
    }
    return Expected(
        "a geometry with straight edges, such as POLYGON or LINESTRING");
  }

  const absl::string_view text_;
  absl::string_view rest_;
  Shapes shapes_;
  std::vector<Point2> points_;
  int ordinates_ = 2;
};

}  // namespace

absl::StatusOr<bezier::Layout> ParseWkt(absl::string_view text) {
  return WktParser(text).Parse();
}

}  // namespace hullcast::maps
