#ifndef HULLCAST_SERVER_SERVICE_BATCH_H_
#define HULLCAST_SERVER_SERVICE_BATCH_H_

#include <cstddef>

#include "absl/status/status.h"
#include "core/base/budget.h"

namespace hullcast::server {

// The queries from `begin` up to, and not including, `end`.
struct Slice {
  size_t begin = 0;
  size_t end = 0;
};

// One request's queries, with their shared settings checked and room made for
// their results. The request, the response and the maps outlive it.
//
// Each streamed RPC has a function that makes one:
//
//   absl::StatusOr<std::unique_ptr<Batch>> DecodeFoo(
//       const v1::FooRequest& request, const Engine& engine,
//       v1::FooResponse& response, Budget& budget);
//
// It sets the response's `map_hash`. The server sees to `id`, `timeout_us` and
// `error`, and drops the results of a request that fails.
class Batch {
 public:
  virtual ~Batch() = default;

  virtual size_t size() const = 0;

  // Checks and answers the queries of `slice`, writing only their own results.
  // Workers call this at the same time, on slices that do not overlap, of any
  // size from one query up. The error is the first bad query's, and names it.
  virtual absl::Status Answer(Slice slice, Budget& budget) = 0;

  // Called once, after every slice has succeeded.
  virtual absl::Status Finish() { return absl::OkStatus(); }
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SERVICE_BATCH_H_
