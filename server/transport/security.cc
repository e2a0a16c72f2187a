#include "server/transport/security.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <utility>

#include "absl/strings/match.h"
#include "client/common/secrets.h"
#include "core/base/status.h"
#include "grpcpp/security/server_credentials.h"
#include "server/transport/log.h"
#include "server/transport/tls.h"

namespace hullcast::server {
namespace {

absl::Status CheckPolicy(const SecurityOptions& options,
                         const Address& listen) {
  const bool tls = !options.tls_cert.empty();
  const bool mutual = !options.tls_client_ca.empty();
  const bool token = !options.token_file.empty();
  if (tls == options.tls_key.empty()) {
    return Invalid("--tls_cert and --tls_key go together");
  }
  if (mutual && !tls) {
    return Invalid("--tls_client_ca needs --tls_cert and --tls_key");
  }
  if (listen.is_loopback) return absl::OkStatus();
  if (token && !tls) {
    return Invalid(
        listen.host,
        " is not loopback, so --token_file needs --tls_cert and --tls_key: "
        "the token would travel in the clear");
  }
  if (!mutual && !token && !options.allow_anonymous) {
    return Invalid(
        listen.host,
        " is not loopback, so clients must prove who they are: use TLS "
        "with --tls_client_ca or --token_file, or give --allow_anonymous");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Security> Security::Load(const SecurityOptions& options,
                                        const Address& listen) {
  HULLCAST_RETURN_IF_ERROR(CheckPolicy(options, listen));
  Security security;
  security.options_ = options;
  if (!options.tls_cert.empty()) {
    security.tls_ = std::make_shared<TlsCredentials>();
  }
  HULLCAST_RETURN_IF_ERROR(security.LoadCertificate());
  HULLCAST_RETURN_IF_ERROR(security.LoadClientCa());
  HULLCAST_RETURN_IF_ERROR(security.LoadTokens());
  return security;
}

void Security::Reload(Metrics& metrics) {
  const auto report = [&](const absl::Status& status, Reloaded what,
                          const char* name) {
    if (status.ok()) return;
    metrics.CountFailedReload(what);
    LogError(absl::StrCat(status.message(), "; keeping the old ", name));
  };
  report(LoadCertificate(), Reloaded::kCertificate, "certificate and key");
  report(LoadClientCa(), Reloaded::kClientCa, "client CA");
  report(LoadTokens(), Reloaded::kTokens, "tokens");
}

absl::Status Security::LoadCertificate() {
  if (options_.tls_cert.empty()) return absl::OkStatus();
  return tls_->LoadIdentity(options_.tls_cert, options_.tls_key);
}

absl::Status Security::LoadClientCa() {
  if (options_.tls_client_ca.empty()) return absl::OkStatus();
  return tls_->LoadClientRoots(options_.tls_client_ca);
}

absl::Status Security::LoadTokens() {
  if (options_.token_file.empty()) return absl::OkStatus();
  HULLCAST_ASSIGN_OR_RETURN(const auto tokens, ReadTokens(options_.token_file));
  std::vector<Digest> digests;
  digests.reserve(tokens.size());
  for (const std::string& token : tokens) digests.push_back(DigestOf(token));
  const std::lock_guard lock(tokens_->mutex);
  tokens_->digests = std::move(digests);
  return absl::OkStatus();
}

std::shared_ptr<grpc::ServerCredentials> Security::credentials() const {
  return tls_ != nullptr ? tls_ : grpc::InsecureServerCredentials();
}

bool Security::Admits(absl::string_view authorization) const {
  constexpr absl::string_view kScheme = "Bearer ";
  if (options_.token_file.empty()) return true;
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) return false;
  const Digest offered = DigestOf(authorization.substr(kScheme.size()));
  const std::lock_guard lock(tokens_->mutex);
  bool known = false;
  for (const Digest& digest : tokens_->digests) {
    known |= CRYPTO_memcmp(offered.data(), digest.data(), digest.size()) == 0;
  }
  return known;
}

Security::Digest Security::DigestOf(absl::string_view text) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         digest.data());
  return digest;
}

}  // namespace hullcast::server
