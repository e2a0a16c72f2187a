#ifndef HULLCAST_CORE_MAPS_MESH_CHILD_PROCESS_H_
#define HULLCAST_CORE_MAPS_MESH_CHILD_PROCESS_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace hullcast::maps::mesh {

struct ChildLimits {
  size_t cpu_seconds = 0;
  // Beyond what this process has already.
  size_t bytes = 0;
};

// Runs `work` in a forked child, and returns what it returns. If it crashes or
// passes a limit, that is an error, and this process is unharmed. The child has
// one thread and no open files. `work` may allocate, but must take no lock that
// another thread might hold.
absl::StatusOr<std::string> RunInChildProcess(
    const ChildLimits& limits,
    absl::FunctionRef<absl::StatusOr<std::string>()> work);

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_CHILD_PROCESS_H_
