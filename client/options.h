#ifndef HULLCAST_CLIENT_OPTIONS_H_
#define HULLCAST_CLIENT_OPTIONS_H_

#include <chrono>
#include <string>

namespace hullcast::client {

struct Options {
  // HOST:PORT. For replicas, give a name that resolves to all of them, or
  // several IP addresses with commas between.
  std::string server = "127.0.0.1:50051";

  // TLS is on if `tls` is set or any of these files is named. Without `tls_ca`
  // the system's roots are trusted.
  bool tls = false;
  std::string tls_ca{};
  std::string tls_cert{};
  std::string tls_key{};
  // The name that the server's certificate must bear. Default: the first host.
  std::string tls_server_name{};
  // Its first line is a bearer token, which is sent only over TLS or to
  // loopback.
  std::string token_file{};

  // How long to go on reconnecting while no server can be reached.
  std::chrono::milliseconds reconnect_timeout{10'000};
  // How long to wait for the next response from a server that is connected.
  std::chrono::milliseconds response_timeout{60'000};
  // How long to go on resending a request that an overloaded server refuses.
  std::chrono::milliseconds overload_timeout{10'000};
  // The longest time between refreshes. Each resolves `server` and reads the
  // files again, reconnects, and spreads the streams over the replicas anew.
  std::chrono::milliseconds refresh_period{30'000};
};

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_OPTIONS_H_
