// Who may call the server, and how the connection is protected.

#ifndef HULLCAST_SERVER_TRANSPORT_SECURITY_H_
#define HULLCAST_SERVER_TRANSPORT_SECURITY_H_

#include <array>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/common/address.h"
#include "server/transport/metrics.h"

namespace grpc {
class ServerCredentials;
}

namespace hullcast::server {

class TlsCredentials;

// File names; empty means unused.
struct SecurityOptions {
  std::string tls_cert{};
  std::string tls_key{};
  std::string tls_client_ca{};
  std::string token_file{};
  bool allow_anonymous = false;
};

// Thread-safe.
class Security {
 public:
  // Reads the files. Beyond loopback it refuses a token without TLS, and
  // clients that need not prove who they are, unless `allow_anonymous`.
  static absl::StatusOr<Security> Load(const SecurityOptions& options,
                                       const Address& listen);

  // Reads the files again, for the handshakes and calls that start from now on.
  // A bad file is logged and counted, and what it would replace stays in use.
  void Reload(Metrics& metrics);

  std::shared_ptr<grpc::ServerCredentials> credentials() const;

  // Whether a call with this `authorization` header may go on. The time taken
  // reveals nothing of any token, not even its length.
  bool Admits(absl::string_view authorization) const;

 private:
  using Digest = std::array<unsigned char, 32>;

  struct Tokens {
    std::mutex mutex;
    std::vector<Digest> digests;
  };

  static Digest DigestOf(absl::string_view text);

  // Each does nothing if its file is unused.
  absl::Status LoadCertificate();
  absl::Status LoadClientCa();
  absl::Status LoadTokens();

  SecurityOptions options_;
  std::shared_ptr<TlsCredentials> tls_;  // Null without TLS.
  std::unique_ptr<Tokens> tokens_ = std::make_unique<Tokens>();
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_SECURITY_H_
