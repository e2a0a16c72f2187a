// What the server tells Prometheus. docs/operating.md lists the metrics.

#ifndef HULLCAST_SERVER_TRANSPORT_METRICS_H_
#define HULLCAST_SERVER_TRANSPORT_METRICS_H_

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/common/address.h"

namespace prometheus {
class Counter;
class Exposer;
class Gauge;
class Histogram;
class Registry;
template <typename T>
class Family;
}  // namespace prometheus

namespace hullcast::server {

// Why a connection, a stream or a message was turned away outside any RPC.
enum class Refusal {
  kCompressed,
  kDescriptors,
  kHandshake,
  kMemory,
  kNotReading,
  kOversized
};

// What SIGHUP reads again.
enum class Reloaded { kCertificate, kClientCa, kMaps, kTokens };

// The metrics of one RPC. Thread-safe.
class RpcMetrics {
 public:
  RpcMetrics(prometheus::Registry& registry, std::string rpc);

  void StreamOpened() const;
  void StreamClosed() const;
  void RequestArrived() const;
  void RequestEnded(const absl::Status& status, size_t queries,
                    std::chrono::duration<double> took) const;
  // Also for a stream that is turned away, and so has no request.
  void CountError(absl::StatusCode code) const;

 private:
  std::string rpc_;
  prometheus::Counter& queries_;
  prometheus::Family<prometheus::Counter>& errors_;
  prometheus::Histogram& seconds_;
  prometheus::Gauge& queue_depth_;
  prometheus::Gauge& streams_;
};

class Metrics {
 public:
  Metrics();
  ~Metrics();

  // Serves /metrics over HTTP until destroyed, and returns the port.
  absl::StatusOr<int> Expose(const Address& address);

  RpcMetrics ForRpc(const std::string& rpc) { return {*registry_, rpc}; }
  void SetMapCounts(size_t loaded, size_t bad);
  void Count(Refusal refusal);
  void CountFailedReload(Reloaded what);

 private:
  std::shared_ptr<prometheus::Registry> registry_;
  prometheus::Gauge& maps_;
  prometheus::Gauge& bad_maps_;
  std::vector<prometheus::Counter*> refusals_;        // By Refusal.
  std::vector<prometheus::Counter*> failed_reloads_;  // By Reloaded.
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_METRICS_H_
