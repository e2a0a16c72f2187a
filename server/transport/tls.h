#ifndef HULLCAST_SERVER_TRANSPORT_TLS_H_
#define HULLCAST_SERVER_TRANSPORT_TLS_H_

#include <memory>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "grpc/grpc_security.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/version_info.h"

namespace hullcast::server {

// TLS credentials whose files can be read again while the server runs. What is
// loaded applies from the next handshake on, and a load that fails changes
// nothing. Thread-safe.
//
// gRPC's own FileWatcherCertificateProvider reloads only on a timer, and puts
// files to use without checking them.
class TlsCredentials final : public grpc::ServerCredentials {
 public:
#if GRPC_CPP_VERSION_MAJOR > 1 || GRPC_CPP_VERSION_MINOR >= 64
  // The base class needs no credentials, since AddPortToServer() makes them.
  TlsCredentials() : ServerCredentials(nullptr) {}
#endif

  // Fails unless the certificate is valid now and the key is its own. It must
  // succeed once before the server is built.
  absl::Status LoadIdentity(const std::string& certificate_path,
                            const std::string& key_path);

  // Fails unless some root is valid now. If it succeeds before the server is
  // built, clients must show a certificate.
  absl::Status LoadClientRoots(const std::string& path);

 private:
  // gRPC calls this before each handshake.
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* credentials, grpc_ssl_server_certificate_config** config);

  int AddPortToServer(const std::string& address, grpc_server* server) override;
  // Tokens are checked by each call, so the server sets no processor.
  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {}

  std::mutex mutex_;
  std::string chain_;
  std::string key_;
  std::string client_roots_;
  bool changed_ = false;  // Since the last Fetch().
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_TLS_H_
