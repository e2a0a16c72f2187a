// The rules of access. tests/server/test_security.py tries real handshakes.

#include "server/security.h"

#include "client/connection.h"
#include "gtest/gtest.h"
#include "tests/support/files.h"
#include "tests/support/status.h"

namespace hullcast::server {
namespace {

using test::FailsWith;

// Nothing here opens a socket.
class Access : public testing::Test {
 protected:
  static absl::StatusOr<Security> Load(const char* listen,
                                       const SecurityOptions& options) {
    return Security::Load(options, *Address::Parse(listen));
  }

  test::ScratchFolder folder_;
  std::string pem_ = folder_.Write("any.pem", "-----BEGIN CERTIFICATE-----\n");
  std::string token_ = folder_.Write("token", "\xEF\xBB\xBF s3cret\r\n\r\n");
};

TEST_F(Access, BeyondLoopbackClientsMustProveWhoTheyAre) {
  for (const char* listen : {"0.0.0.0:1", "[::]:1", "localhost.example:1"}) {
    EXPECT_TRUE(FailsWith(Load(listen, {}), "--allow_anonymous"));
    EXPECT_TRUE(FailsWith(Load(listen, {.tls_cert = pem_, .tls_key = pem_}),
                          "--allow_anonymous"));
    EXPECT_TRUE(
        FailsWith(Load(listen, {.token_file = token_, .allow_anonymous = true}),
                  "in the clear"));
    EXPECT_OK(Load(listen, {.allow_anonymous = true}));
    EXPECT_OK(Load(listen,
                   {.tls_cert = pem_, .tls_key = pem_, .tls_client_ca = pem_}));
    EXPECT_OK(Load(listen,
                   {.tls_cert = pem_, .tls_key = pem_, .token_file = token_}));
  }
  EXPECT_OK(Load("127.0.0.1:1", {}));
  EXPECT_OK(Load("[::1]:1", {.token_file = token_}));
}

TEST_F(Access, HalfOfTlsIsAnError) {
  EXPECT_TRUE(
      FailsWith(Load("localhost:1", {.tls_cert = pem_}), "go together"));
  EXPECT_TRUE(FailsWith(Load("localhost:1", {.tls_key = pem_}), "go together"));
  EXPECT_TRUE(FailsWith(Load("localhost:1", {.tls_client_ca = pem_}),
                        "needs --tls_cert"));
  EXPECT_TRUE(
      FailsWith(Load("localhost:1", {.tls_cert = token_, .tls_key = pem_}),
                "not a PEM file"));
}

TEST_F(Access, OnlyTheWholeTokenAdmits) {
  ASSERT_OK_AND_ASSIGN(const Security security,
                       Load("localhost:1", {.token_file = token_}));
  EXPECT_TRUE(security.Admits("Bearer s3cret"));
  EXPECT_TRUE(security.Admits("bearer s3cret"));
  for (const char* wrong : {"", "Bearer ", "s3cret", "Bearer s3cre",
                            "Bearer s3cret ", "Bearer S3CRET"}) {
    EXPECT_FALSE(security.Admits(wrong)) << wrong;
  }
}

TEST_F(Access, ABadTokenFileIsRefusedAndNotQuoted) {
  for (const char* text : {"", "\n", "s3cret\nother"}) {
    const auto result =
        Load("localhost:1", {.token_file = folder_.Write("bad", text)});
    EXPECT_TRUE(FailsWith(result, "one word"));
    EXPECT_FALSE(FailsWith(result, "s3cret"));
  }
}

TEST_F(Access, TheClientSendsATokenOnlyOverTlsOrToLoopback) {
  for (const char* server : {"hullcast.invalid:1", "127.0.0.1:1,192.0.2.1:1"}) {
    EXPECT_TRUE(FailsWith(
        client::Connection::Open({.server = server, .token_file = token_}),
        "only over TLS"));
  }
}

}  // namespace
}  // namespace hullcast::server
