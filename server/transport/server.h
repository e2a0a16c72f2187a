#ifndef HULLCAST_SERVER_TRANSPORT_SERVER_H_
#define HULLCAST_SERVER_TRANSPORT_SERVER_H_

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "client/common/address.h"
#include "server/limits.h"
#include "server/scheduler/memory_budget.h"
#include "server/service/rpc.h"
#include "server/transport/metrics.h"
#include "server/transport/security.h"

namespace hullcast::server {

struct ServerOptions {
  Address listen;
  std::optional<Address> metrics_listen{};
  SecurityOptions security{};
  int workers = 1;
  // How long shutting down waits for accepted requests before dropping them.
  std::chrono::milliseconds grace{10'000};
  Limits limits{};
  // See GrpcLogCapture. Only one server in a process may set it.
  bool capture_grpc_log = false;
};

// The gRPC server: CollisionService, health and reflection.
//
//   HULLCAST_ASSIGN_OR_RETURN(auto server, Server::Start(options, AllRpcs()));
//   server->Serve(maps);
class Server {
 public:
  // Listens at once, so that a port in use is found before a long load. Until
  // Serve(), health is NOT_SERVING and streams end with UNAVAILABLE.
  static absl::StatusOr<std::unique_ptr<Server>> Start(
      const ServerOptions& options, std::vector<Rpc> rpcs);

  // Stops reading, answers what was accepted, and ends the streams.
  virtual ~Server() = default;

  // Answers later requests from `maps`. Those under way keep theirs.
  // The memory budgets are set anew, from what these maps leave free.
  virtual void Serve(std::shared_ptr<const Engine> maps) = 0;

  // Reads the certificates and tokens again. See Security::Reload().
  virtual void ReloadSecrets() = 0;

  virtual Metrics& metrics() = 0;
  virtual MemoryShares memory_shares() const = 0;

  // Where it listens, with the port that it took if asked for port 0.
  virtual const Address& address() const = 0;
  virtual const std::optional<Address>& metrics_address() const = 0;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_SERVER_H_
