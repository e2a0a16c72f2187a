// The server's listening sockets and their accept loop. gRPC's own loop stops
// for good at the first accept() that finds no file descriptor free.

#ifndef HULLCAST_SERVER_TRANSPORT_LISTENER_H_
#define HULLCAST_SERVER_TRANSPORT_LISTENER_H_

#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "client/common/address.h"

namespace hullcast::server {

// Raises the process's soft limit on open files to its hard limit.
void RaiseDescriptorLimit();

class Listener {
 public:
  struct Options {
    // Descriptors that connections may not take, so that reloads and metrics
    // work however many clients call. At most half of the limit is reserved.
    int reserved_descriptors = 0;
    // Takes ownership of a connected, non-blocking socket.
    std::function<void(int socket)> on_connection;
    // A connection was closed at once, to keep the reserve.
    std::function<void()> on_refusal;
  };

  // Listens on each of this machine's addresses that the host stands for.
  // Either wildcard, 0.0.0.0 or [::], covers both IPv4 and IPv6.
  static absl::StatusOr<std::unique_ptr<Listener>> Bind(const Address& address);

  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  // Stops accepting. Connections that were handed over stay open.
  ~Listener();

  // Accepts connections on a thread of its own. Call it once.
  void Start(Options options);

  // The port that it took, if asked for port 0.
  int port() const { return port_; }

 private:
  explicit Listener(int port) : port_(port) {}

  // Adds a socket for each address of `host`. Succeeds if it added any.
  absl::Status BindHost(const char* host);
  void Run(const std::stop_token& stop) const;
  void Accept(int listening) const;

  int port_;
  std::vector<int> sockets_;
  Options options_;
  std::jthread thread_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_LISTENER_H_
