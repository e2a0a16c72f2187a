#include "client/channel.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/common/address.h"
#include "client/common/secrets.h"
#include "core/base/status.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "hullcast/v1/common.pb.h"

namespace hullcast::client {
namespace {

absl::StatusOr<std::vector<Address>> ParseServers(const std::string& list) {
  std::vector<Address> servers;
  for (const absl::string_view text : absl::StrSplit(list, ',')) {
    HULLCAST_ASSIGN_OR_RETURN(servers.emplace_back(),
                              Address::Parse(absl::StripAsciiWhitespace(text)));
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

grpc::ChannelArguments ArgumentsFor(Replicas replicas) {
  grpc::ChannelArguments arguments;
  arguments.SetServiceConfigJSON(
      absl::StrCat(R"({"loadBalancingConfig": [{"round_robin": {}}])",
                   replicas == Replicas::kServing
                       ? R"(, "healthCheckConfig": {"serviceName": ""}})"
                       : "}"));
  arguments.SetMaxReceiveMessageSize(v1::LIMIT_RESPONSE_BYTES);
  // gRPC's retries end at a stream's first response, so Pipeline has its own.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1'000);
  // The default of 30 s would outlast `reconnect_timeout`.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1'000);
  // A replica that froze or lost power closes no socket, so only pings detect
  // it. One that is merely busy answers them from its I/O threads.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 1'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 1'700);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return arguments;
}

// Whether `pem` has a whole block with `label` that OpenSSL can read as it is.
// Base64 has no dashes, but the headers of an encrypted block do.
bool HasUsableBlock(absl::string_view pem, absl::string_view label) {
  std::string closing_line;
  for (absl::string_view line : absl::StrSplit(pem, '\n')) {
    if (!absl::StrContains(line, '-')) continue;
    line = absl::StripTrailingAsciiWhitespace(line);
    if (line == closing_line) return true;
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(line, "-----BEGIN ");
    const absl::string_view name = parts.second;
    const bool is_usable = absl::EndsWith(name, absl::StrCat(label, "-----")) &&
                           !absl::StartsWith(name, "ENCRYPTED") &&
                           !absl::StartsWith(name, "OPENSSH");
    closing_line = is_usable ? absl::StrCat("-----END ", name) : "";
  }
  return false;
}

// Given the wrong kind of file, gRPC would report an empty address list.
absl::StatusOr<std::string> ReadPemWith(absl::string_view label,
                                        const std::string& path) {
  HULLCAST_ASSIGN_OR_RETURN(std::string pem, ReadPem(path));
  if (path.empty() || HasUsableBlock(pem, label)) return pem;
  return Invalid(path, ": holds no whole, unencrypted ",
                 absl::AsciiStrToLower(label));
}

}  // namespace

absl::StatusOr<Secrets> Secrets::Read(const Options& options) {
  Secrets secrets;
  HULLCAST_ASSIGN_OR_RETURN(secrets.ca,
                            ReadPemWith("CERTIFICATE", options.tls_ca));
  HULLCAST_ASSIGN_OR_RETURN(secrets.cert,
                            ReadPemWith("CERTIFICATE", options.tls_cert));
  HULLCAST_ASSIGN_OR_RETURN(secrets.key,
                            ReadPemWith("PRIVATE KEY", options.tls_key));
  if (!options.token_file.empty()) {
    HULLCAST_ASSIGN_OR_RETURN(const auto tokens,
                              ReadTokens(options.token_file));
    secrets.token = tokens.front();
  }
  return secrets;
}

absl::StatusOr<Channel> Channel::Create(const Options& options,
                                        Replicas replicas) {
  HULLCAST_ASSIGN_OR_RETURN(const auto servers, ParseServers(options.server));
  HULLCAST_ASSIGN_OR_RETURN(const std::string target, TargetOf(servers));
  const bool loopback = std::ranges::all_of(servers, &Address::is_loopback);
  const bool tls = options.tls || !options.tls_ca.empty() ||
                   !options.tls_cert.empty() || !options.tls_key.empty() ||
                   !options.tls_server_name.empty();
  if (!options.token_file.empty() && !tls && !loopback) {
    return Invalid("a token is sent only over TLS or to loopback, and ",
                   options.server, " is neither");
  }
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    return Invalid("tls_cert and tls_key go together");
  }
  HULLCAST_ASSIGN_OR_RETURN(Secrets secrets, Secrets::Read(options));

  grpc::ChannelArguments arguments = ArgumentsFor(replicas);
  // Through $http_proxy, loopback traffic would leave the machine.
  if (loopback) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY,
                      options.tls_server_name.empty()
                          ? servers.front().ToString()
                          : options.tls_server_name);
  const auto credentials =
      tls ? grpc::SslCredentials({.pem_root_certs = secrets.ca,
                                  .pem_private_key = secrets.key,
                                  .pem_cert_chain = secrets.cert})
          : grpc::InsecureChannelCredentials();
  return Channel{
      .grpc_channel = grpc::CreateCustomChannel(target, credentials, arguments),
      .secrets = std::move(secrets),
      .balanced = servers.size() > 1 || target.starts_with("dns:")};
}

}  // namespace hullcast::client
