#include "server/cpu_count.h"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <thread>

namespace hullcast::server {

int UsableCpuCount(const std::filesystem::path& cgroup_root) {
  cpu_set_t allowed;
  int64_t count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : std::thread::hardware_concurrency();

  // Version 2 of cgroups has the first file, version 1 the others. With no
  // quota they hold "max" and -1.
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream(cgroup_root / "cpu.max") >> quota >> period;
  std::ifstream(cgroup_root / "cpu/cpu.cfs_quota_us") >> quota;
  std::ifstream(cgroup_root / "cpu/cpu.cfs_period_us") >> period;
  if (quota > 0 && period > 0) {
    count = std::min(count, (quota + period - 1) / period);
  }
  return static_cast<int>(std::max<int64_t>(count, 1));
}

}  // namespace hullcast::server
