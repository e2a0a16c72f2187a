#include "server/transport/server.h"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "core/base/status.h"
#include "core/engine/engine.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "hullcast/v1/collision_service.pb.h"
#include "server/scheduler/memory_monitor.h"
#include "server/transport/grpc_log.h"
#include "server/transport/health_call.h"
#include "server/transport/listener.h"
#include "server/transport/log.h"
#include "server/transport/metrics.h"
#include "server/transport/query_call.h"
#include "server/transport/wire.h"

namespace hullcast::server {
namespace {

using std::chrono_literals::operator""ms;
using Acceptor = grpc::experimental::ExternalConnectionAcceptor;

// Reflection is the only user of gRPC's own handler threads.
constexpr int kMostReflectionThreads = 8;
constexpr int64_t kLeastMemoryForBdpProbing = int64_t{4} << 30;
// Kept free of connections: for the metrics port, and the files of a reload.
constexpr int kReservedDescriptors = 32;
constexpr int kReservedDescriptorsPerWorker = 4;
// No shedding frees an idle connection, so the memory limit caps their number.
constexpr int64_t kMemoryPerConnection = 128 << 10;

void Configure(grpc::ServerBuilder& builder, const Limits& limits) {
  builder.SetMaxReceiveMessageSize(v1::LIMIT_REQUEST_BYTES);
  // gRPC inflates a message in full before it checks that limit.
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
  // Find clients that vanished, and let clients look for vanished servers.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 120'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  // Clients ping once a second, so that they leave a frozen replica quickly.
  builder.AddChannelArgument(
      GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 500);
  // BDP probing lets each stream send 4 MiB or more that the server has not
  // asked for. Without it that is 64 KiB, and frames would stay at 16 KiB.
  if (limits.memory < kLeastMemoryForBdpProbing) {
    builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 1 << 20);
  }
}

class GrpcServer final : public Server {
 public:
  GrpcServer(const ServerOptions& options, Security security)
      : options_(options),
        shared_(options.limits, std::move(security), metrics_, options.workers),
        memory_monitor_(options.limits.memory, shared_.memory) {}

  ~GrpcServer() override {
    if (server_ == nullptr) return;
    ticker_ = {};
    Enter(Phase::kDraining);
    const Clock::time_point give_up = Clock::now() + options_.grace;
    while (shared_.open_queries + shared_.open_health_calls > 0 &&
           Clock::now() < give_up) {
      std::this_thread::sleep_for(2ms);
    }
    listener_ = nullptr;
    // The last responses may still be on their way out.
    server_->Shutdown(std::chrono::system_clock::now() + 1000ms);
    loops_.clear();
  }

  absl::Status Listen(std::vector<Rpc> rpcs) {
    if (options_.capture_grpc_log) grpc_log_.emplace(metrics_);
    HULLCAST_ASSIGN_OR_RETURN(listener_, Listener::Bind(options_.listen));
    options_.listen.port = listener_->port();
    if (options_.metrics_listen.has_value()) {
      HULLCAST_ASSIGN_OR_RETURN(options_.metrics_listen->port,
                                metrics_.Expose(*options_.metrics_listen));
    }
    AddRoutes(std::move(rpcs));
    // The linker drops the plugin unless something names it.
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();

    grpc::ServerBuilder builder;
    Configure(builder, options_.limits);
    RebaseMemory();
    builder.SetResourceQuota(quota_.SetMaxThreads(kMostReflectionThreads));
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
        shared_.security.credentials());
    builder.RegisterService(&collision_service_)
        .RegisterService(&health_service_);
    // One queue polls the sockets at a time, so more queues would only add
    // context switches.
    std::vector<std::unique_ptr<grpc::ServerCompletionQueue>> queues(
        (options_.workers + 1) / 2);
    for (auto& queue : queues) queue = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return absl::InternalError("gRPC did not start");

    for (auto& queue : queues) {
      EventLoop& loop = loops_.emplace_back(std::move(queue));
      loop.Post([this, &loop] {
        for (const Call::Route& route : routes_) Call::Listen(route, loop);
      });
    }
    listener_->Start(
        {.reserved_descriptors =
             kReservedDescriptors +
             kReservedDescriptorsPerWorker * options_.workers,
         .on_connection = [this](int socket) { Accept(socket); },
         .on_refusal = [this] { metrics_.Count(Refusal::kDescriptors); }});
    ticker_ = std::jthread([this](const std::stop_token& stop) { Tick(stop); });
    return absl::OkStatus();
  }

