// The CPUs and memory that this process may use.

#ifndef HULLCAST_SERVER_SCHEDULER_RESOURCES_H_
#define HULLCAST_SERVER_SCHEDULER_RESOURCES_H_

#include <cstdint>
#include <filesystem>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hullcast::server {

// The CPUs that this process can really use: those that it may run on, capped
// by its container's quota, rounded up.
int UsableCpuCount(const std::filesystem::path& cgroup_root = "/sys/fs/cgroup");

// The least of the machine's memory, the limits of this process's cgroup and
// its ancestors, and two thirds of its rlimits. Those count address space, of
// which stacks and libraries take much that is never resident.
int64_t UsableMemory(
    const std::filesystem::path& cgroup_root = "/sys/fs/cgroup",
    const std::filesystem::path& membership = "/proc/self/cgroup");

// Reads a size such as "512MiB", "1.5 GB", "2Gi" or "1000000".
absl::StatusOr<int64_t> ParseBytes(absl::string_view text);

// Bounds what the allocator keeps in reserve. Call it before threads start.
void FitAllocatorTo(int64_t memory_limit);

int64_t ResidentBytes();

// Gives freed memory back to the system, and returns ResidentBytes().
int64_t ReleaseFreedMemory();

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SCHEDULER_RESOURCES_H_
