#include "client/connection.h"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/base/address.h"
#include "core/base/secrets.h"
#include "core/base/status.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "hullcast/v1/common.pb.h"

namespace hullcast::client {
namespace {

// As good as none, and safe to add to the clock.
constexpr std::chrono::milliseconds kLongestTimeout = std::chrono::years(10);

absl::StatusOr<std::vector<Address>> ParseServers(const std::string& list) {
  std::vector<Address> servers;
  for (const absl::string_view text : absl::StrSplit(list, ',')) {
    HULLCAST_ASSIGN_OR_RETURN(Address server,
                              Address::Parse(absl::StripAsciiWhitespace(text)));
    servers.push_back(std::move(server));
  }
  return servers;
}

absl::StatusOr<std::string> TargetOf(std::vector<Address> servers) {
  for (Address& server : servers) server = server.Pinned();
  const Address::Kind kind = servers.front().kind;
  if (kind == Address::Kind::kName && servers.size() == 1) {
    return "dns:///" + servers.front().ToString();
  }
  if (kind == Address::Kind::kName ||
      std::ranges::count(servers, kind, &Address::kind) !=
          std::ssize(servers)) {
    return Invalid(
        "a list of servers takes only IPv4 addresses or only IPv6 ones; "
        "or give one name that resolves to all the replicas");
  }
  return absl::StrCat(
      kind == Address::Kind::kIpv4 ? "ipv4:" : "ipv6:",
      absl::StrJoin(servers, ",", [](std::string* out, const Address& server) {
        *out += server.ToString();
      }));
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> TlsCredentials(
    const Options& options) {
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    return Invalid("tls_cert and tls_key go together");
  }
  grpc::SslCredentialsOptions ssl;
  HULLCAST_ASSIGN_OR_RETURN(ssl.pem_root_certs, ReadPem(options.tls_ca));
  HULLCAST_ASSIGN_OR_RETURN(ssl.pem_cert_chain, ReadPem(options.tls_cert));
  HULLCAST_ASSIGN_OR_RETURN(ssl.pem_private_key, ReadPem(options.tls_key));
  return grpc::SslCredentials(ssl);
}

grpc::ChannelArguments ArgumentsFor(Connection::Replicas replicas) {
  grpc::ChannelArguments arguments;
  arguments.SetServiceConfigJSON(
      absl::StrCat(R"({"loadBalancingConfig": [{"round_robin": {}}])",
                   replicas == Connection::Replicas::kServing
                       ? R"(, "healthCheckConfig": {"serviceName": ""}})"
                       : "}"));
  arguments.SetMaxReceiveMessageSize(v1::LIMIT_RESPONSE_BYTES);
  // gRPC's retries end at a stream's first response, so Pipeline has its own.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1'000);
  // A replica that lost power closes no socket; only pings find that out.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return arguments;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Connection>> Connection::Open(
    const Options& options, Replicas replicas) {
  HULLCAST_ASSIGN_OR_RETURN(const auto servers, ParseServers(options.server));
  HULLCAST_ASSIGN_OR_RETURN(const std::string target, TargetOf(servers));
  const bool loopback = std::ranges::all_of(servers, &Address::is_loopback);
  const bool tls = options.tls || !options.tls_ca.empty() ||
                   !options.tls_cert.empty() || !options.tls_key.empty() ||
                   !options.tls_server_name.empty();

  Connection connection{.options = options};
  connection.options.reconnect_timeout =
      std::min(options.reconnect_timeout, kLongestTimeout);
  connection.options.response_timeout =
      std::min(options.response_timeout, kLongestTimeout);
  if (!options.token_file.empty()) {
    if (!tls && !loopback) {
      return Invalid("a token is sent only over TLS or to loopback, and ",
                     options.server, " is neither");
    }
    HULLCAST_ASSIGN_OR_RETURN(const std::string token,
                              ReadToken(options.token_file));
    connection.authorization = "Bearer " + token;
  }

  grpc::ChannelArguments arguments = ArgumentsFor(replicas);
  // Through $http_proxy, loopback traffic would leave the machine.
  if (loopback) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY,
                      options.tls_server_name.empty()
                          ? servers.front().ToString()
                          : options.tls_server_name);
  auto credentials = grpc::InsecureChannelCredentials();
  if (tls) {
    HULLCAST_ASSIGN_OR_RETURN(credentials, TlsCredentials(options));
  }
  connection.channel =
      grpc::CreateCustomChannel(target, credentials, arguments);
  return std::make_shared<const Connection>(std::move(connection));
}

}  // namespace hullcast::client
