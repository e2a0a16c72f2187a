// Shorthands for making and passing on absl::Status.

#ifndef HULLCAST_CORE_BASE_STATUS_H_
#define HULLCAST_CORE_BASE_STATUS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace hullcast {

// An INVALID_ARGUMENT whose message is `parts`, joined.
template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// A RESOURCE_EXHAUSTED whose message is `parts`, joined. It names the limit.
template <typename... Parts>
absl::Status OverLimit(const Parts&... parts) {
  return absl::ResourceExhaustedError(absl::StrCat(parts...));
}

// `status`, with `parts` put before its message. OK stays OK.
template <typename... Parts>
absl::Status Prefixed(const absl::Status& status, const Parts&... parts) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(parts..., status.message())};
}

}  // namespace hullcast

#define HULLCAST_RETURN_IF_ERROR(expression)                            \
  do {                                                                  \
    if (absl::Status status_or_ok = (expression); !status_or_ok.ok()) { \
      return status_or_ok;                                              \
    }                                                                   \
  } while (false)

// Evaluates an absl::StatusOr, and returns its error or assigns its value:
//
//   HULLCAST_ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
#define HULLCAST_ASSIGN_OR_RETURN(target, expression)                    \
  HULLCAST_ASSIGN_OR_RETURN_AS(HULLCAST_JOIN(result_, __LINE__), target, \
                               expression)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define HULLCAST_ASSIGN_OR_RETURN_AS(result, target, expression) \
  auto result = (expression);                                    \
  if (!result.ok()) return std::move(result).status();           \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define HULLCAST_JOIN(a, b) HULLCAST_JOIN_EXPANDED(a, b)
#define HULLCAST_JOIN_EXPANDED(a, b) a##b

#endif  // HULLCAST_CORE_BASE_STATUS_H_
