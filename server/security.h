// Who may call the server, and how the connection is protected.

#ifndef HULLCAST_SERVER_SECURITY_H_
#define HULLCAST_SERVER_SECURITY_H_

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/base/address.h"

namespace grpc {
class ServerCredentials;
}

namespace hullcast::server {

// File names; empty means unused.
struct SecurityOptions {
  std::string tls_cert{};
  std::string tls_key{};
  std::string tls_client_ca{};
  std::string token_file{};
  bool allow_anonymous = false;
};

class Security {
 public:
  // Reads the files. Beyond loopback it refuses a token without TLS, and
  // clients that need not prove who they are, unless `allow_anonymous`.
  static absl::StatusOr<Security> Load(const SecurityOptions& options,
                                       const Address& listen);

  const std::shared_ptr<grpc::ServerCredentials>& credentials() const {
    return credentials_;
  }

  // Whether a call with this `authorization` header may go on. The time taken
  // reveals nothing of the token, not even its length.
  bool Admits(absl::string_view authorization) const;

 private:
  using Digest = std::array<unsigned char, 32>;

  static Digest DigestOf(absl::string_view text);

  std::shared_ptr<grpc::ServerCredentials> credentials_;
  std::optional<Digest> token_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SECURITY_H_
