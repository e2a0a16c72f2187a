// Assertions about absl::Status and absl::StatusOr.

#ifndef HULLCAST_TESTS_SUPPORT_STATUS_H_
#define HULLCAST_TESTS_SUPPORT_STATUS_H_

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "core/base/status.h"
#include "gtest/gtest.h"

namespace hullcast::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// EXPECT_TRUE(FailsWith(Parse(text), "line 3"));
template <typename Result>
testing::AssertionResult FailsWith(const Result& result,
                                   const std::string& text) {
  const std::string said = StatusOf(result).ToString();
  if (!result.ok() && said.find(text) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "wanted an error with \"" << text << "\", got " << said;
}

}  // namespace hullcast::test

#define ASSERT_OK(result) \
  ASSERT_EQ(::hullcast::test::StatusOf(result), absl::OkStatus())
#define EXPECT_OK(result) \
  EXPECT_EQ(::hullcast::test::StatusOf(result), absl::OkStatus())

// NOLINTBEGIN(bugprone-macro-parentheses): `target` is a declaration.
#define ASSERT_OK_AND_ASSIGN(target, expression)        \
  auto HULLCAST_JOIN(result_, __LINE__) = (expression); \
  ASSERT_OK(HULLCAST_JOIN(result_, __LINE__));          \
  target = *std::move(HULLCAST_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // HULLCAST_TESTS_SUPPORT_STATUS_H_