  void Serve(std::shared_ptr<const Engine> maps) override {
    metrics_.SetMapCounts(maps->maps().size(), maps->failures().size());
    shared_.set_maps(std::move(maps));
    RebaseMemory();
    Enter(Phase::kServing);
  }

  void ReloadSecrets() override { shared_.security.Reload(metrics_); }

  Metrics& metrics() override { return metrics_; }
  MemoryShares memory_shares() const override {
    return memory_monitor_.shares();
  }
  const Address& address() const override { return options_.listen; }
  const std::optional<Address>& metrics_address() const override {
    return options_.metrics_listen;
  }

 private:
  void AddRoutes(std::vector<Rpc> rpcs) {
    for (Rpc& rpc : rpcs) {
      const std::string name = rpc.name();
      const Method& method =
          methods_.emplace_back(Method{std::move(rpc), metrics_.ForRpc(name)});
      routes_.push_back(
          {&collision_service_, collision_service_.Add(name),
           [this, &method] { return MakeQueryCall(shared_, method); }});
    }
    routes_.push_back({&health_service_, health_service_.Add("Check"), [this] {
                         return MakeHealthCall(shared_, HealthMethod::kCheck);
                       }});
    routes_.push_back({&health_service_, health_service_.Add("Watch"), [this] {
                         return MakeHealthCall(shared_, HealthMethod::kWatch);
                       }});
  }

  void Accept(int socket) {
    // Descriptors are numbered from the lowest free, so this counts them.
    const int64_t most = options_.limits.memory / kMemoryPerConnection;
    if (socket >= most) {
      static RateLimitedLog log;
      log.Error(absl::StrCat("refused a connection: --memory_limit allows ",
                             most, " open files"));
      metrics_.Count(Refusal::kMemory);
      close(socket);
      return;
    }
    Acceptor::NewConnectionParameters connection;
    connection.fd = socket;
    acceptor_->HandleNewConnection(&connection);
  }

  void Enter(Phase phase) {
    shared_.phase = phase;
    for (EventLoop& loop : loops_) loop.AdvanceAll();
  }

  void RebaseMemory() {
    memory_monitor_.Rebase();
    ApplyMemoryShares();
  }

  void ApplyMemoryShares() {
    const MemoryShares shares = memory_shares();
    quota_.Resize(shares.transport);
    if (const auto maps = shared_.maps()) {
      maps->LimitOutlineCache(shares.outline_cache);
    }
  }

  // Neither a message that is still arriving nor a stalled write has events of
  // its own, so both are polled for.
  void Tick(const std::stop_token& stop) {
    const auto stall_period = options_.limits.stalled_write / 4;
    const auto measure = [this] {
      memory_monitor_.Poll();
      return shared_.memory.pressure();
    };
    Clock::time_point next_stall_check;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (!stop.stop_requested()) {
      const auto pause = std::min(memory_monitor_.Poll(), stall_period);
      if (shared_.memory.pressure() != Pressure::kLow) {
        for (EventLoop& loop : loops_) loop.Shed(measure);
      }
      if (Clock::now() >= next_stall_check) {
        next_stall_check = Clock::now() + stall_period;
        // The shares grow again after a reload that was measured under load.
        ApplyMemoryShares();
        for (EventLoop& loop : loops_) loop.AdvanceAll();
      }
      sleeper.wait_for(lock, stop, pause, [] { return false; });
    }
  }

  ServerOptions options_;
  Metrics metrics_;
  std::optional<GrpcLogCapture> grpc_log_;
  std::deque<Method> methods_;
  SharedState shared_;
  MemoryMonitor memory_monitor_;
  grpc::ResourceQuota quota_;
  RawService collision_service_{kServiceName};
  RawService health_service_{"grpc.health.v1.Health"};
  std::vector<Call::Route> routes_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<Acceptor> acceptor_;
  std::unique_ptr<Listener> listener_;
  std::deque<EventLoop> loops_;
  std::jthread ticker_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(
    const ServerOptions& options, std::vector<Rpc> rpcs) {
  HULLCAST_ASSIGN_OR_RETURN(Security security,
                            Security::Load(options.security, options.listen));
  auto server = std::make_unique<GrpcServer>(options, std::move(security));
  HULLCAST_RETURN_IF_ERROR(server->Listen(std::move(rpcs)));
  return server;
}

}  // namespace hullcast::server
