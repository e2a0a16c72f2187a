#include "client/cli/global_flags.h"

#include "absl/flags/flag.h"
#include "absl/time/time.h"
#include "client/common/usage.h"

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

client::Options OptionsFromFlags() {
  return {.server = absl::GetFlag(FLAGS_server),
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
