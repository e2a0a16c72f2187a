// The rules of access. tests/server/test_security.py tries real handshakes.

#include "server/transport/security.h"

#include <openssl/ec.h>
#include <openssl/pem.h>

#include <algorithm>
#include <chrono>

#include "client/channel.h"
#include "client/common/secrets.h"
#include "client/connection.h"
#include "gtest/gtest.h"
#include "server/transport/log.h"
#include "tests/support/files.h"
#include "tests/support/status.h"

namespace hullcast::server {
namespace {

using test::FailsWith;

// One file that holds both. It is valid from `start` seconds from now.
std::string MakeKeyAndCertificate(const test::ScratchFolder& folder,
                                  int start = -60) {
  std::string path = folder.Write("any.pem", "");
  EVP_PKEY* key = EVP_EC_gen("P-256");
  X509* certificate = X509_new();
  X509_gmtime_adj(X509_getm_notBefore(certificate), start);
  X509_gmtime_adj(X509_getm_notAfter(certificate), start + 3600);
  X509_set_pubkey(certificate, key);
  X509_sign(certificate, key, EVP_sha256());
  BIO* file = BIO_new_file(path.c_str(), "w");
  PEM_write_bio_PrivateKey(file, key, nullptr, nullptr, 0, nullptr, nullptr);
  PEM_write_bio_X509(file, certificate);
  BIO_free(file);
  X509_free(certificate);
  EVP_PKEY_free(key);
  return path;
}

// Nothing here opens a socket.
class Access : public testing::Test {
 protected:
  static absl::StatusOr<Security> Load(const char* listen,
                                       const SecurityOptions& options) {
    return Security::Load(options, *Address::Parse(listen));
  }

  test::ScratchFolder folder_;
  std::string pem_ = MakeKeyAndCertificate(folder_);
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

TEST_F(Access, ACertificateMustBeValidNow) {
  for (const auto& [start, cause] :
       {std::pair(-7200, "expired at"), std::pair(600, "not valid until")}) {
    const std::string pem = MakeKeyAndCertificate(folder_, start);
    EXPECT_TRUE(FailsWith(
        Load("localhost:1", {.tls_cert = pem, .tls_key = pem}), cause));
  }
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

TEST_F(Access, TheServerAdmitsEachTokenAndTheClientSendsTheFirst) {
  for (const char* text : {"new\nold", "\xEF\xBB\xBFnew\r\nold\r\n",
                           "new\rold\r", "\n \n\tnew \n\n old\n\n"}) {
    const std::string file = folder_.Write("tokens", text);
    ASSERT_OK_AND_ASSIGN(const Security security,
                         Load("localhost:1", {.token_file = file}));
    EXPECT_TRUE(security.Admits("Bearer new")) << text;
    EXPECT_TRUE(security.Admits("Bearer old")) << text;
    EXPECT_FALSE(security.Admits("Bearer ")) << text;
    ASSERT_OK_AND_ASSIGN(const auto secrets,
                         client::Secrets::Read({.token_file = file}));
    EXPECT_EQ(secrets.token, "new");
  }
}

TEST_F(Access, ABadTokenFileIsRefusedAndNotQuoted) {
  for (const auto& [text, cause] :
       {std::pair("", "holds no token"), std::pair(" \n\n", "holds no token"),
        std::pair("good\r\n\r\ns3cret other",
                  "line 3: a token must be one word"),
        std::pair("s3cret\xC2\xA0", "line 1")}) {
    const auto result =
        Load("localhost:1", {.token_file = folder_.Write("bad", text)});
    EXPECT_TRUE(FailsWith(result, cause));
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

TEST(RateLimitedLog, DropsAFloodAndThenSaysHowMuch) {
  RateLimitedLog log;
  const auto start = std::chrono::steady_clock::now();
  testing::internal::CaptureStderr();
  for (int i = 0; i < RateLimitedLog::kLinesPerPeriod + 100; ++i) {
    log.Error("flood", start + std::chrono::milliseconds(i));
  }
  log.Error("later", start + RateLimitedLog::kPeriod);
  const std::string lines = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::ranges::count(lines, '\n'),
            RateLimitedLog::kLinesPerPeriod + 1);
  EXPECT_TRUE(lines.ends_with("later (100 similar lines were dropped)\n"));
}

}  // namespace
}  // namespace hullcast::server
