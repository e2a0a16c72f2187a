// hullcast-server: flags, signals and the order of start-up.

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/time/time.h"
#include "client/common/program.h"
#include "client/common/usage.h"
#include "core/base/instruction_set.h"
#include "core/base/status.h"
#include "server/scheduler/allocation_guard.h"
#include "server/scheduler/resources.h"
#include "server/transport/listener.h"
#include "server/transport/log.h"
#include "server/transport/map_reports.h"
#include "server/transport/server.h"
#include "server/up_option.h"

ABSL_FLAG(bool, check, false,
          "Serve nothing: load every map, list each bad one with its cause, "
          "and exit with 1 if there is any.");
ABSL_FLAG(std::string, up, "",
          "y or z: the up axis of meshes whose format does not state one, "
          "which are OBJ, STL and PLY.");
ABSL_FLAG(std::string, listen, "127.0.0.1:50051",
          "HOST:PORT to serve on. Port 0 takes a free port.");
ABSL_FLAG(int, workers, 0,
          "Threads that answer queries. 0 means one for each CPU that the "
          "process or its container may use.");
ABSL_FLAG(
    std::string, memory_limit, "",
    "What the whole process may use, such as 512MiB. By default, from its "
    "cgroup or rlimit, or else the machine's memory.");
ABSL_FLAG(
    std::string, metrics_listen, "",
    "HOST:PORT to serve Prometheus metrics on, at /metrics, over plain HTTP.");
ABSL_FLAG(absl::Duration, grace, absl::Seconds(10),
          "How long SIGTERM waits for accepted requests to be answered.");
ABSL_FLAG(std::string, instruction_set, "",
          "The widest vector instructions to use, such as AVX2. By default, "
          "the best that the CPU has. Answers do not depend on it.");
ABSL_FLAG(std::string, tls_cert, "", "PEM certificate chain. Turns TLS on.");
ABSL_FLAG(std::string, tls_key, "", "PEM private key of --tls_cert.");
ABSL_FLAG(
    std::string, tls_client_ca, "",
    "PEM roots. Clients must show a certificate that one of them signed.");
ABSL_FLAG(std::string, token_file, "",
          "File of bearer tokens, one to a line. Clients must send one.");
ABSL_FLAG(
    bool, allow_anonymous, false,
    "Serve beyond loopback with neither --tls_client_ca nor --token_file.");

