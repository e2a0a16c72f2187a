#include "server/transport/metrics.h"

#include <exception>
#include <initializer_list>
#include <utility>

#include "absl/strings/str_cat.h"
#include "prometheus/counter.h"
#include "prometheus/exposer.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"

namespace hullcast::server {
namespace {

template <typename Metric>
prometheus::Family<Metric>& FamilyOf(prometheus::Registry& registry,
                                     const char* name, const char* help) {
  return prometheus::detail::Builder<Metric>().Name(name).Help(help).Register(
      registry);
}

// One counter for each value of `label`, so that every series starts at zero.
std::vector<prometheus::Counter*> CountersOf(
    prometheus::Family<prometheus::Counter>& family, const char* label,
    std::initializer_list<const char*> values) {
  std::vector<prometheus::Counter*> counters;
  for (const char* value : values) {
    counters.push_back(&family.Add({{label, value}}));
  }
  return counters;
}

prometheus::Histogram::BucketBoundaries LatencyBuckets() {
  return {1e-5, 2.5e-5, 5e-5,  1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3,
          5e-3, 0.01,   0.025, 0.05, 0.1,    0.25, 1,    5};
}

}  // namespace

RpcMetrics::RpcMetrics(prometheus::Registry& registry, std::string rpc)
    : rpc_(std::move(rpc)),
      queries_(FamilyOf<prometheus::Counter>(registry, "hullcast_queries_total",
                                             "Queries answered.")
                   .Add({{"rpc", rpc_}})),
      errors_(FamilyOf<prometheus::Counter>(
          registry, "hullcast_errors_total",
          "Requests that failed and streams that were turned away.")),
      seconds_(FamilyOf<prometheus::Histogram>(
                   registry, "hullcast_request_seconds",
                   "From a request's arrival until its response is ready.")
                   .Add({{"rpc", rpc_}}, LatencyBuckets())),
      queue_depth_(FamilyOf<prometheus::Gauge>(
                       registry, "hullcast_queue_depth",
                       "Requests that have arrived and are not yet answered.")
                       .Add({{"rpc", rpc_}})),
      streams_(FamilyOf<prometheus::Gauge>(registry, "hullcast_streams",
                                           "Open streams.")
                   .Add({{"rpc", rpc_}})) {
  // A series that starts at zero lets rate() see the first error.
  errors_.Add({{"rpc", rpc_}, {"code", "INVALID_ARGUMENT"}});
}

void RpcMetrics::StreamOpened() const { streams_.Increment(); }
void RpcMetrics::StreamClosed() const { streams_.Decrement(); }
void RpcMetrics::RequestArrived() const { queue_depth_.Increment(); }

void RpcMetrics::RequestEnded(const absl::Status& status, size_t queries,
                              std::chrono::duration<double> took) const {
  queue_depth_.Decrement();
  seconds_.Observe(took.count());
  if (status.ok()) {
    queries_.Increment(static_cast<double>(queries));
  } else {
    CountError(status.code());
  }
}

void RpcMetrics::CountError(absl::StatusCode code) const {
  errors_.Add({{"rpc", rpc_}, {"code", absl::StatusCodeToString(code)}})
      .Increment();
}

Metrics::Metrics()
    : registry_(std::make_shared<prometheus::Registry>()),
      maps_(FamilyOf<prometheus::Gauge>(*registry_, "hullcast_maps",
                                        "Maps loaded.")
                .Add({})),
      bad_maps_(FamilyOf<prometheus::Gauge>(
                    *registry_, "hullcast_bad_maps",
                    "Maps and files that failed in the latest load.")
                    .Add({})),
      refusals_(CountersOf(
          FamilyOf<prometheus::Counter>(
              *registry_, "hullcast_refusals_total",
              "Connections, streams and messages turned away outside any RPC."),
          "reason",
          {"compressed", "descriptors", "handshake", "memory", "not_reading",
           "oversized"})),
      failed_reloads_(CountersOf(
          FamilyOf<prometheus::Counter>(*registry_,
                                        "hullcast_reload_failures_total",
                                        "Reloads that found a bad file."),
          "what", {"certificate", "client_ca", "maps", "tokens"})) {}

Metrics::~Metrics() = default;

absl::StatusOr<int> Metrics::Expose(const Address& address) {
  try {
    exposer_ =
        std::make_unique<prometheus::Exposer>(address.Pinned().ToString());
  } catch (const std::exception&) {
    return absl::UnavailableError(absl::StrCat(
        "cannot serve metrics on ", address.ToString(),
        ": the port is in use, or the address is not this machine's"));
  }
  exposer_->RegisterCollectable(registry_);
  return exposer_->GetListeningPorts().front();
}

void Metrics::SetMapCounts(size_t loaded, size_t bad) {
  maps_.Set(static_cast<double>(loaded));
  bad_maps_.Set(static_cast<double>(bad));
}

void Metrics::Count(Refusal refusal) {
  refusals_[static_cast<size_t>(refusal)]->Increment();
}

void Metrics::CountFailedReload(Reloaded what) {
  failed_reloads_[static_cast<size_t>(what)]->Increment();
}

}  // namespace hullcast::server
