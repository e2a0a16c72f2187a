#ifndef HULLCAST_SERVER_CPU_COUNT_H_
#define HULLCAST_SERVER_CPU_COUNT_H_

#include <filesystem>

namespace hullcast::server {

// The CPUs that this process can really use: those that it may run on, capped
// by its container's quota, rounded up.
int UsableCpuCount(const std::filesystem::path& cgroup_root = "/sys/fs/cgroup");

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_CPU_COUNT_H_
