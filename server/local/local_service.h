// CollisionService in the caller's own process, with no gRPC: the engine behind
// Python's hullcast.Engine and `hullcast --open`.
//
//   HULLCAST_ASSIGN_OR_RETURN(const auto service,
//                             LocalService::Open({.paths = {"level.glb"}}));
//   const Rpc* trace = service->FindRpc("ParabolicTrace");
//   HULLCAST_ASSIGN_OR_RETURN(
//       const LocalResponse response,
//       service->Start(*trace, {request_bytes}).Wait());
//
//  (1) A request gets the response that a server with the same maps gives, byte
//      for byte, under the same limits, budget and `timeout_us`. A streamed RPC
//      reports an error in its response, and a unary one as the status.
//  (2) Unlike a server, it never refuses a request for being busy.
//  (3) A small request is answered within Start(), on the caller's thread. A
//      large or slow one goes to worker threads, which start when first needed.
//  (4) Any number of threads may use one service. It also works in the child of
//      a fork() that was made while no request was under way.

#ifndef HULLCAST_SERVER_LOCAL_LOCAL_SERVICE_H_
#define HULLCAST_SERVER_LOCAL_LOCAL_SERVICE_H_

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/geometry/up_axis.h"

namespace hullcast::server {

struct Rpc;
class LocalJob;

// A serialised response. Its packed results are kept apart, in the buffer that
// they were written to, so that the caller can take them without a copy.
struct LocalResponse {
  // The whole response, as a server sends it.
  std::string Join() const;

  std::string message;   // Every field but `packed`.
  std::string packed;    // Empty if there are no packed results.
  int packed_field = 0;  // The number of that field.
};

// One request under way, for one thread at a time. Destroying it cancels the
// request, and waits until the workers have let go of its bytes.
class LocalCall {
 public:
  static constexpr std::chrono::milliseconds kPollPeriod{20};

  explicit LocalCall(std::shared_ptr<LocalJob> job) : job_(std::move(job)) {}
  LocalCall(LocalCall&&) = default;
  LocalCall& operator=(LocalCall&&) = delete;
  ~LocalCall();

  // Whether Wait() would return at once.
  bool done() const;

  // Returns true once done(), or false at `deadline`.
  bool WaitUntil(std::chrono::steady_clock::time_point deadline) const;

  // Waits for the response, and may be called once. While it waits, it asks
  // `should_stop` every kPollPeriod, on this thread. True cancels the request,
  // and the status is CANCELLED.
  absl::StatusOr<LocalResponse> Wait(absl::FunctionRef<bool()> should_stop =
                                         [] { return false; });

 private:
  std::shared_ptr<LocalJob> job_;
};

class LocalService {
 public:
  struct Options {
    // Files, archives or folders. Empty means the built-in maps.
    std::vector<std::filesystem::path> paths{};
    // The up axis of meshes whose format does not state one.
    std::optional<UpAxis> up{};
    // 0 means one for each CPU that the process may use.
    int workers = 0;
  };

  // Loads the maps. As for a server, a bad path is an error, while a bad map
  // within a folder is left out.
  static absl::StatusOr<std::unique_ptr<LocalService>> Open(
      const Options& options);

  virtual ~LocalService() = default;

  // What a server would have logged as errors while it loaded the maps.
  virtual const std::vector<std::string>& warnings() const = 0;

  // The method with this name, such as "ParabolicTrace", or null.
  virtual const Rpc* FindRpc(absl::string_view name) const = 0;

  // Starts on the request that is the concatenation of `pieces`, so a large
  // field need not be copied into the message. The service and the pieces'
  // bytes must outlive the call.
  virtual LocalCall Start(const Rpc& rpc,
                          absl::Span<const absl::string_view> pieces) = 0;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_LOCAL_LOCAL_SERVICE_H_
