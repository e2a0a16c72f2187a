#include "server/security.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include "absl/strings/match.h"
#include "core/base/secrets.h"
#include "core/base/status.h"
#include "grpcpp/security/server_credentials.h"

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

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> MakeCredentials(
    const SecurityOptions& options) {
  if (options.tls_cert.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions ssl(
      options.tls_client_ca.empty()
          ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
          : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  auto& identity = ssl.pem_key_cert_pairs.emplace_back();
  HULLCAST_ASSIGN_OR_RETURN(identity.cert_chain, ReadPem(options.tls_cert));
  HULLCAST_ASSIGN_OR_RETURN(identity.private_key, ReadPem(options.tls_key));
  HULLCAST_ASSIGN_OR_RETURN(ssl.pem_root_certs, ReadPem(options.tls_client_ca));
  return grpc::SslServerCredentials(ssl);
}

}  // namespace

absl::StatusOr<Security> Security::Load(const SecurityOptions& options,
                                        const Address& listen) {
  HULLCAST_RETURN_IF_ERROR(CheckPolicy(options, listen));
  Security security;
  HULLCAST_ASSIGN_OR_RETURN(security.credentials_, MakeCredentials(options));
  if (!options.token_file.empty()) {
    HULLCAST_ASSIGN_OR_RETURN(const std::string token,
                              ReadToken(options.token_file));
    security.token_ = DigestOf(token);
  }
  return security;
}

bool Security::Admits(absl::string_view authorization) const {
  constexpr absl::string_view kScheme = "Bearer ";
  if (!token_.has_value()) return true;
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) return false;
  const Digest offered = DigestOf(authorization.substr(kScheme.size()));
  return CRYPTO_memcmp(offered.data(), token_->data(), offered.size()) == 0;
}

Security::Digest Security::DigestOf(absl::string_view text) {
  Digest digest;
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         digest.data());
  return digest;
}

}  // namespace hullcast::server