namespace hullcast::server {
namespace {

constexpr int kMostWorkers = 1024;
constexpr char kUsage[] = R"(Usage: hullcast-server [FLAG...] [PATH...]

Answers collision queries over gRPC on the maps in these files, archives or
folders, or with no PATH on the built-in maps. SIGHUP reloads the maps, tokens
and certificates. SIGTERM answers what was accepted, then exits.

)";

absl::StatusOr<int64_t> MemoryLimitFromFlags() {
  constexpr int64_t kLeast = 64 << 20;
  const std::string text = absl::GetFlag(FLAGS_memory_limit);
  absl::StatusOr<int64_t> limit =
      text.empty() ? UsableMemory() : ParseBytes(text);
  if (!limit.ok()) return Prefixed(limit.status(), "--memory_limit: ");
  if (*limit < kLeast) {
    return Invalid("the memory limit is ", *limit,
                   " bytes, and must be at least 64MiB");
  }
  return limit;
}

absl::StatusOr<ServerOptions> OptionsFromFlags() {
  const int workers = absl::GetFlag(FLAGS_workers);
  if (workers < 0 || workers > kMostWorkers) {
    return Invalid("--workers must be from 0 to ", kMostWorkers);
  }
  const absl::Duration grace = absl::GetFlag(FLAGS_grace);
  if (grace < absl::ZeroDuration() || grace > absl::Hours(24)) {
    return Invalid("--grace must be from 0s to 24h");
  }
  HULLCAST_ASSIGN_OR_RETURN(const Address listen,
                            Address::Parse(absl::GetFlag(FLAGS_listen)));
  ServerOptions options{
      .listen = listen,
      .security = {.tls_cert = absl::GetFlag(FLAGS_tls_cert),
                   .tls_key = absl::GetFlag(FLAGS_tls_key),
                   .tls_client_ca = absl::GetFlag(FLAGS_tls_client_ca),
                   .token_file = absl::GetFlag(FLAGS_token_file),
                   .allow_anonymous = absl::GetFlag(FLAGS_allow_anonymous)},
      .workers = workers > 0 ? workers : UsableCpuCount(),
      .grace = absl::ToChronoMilliseconds(grace),
      .capture_grpc_log = true};
  HULLCAST_ASSIGN_OR_RETURN(options.limits.memory, MemoryLimitFromFlags());
  if (const std::string text = absl::GetFlag(FLAGS_metrics_listen);
      !text.empty()) {
    HULLCAST_ASSIGN_OR_RETURN(options.metrics_listen, Address::Parse(text));
  }
  return options;
}

// Threads inherit the mask, so these signals wait for the main thread.
sigset_t BlockSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

bool StopIsPending() {
  sigset_t pending;
  sigpending(&pending);
  return sigismember(&pending, SIGINT) == 1 ||
         sigismember(&pending, SIGTERM) == 1;
}

// Refuses the whole load as soon as it would bring memory to critical pressure.
absl::StatusOr<std::shared_ptr<const Engine>> LoadWithinMemory(
    LoadOptions options, const Server& server, const Engine* previous) {
  const int64_t most_resident = server.memory_shares().critical;
  std::atomic<bool> fits = true;
  options.load =
      [&](const maps::MapSource& source,
          const maps::ReadOptions& read) -> absl::StatusOr<maps::Map> {
    absl::StatusOr<maps::Map> map;
    if (fits && RunWithinMemory(most_resident,
                                [&] { map = maps::Load(source, read); })) {
      return map;
    }
    fits = false;
    return absl::CancelledError();
  };
  auto loaded = LoadAndLogMaps(options, previous);
  if (fits) return loaded;
  return OverLimit(
      "this load of the maps does not fit in --memory_limit: it "
      "would take the process past ",
      most_resident >> 20, " MiB");
}

absl::Status Run(std::vector<std::filesystem::path> paths) {
  const sigset_t signals = BlockSignals();
  HULLCAST_ASSIGN_OR_RETURN(const ServerOptions options, OptionsFromFlags());
  HULLCAST_ASSIGN_OR_RETURN(
      const std::string instruction_set,
      ChooseInstructionSet(absl::GetFlag(FLAGS_instruction_set)));
  HULLCAST_ASSIGN_OR_RETURN(const auto up,
                            ParseUpOption("--up", absl::GetFlag(FLAGS_up)));
  const LoadOptions load{.paths = std::move(paths),
                         .up = up,
                         .threads = options.workers,
                         .should_stop = StopIsPending};
  if (absl::GetFlag(FLAGS_check)) return CheckAndListMaps(load, std::cout);

  FitAllocatorTo(options.limits.memory);
  HULLCAST_ASSIGN_OR_RETURN(const auto server,
                            Server::Start(options, AllRpcs()));
  LogInfo(absl::StrCat("hullcast-server ", Version(),
                       ", workers: ", options.workers,
                       ", memory limit: ", options.limits.memory >> 20, " MiB",
                       ", instruction set: ", instruction_set));

  HULLCAST_ASSIGN_OR_RETURN(auto maps,
                            LoadWithinMemory(load, *server, nullptr));
  server->Serve(maps);
  std::cout << "listening on " << server->address().ToString() << "\n";
  if (server->metrics_address().has_value()) {
    std::cout << "metrics on " << server->metrics_address()->ToString() << "\n";
  }
  std::cout.flush();

  for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) {
    LogInfo("reloading");
    server->ReloadSecrets();
    auto reloaded = LoadWithinMemory(load, *server, maps.get());
    if (!reloaded.ok() || !(*reloaded)->failures().empty()) {
      server->metrics().CountFailedReload(Reloaded::kMaps);
    }
    if (reloaded.ok()) {
      maps = *std::move(reloaded);
      server->Serve(maps);
      LogInfo("reload finished");
    } else {
      LogError(absl::StrCat(reloaded.status().message(),
                            "; keeping all the old maps"));
    }
  }
  LogInfo("shutting down");
  return absl::OkStatus();
}

int Main(int argc, char** argv) {
  // Abseil's own --help lists its internal flags, and exits with failure.
  for (const absl::string_view argument : absl::MakeSpan(argv, argc)) {
    if (argument == "--help" || argument == "-h") {
      std::cout << kUsage << DescribeFlagsOf("server/main.cc");
      return EXIT_SUCCESS;
    }
    if (argument == "--version") {
      std::cout << "hullcast-server " << Version() << "\n";
      return EXIT_SUCCESS;
    }
  }
  // An unset shell variable must not turn TLS or the token off.
  if (const absl::Status status =
          CheckFlags(absl::MakeSpan(argv + 1, argc - 1),
                     {"tls_cert", "tls_key", "tls_client_ca", "token_file"});
      !status.ok()) {
    LogError(status.message());
    return EXIT_FAILURE;
  }
  const std::vector<char*> arguments = absl::ParseCommandLine(argc, argv);
  TurnOffDeadlockDetection();
  KeepFreedMemory();
  RaiseDescriptorLimit();
  // A log reader that goes away must not take the server with it.
  std::signal(SIGPIPE, SIG_IGN);
  const absl::Status status = Run({arguments.begin() + 1, arguments.end()});
  if (status.ok() || absl::IsCancelled(status)) return EXIT_SUCCESS;
  LogError(status.message());
  return EXIT_FAILURE;
}

}  // namespace
}  // namespace hullcast::server

int main(int argc, char** argv) { return hullcast::server::Main(argc, argv); }
