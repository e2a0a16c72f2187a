#include <string>

#include "core/base/budget.h"
#include "core/base/text.h"
#include "gtest/gtest.h"
#include "tests/support/status.h"

namespace hullcast {
namespace {

using test::FailsWith;

TEST(Budget, AllowsEachQueryExactlyItsSteps) {
  Budget budget(nullptr, 100);
  for (int query = 0; query < 5000; ++query) {
    budget.StartQuery();
    ASSERT_TRUE(budget.Spend(60) && budget.Spend(40));
  }
  EXPECT_FALSE(budget.Spend(1));
  EXPECT_TRUE(FailsWith(budget.status(), "limit of 100 steps"));
  budget.StartQuery();
  EXPECT_FALSE(budget.Spend(1));
}

TEST(Budget, NoticesAnInterruptAmongManyCheapQueries) {
  class Cancelled : public Interrupt {
    absl::Status Check() const override { return absl::CancelledError("gone"); }
  } interrupt;
  Budget budget(&interrupt);
  for (int query = 0; query < 1000 && budget.Spend(100); ++query) {
    budget.StartQuery();
  }
  EXPECT_EQ(budget.status(), absl::CancelledError("gone"));
}

TEST(Printable, KeepsTextAndEscapesTheRest) {
  EXPECT_EQ(Printable("Bézier 地図 \"a\""), "Bézier 地図 \"a\"");
  EXPECT_EQ(Printable("a\r\n\x1b[2J"), R"(a\x0d\x0a\x1b[2J)");
  EXPECT_EQ(Printable(std::string("a\0b", 3)), R"(a\x00b)");
  EXPECT_EQ(Printable("caf\xe9 \xe5\x9c"), R"(caf\xe9 \xe5\x9c)");
  EXPECT_EQ(Printable("\xed\xa0\x80\xf4\x90\x80\x80"),
            R"(\xed\xa0\x80\xf4\x90\x80\x80)");
}

}  // namespace
}  // namespace hullcast
