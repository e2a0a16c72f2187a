#include "client/cli/global_flags.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include "absl/flags/flag.h"
#include "absl/time/time.h"
#include "client/cli/local_backend.h"
#include "client/common/usage.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "server/up_option.h"

ABSL_FLAG(std::string, open, "",
          "Answer with no server, from the maps in this file, archive or "
          "folder. Give it once for each path.");
ABSL_FLAG(bool, built_in, false,
          "Answer with no server, from the built-in maps.");
ABSL_FLAG(std::string, up, "",
          "With --open, y or z: the up axis of meshes whose format does not "
          "state one, which are OBJ, STL and PLY.");
ABSL_FLAG(std::string, server, hullcast::client::Options().server,
          "HOST:PORT. For replicas, a name that resolves to them all, or IP "
          "addresses with commas between.");
ABSL_FLAG(bool, json, false, "Print the answer as JSON.");
ABSL_FLAG(absl::Duration, wait, absl::Seconds(2),
          "How long to keep trying while no server can be reached.");
ABSL_FLAG(absl::Duration, refresh_period,
          absl::FromChrono(hullcast::client::Options().refresh_period),
          "The longest time between looking for new replicas and reading the "
          "token and TLS files again.");
ABSL_FLAG(
    bool, tls, false,
    "Use TLS, trusting the system's roots. The other TLS flags imply it.");
ABSL_FLAG(std::string, tls_ca, "", "PEM roots to trust instead.");
ABSL_FLAG(std::string, tls_cert, "",
          "PEM certificate chain to show the server.");
ABSL_FLAG(std::string, tls_key, "", "PEM private key of --tls_cert.");
ABSL_FLAG(
    std::string, tls_server_name, "",
    "The name that the server's certificate must bear, if not the host's.");
ABSL_FLAG(std::string, token_file, "",
          "File whose first line is a bearer token, sent only over TLS or to "
          "loopback.");

namespace hullcast::cli {
namespace {

constexpr absl::string_view kServerFlags[] = {
    "server",   "wait",    "refresh_period",  "tls",       "tls_ca",
    "tls_cert", "tls_key", "tls_server_name", "token_file"};

// The flag that asks for no server, or nothing.
absl::string_view LocalFlag() {
  if (absl::GetFlag(FLAGS_built_in)) return "--built_in";
  return absl::GetFlag(FLAGS_open).empty() ? "" : "--open";
}

absl::StatusOr<client::Client> OpenMaps(const Arguments& arguments) {
  server::LocalService::Options options;
  HULLCAST_ASSIGN_OR_RETURN(
      options.up, server::ParseUpOption("--up", absl::GetFlag(FLAGS_up)));
  for (const Flag& flag : arguments.other_flags) {
    if (flag.name == "open") options.paths.emplace_back(flag.value);
    if (std::ranges::count(kServerFlags, flag.name) > 0) {
      return Invalid("--", flag.name, " is for a server, and ", LocalFlag(),
                     " uses none; give only one of them");
    }
  }
  if (absl::GetFlag(FLAGS_built_in) && !options.paths.empty()) {
    return Invalid(
        "--open replaces the built-in maps, so it cannot go with --built_in");
  }
  HULLCAST_ASSIGN_OR_RETURN(auto service, server::LocalService::Open(options));
  for (const std::string& warning : service->warnings()) {
    std::cerr << "hullcast: warning: " << Printable(warning) << "\n";
  }
  return client::Client(MakeLocalBackend(std::move(service)));
}

}  // namespace

absl::StatusOr<client::Client> ClientFromFlags(const Arguments& arguments) {
  if (!LocalFlag().empty()) return OpenMaps(arguments);
  HULLCAST_ASSIGN_OR_RETURN(const auto options, ServerFromFlags(arguments));
  return client::Client::Connect(options);
}

absl::StatusOr<client::Options> ServerFromFlags(const Arguments& arguments) {
  if (!LocalFlag().empty()) {
    return Invalid(arguments.verb, " asks a server, and ", LocalFlag(),
                   " uses none");
  }
  if (!absl::GetFlag(FLAGS_up).empty()) {
    return Invalid(
        "--up goes with --open; for a server's maps, give it to "
        "hullcast-server");
  }
  return client::Options{
      .server = absl::GetFlag(FLAGS_server),
      .tls = absl::GetFlag(FLAGS_tls),
      .tls_ca = absl::GetFlag(FLAGS_tls_ca),
      .tls_cert = absl::GetFlag(FLAGS_tls_cert),
      .tls_key = absl::GetFlag(FLAGS_tls_key),
      .tls_server_name = absl::GetFlag(FLAGS_tls_server_name),
      .token_file = absl::GetFlag(FLAGS_token_file),
      .reconnect_timeout =
          absl::ToChronoMilliseconds(absl::GetFlag(FLAGS_wait)),
      .refresh_period =
          absl::ToChronoMilliseconds(absl::GetFlag(FLAGS_refresh_period))};
}

std::string DescribeGlobalFlags() {
  return DescribeFlagsOf("cli/global_flags.cc");
}

}  // namespace hullcast::cli
