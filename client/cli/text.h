// Geometry, solids and traces as a person reads them.

#ifndef HULLCAST_CLIENT_CLI_TEXT_H_
#define HULLCAST_CLIENT_CLI_TEXT_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/string_view.h"
#include "client/cli/field_flags.h"
#include "hullcast/v1/common.pb.h"
#include "hullcast/v1/parabolic_trace.pb.h"

namespace hullcast::cli {

// Adding zero turns -0 into 0.
inline std::string Text(const v1::Vec3& v) {
  return absl::StrFormat("(%.7g, %.7g, %.7g)", v.x() + 0.0F, v.y() + 0.0F,
                         v.z() + 0.0F);
}

inline std::string Text(const v1::Point& p) {
  return absl::StrFormat("(%.10g, %.10g)", p.x() + 0.0, p.y() + 0.0);
}

inline std::string Text(const v1::Tile& tile) {
  return absl::StrFormat("(%d, %d, %d)", tile.x(), tile.y(), tile.z());
}

// "brush 12 of submodel 1".
std::string Text(const v1::Solid& solid);
// " (door_1, material oak)", or nothing if both are empty.
std::string NamesText(absl::string_view node, absl::string_view material);

// For a v1::TraceResult or a v1::PathResult. `when` follows any strike.
template <typename Result>
std::string Headline(const Result& result, absl::string_view when) {
  std::string text = Words(result.outcome());
  if (!result.has_normal() && result.has_struck()) {
    absl::StrAppend(&text, " in ", Text(result.struck()));
  } else if (result.has_started_in()) {
    absl::StrAppend(&text, " in ", Text(result.started_in()));
  }
  if (result.has_normal()) {
    absl::StrAppend(&text,
                    result.outcome() == v1::OUTCOME_HIT ? " " : ", then hit ",
                    Text(result.struck()), " ", when);
  }
  return text;
}

// "hit brush 5 after 0.82 s".
std::string Headline(const v1::TraceResult& result);

}  // namespace hullcast::cli

#endif  // HULLCAST_CLIENT_CLI_TEXT_H_
