#include "server/transport/tls.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <algorithm>
#include <ctime>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "client/common/secrets.h"
#include "core/base/status.h"
#include "grpc/grpc.h"

namespace hullcast::server {
namespace {

template <auto Free>
struct Deleter {
  void operator()(auto* owned) const { Free(owned); }
};

template <typename T, auto Free>
using Owned = std::unique_ptr<T, Deleter<Free>>;
using Bio = Owned<BIO, BIO_free>;
using Certificate = Owned<X509, X509_free>;

Bio ReaderOf(const std::string& pem) {
  return Bio(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
}

// Without this, OpenSSL would ask for a password on the terminal.
int NoPassword(char*, int, int, void*) { return -1; }

absl::StatusOr<std::vector<Certificate>> ParseCertificates(
    const std::string& path, const std::string& pem) {
  ERR_clear_error();
  const Bio reader = ReaderOf(pem);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509_AUX(reader.get(), nullptr, NoPassword,
                                            nullptr)) {
    certificates.emplace_back(next);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return Invalid(path, ": a certificate is damaged or cut short");
  }
  if (certificates.empty()) return Invalid(path, ": holds no certificate");
  return certificates;
}

std::string Format(const ASN1_TIME* time) {
  std::tm fields{};
  ASN1_TIME_to_tm(time, &fields);
  const absl::TimeZone utc = absl::UTCTimeZone();
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromTM(fields, utc), utc);
}

absl::Status CheckDates(const std::string& path, const X509& certificate) {
  const ASN1_TIME* start = X509_get0_notBefore(&certificate);
  const ASN1_TIME* end = X509_get0_notAfter(&certificate);
  if (X509_cmp_current_time(end) <= 0) {
    return Invalid(path, ": the certificate expired at ", Format(end));
  }
  if (X509_cmp_current_time(start) > 0) {
    return Invalid(path, ": the certificate is not valid until ",
                   Format(start));
  }
  return absl::OkStatus();
}

// Applies OpenSSL's policy, such as its least key size, as gRPC will.
absl::Status CheckStrength(const std::string& path,
                           const std::vector<Certificate>& chain) {
  const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_server_method()));
  bool ok = SSL_CTX_use_certificate(context.get(), chain.front().get()) == 1;
  for (size_t i = 1; ok && i < chain.size(); ++i) {
    ok = SSL_CTX_add1_chain_cert(context.get(), chain[i].get()) == 1;
  }
  if (ok) return absl::OkStatus();
  return Invalid(
      path, ": OpenSSL refuses it: ",
      absl::NullSafeStringView(ERR_reason_error_string(ERR_peek_last_error())));
}

}  // namespace

absl::Status TlsCredentials::LoadIdentity(const std::string& certificate_path,
                                          const std::string& key_path) {
  HULLCAST_ASSIGN_OR_RETURN(std::string chain_pem, ReadPem(certificate_path));
  HULLCAST_ASSIGN_OR_RETURN(std::string key_pem, ReadPem(key_path));
  HULLCAST_ASSIGN_OR_RETURN(const auto chain,
                            ParseCertificates(certificate_path, chain_pem));
  HULLCAST_RETURN_IF_ERROR(CheckDates(certificate_path, *chain.front()));
  HULLCAST_RETURN_IF_ERROR(CheckStrength(certificate_path, chain));
  const Owned<EVP_PKEY, EVP_PKEY_free> key(PEM_read_bio_PrivateKey(
      ReaderOf(key_pem).get(), nullptr, NoPassword, nullptr));
  if (key == nullptr) {
    return Invalid(key_path, ": holds no whole, unencrypted private key");
  }
  if (X509_check_private_key(chain.front().get(), key.get()) != 1) {
    return Invalid(certificate_path, " and ", key_path, " do not match");
  }

  const std::lock_guard lock(mutex_);
  chain_ = std::move(chain_pem);
  key_ = std::move(key_pem);
  changed_ = true;
  return absl::OkStatus();
}

absl::Status TlsCredentials::LoadClientRoots(const std::string& path) {
  HULLCAST_ASSIGN_OR_RETURN(std::string pem, ReadPem(path));
  HULLCAST_ASSIGN_OR_RETURN(const auto roots, ParseCertificates(path, pem));
  if (std::ranges::none_of(roots, [&](const Certificate& root) {
        return CheckDates(path, *root).ok();
      })) {
    return CheckDates(path, *roots.front());
  }

  const std::lock_guard lock(mutex_);
  client_roots_ = std::move(pem);
  changed_ = true;
  return absl::OkStatus();
}

grpc_ssl_certificate_config_reload_status TlsCredentials::Fetch(
    void* credentials, grpc_ssl_server_certificate_config** config) {
  auto& self = *static_cast<TlsCredentials*>(credentials);
  const std::lock_guard lock(self.mutex_);
  if (!std::exchange(self.changed_, false)) {
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
  }
  const grpc_ssl_pem_key_cert_pair identity{.private_key = self.key_.c_str(),
                                            .cert_chain = self.chain_.c_str()};
  // gRPC aborts without roots, even if it asks no client for a certificate and
  // so never uses them.
  const std::string& roots =
      self.client_roots_.empty() ? self.chain_ : self.client_roots_;
  *config =
      grpc_ssl_server_certificate_config_create(roots.c_str(), &identity, 1);
  return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
}

int TlsCredentials::AddPortToServer(const std::string& address,
                                    grpc_server* server) {
  std::unique_lock lock(mutex_);
  const bool mutual = !client_roots_.empty();
  lock.unlock();  // Adding the port calls Fetch().
  const Owned<grpc_server_credentials, grpc_server_credentials_release>
      credentials(grpc_ssl_server_credentials_create_with_options(
          grpc_ssl_server_credentials_create_options_using_config_fetcher(
              mutual
                  ? GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY
                  : GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE,
              Fetch, this)));
  return grpc_server_add_http2_port(server, address.c_str(), credentials.get());
}

}  // namespace hullcast::server
