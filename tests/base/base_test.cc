#include <string>

#include "core/base/address.h"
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

TEST(Address, KnowsLoopbackFromTheTextAlone) {
  for (const char* text :
       {"127.0.0.1:0", "127.9.9.9:80", "[::1]:65535", "LocalHost:1"}) {
    EXPECT_TRUE(Address::Parse(text)->is_loopback) << text;
    EXPECT_EQ(Address::Parse(text)->ToString(), text);
  }
  for (const char* text : {"0.0.0.0:1", "[::]:1", "128.0.0.1:1",
                           "127.0.0.1.example:1", "localhost.example:1"}) {
    EXPECT_FALSE(Address::Parse(text)->is_loopback) << text;
  }
}

TEST(Address, RefusesWhatIsNotHostAndPort) {
  for (const char* text : {"", "host", ":1", "host:", "host:65536", "host:-1",
                           "::1:80", "[nope]:1", "dns:///a:1", "a b:1"}) {
    EXPECT_TRUE(FailsWith(Address::Parse(text), "is not HOST:PORT")) << text;
  }
}

}  // namespace
}  // namespace hullcast
