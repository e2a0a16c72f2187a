#include "client/common/address.h"

#include "gtest/gtest.h"
#include "tests/support/status.h"

namespace hullcast {
namespace {

using test::FailsWith;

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
