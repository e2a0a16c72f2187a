// STL, binary or text. Assimp loads what there is of a text file that is cut
// short, and rounds it to floats before `origin` can apply.

#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/maps/mesh/formats.h"
#include "core/maps/scanning.h"

namespace hullcast::maps::mesh {
namespace {

// A comment, and the number of facets.
constexpr size_t kHeaderBytes = 84;
// A normal, three corners, and two spare bytes.
constexpr size_t kFacetBytes = 50;

absl::Status ReadBinary(absl::string_view bytes, Builder& builder) {
  if (bytes.size() < kHeaderBytes) return Invalid("is cut short, or is no STL");
  const uint64_t count = LoadValue<uint32_t>(&bytes[kHeaderBytes - 4]);
  HULLCAST_RETURN_IF_ERROR(
      CheckPromisedSize(bytes, kHeaderBytes + count * kFacetBytes));
  HULLCAST_RETURN_IF_ERROR(builder.Reserve(3 * count, count));
  HULLCAST_RETURN_IF_ERROR(builder.StartPart({}));
  for (size_t at = kHeaderBytes; at < bytes.size(); at += kFacetBytes) {
    const auto [a, b, c] =
        LoadValue<solids::Triangle>(&bytes[at + sizeof(Vec3f)]);
    HULLCAST_RETURN_IF_ERROR(
        builder.AddTriangle({a.As<double>(), b.As<double>(), c.As<double>()}));
  }
  return absl::OkStatus();
}

absl::Status Expect(absl::string_view& text,
                    std::initializer_list<absl::string_view> keywords) {
  for (const absl::string_view keyword : keywords) {
    const absl::string_view word = TakeWord(text);
    if (!absl::EqualsIgnoreCase(word, keyword)) {
      return NotA(word, absl::StrCat("`", keyword, "`"));
    }
  }
  return absl::OkStatus();
}

// What follows the word `facet`.
absl::Status ReadFacet(absl::string_view& text, Builder& builder) {
  HULLCAST_RETURN_IF_ERROR(Expect(text, {"normal"}));
  // The normal is not needed, and exporters spell an undefined one many ways.
  for (int i = 0; i < 3; ++i) TakeWord(text);
  HULLCAST_RETURN_IF_ERROR(Expect(text, {"outer", "loop"}));
  std::array<Vec3d, 3> corners;
  for (Vec3d& corner : corners) {
    HULLCAST_RETURN_IF_ERROR(Expect(text, {"vertex"}));
    for (int axis = 0; axis < 3; ++axis) {
      HULLCAST_ASSIGN_OR_RETURN(corner[axis], ParseNumber(TakeWord(text)));
    }
  }
  HULLCAST_RETURN_IF_ERROR(Expect(text, {"endloop", "endfacet"}));
  return builder.AddTriangle(corners);
}

// Each solid is a node.
absl::Status ReadText(absl::string_view& text, Builder& builder) {
  while (!absl::StripLeadingAsciiWhitespace(text).empty()) {
    HULLCAST_RETURN_IF_ERROR(Expect(text, {"solid"}));
    HULLCAST_ASSIGN_OR_RETURN(
        const uint32_t node,
        builder.AddNode({.name = absl::StripAsciiWhitespace(TakeLine(text))}));
    HULLCAST_RETURN_IF_ERROR(builder.StartPart({.node = node}));
    absl::string_view word = TakeWord(text);
    for (; absl::EqualsIgnoreCase(word, "facet"); word = TakeWord(text)) {
      HULLCAST_RETURN_IF_ERROR(ReadFacet(text, builder));
    }
    if (!absl::EqualsIgnoreCase(word, "endsolid")) {
      return NotA(word, "`facet` or `endsolid`");
    }
    TakeLine(text);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Conventions> ReadStl(absl::string_view bytes, Builder& builder) {
  const absl::string_view text = absl::StripPrefix(bytes, kByteOrderMark);
  // Binary files often start with "solid" too, but they hold a NUL byte.
  if (absl::StartsWithIgnoreCase(absl::StripLeadingAsciiWhitespace(text),
                                 "solid") &&
      !absl::StrContains(text, '\0')) {
    absl::string_view rest = text;
    const absl::Status status = ReadText(rest, builder);
    HULLCAST_RETURN_IF_ERROR(OnLine(status, text, rest));
  } else {
    HULLCAST_RETURN_IF_ERROR(ReadBinary(bytes, builder));
  }
  return Conventions{};
}

}  // namespace hullcast::maps::mesh
