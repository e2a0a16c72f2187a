#include "server/scheduler/resources.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/base/status.h"

namespace hullcast::server {
namespace {

int64_t AddressSpaceLimit() {
  rlim_t least = INT64_MAX;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) {
      least = std::min(least, limit.rlim_cur);
    }
  }
  return static_cast<int64_t>(least);
}

// The least number in `file`, from `folder` down to `group`. In a container
// the folder is the group itself, and those below it do not exist.
int64_t CgroupLimit(std::filesystem::path folder,
                    const std::filesystem::path& group, const char* file) {
  int64_t least = INT64_MAX;
  for (const std::filesystem::path& part : group) {
    folder /= part.relative_path();
    int64_t bytes = 0;  // With no limit, the file holds "max".
    if (std::ifstream(folder / file) >> bytes) least = std::min(least, bytes);
  }
  return least;
}

}  // namespace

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

int64_t UsableMemory(const std::filesystem::path& cgroup_root,
                     const std::filesystem::path& membership) {
  int64_t least = std::min(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                           AddressSpaceLimit() / 3 * 2);
  // A line is ID:CONTROLLERS:GROUP. Version 2 names no controllers.
  std::ifstream groups(membership);
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() < 3) continue;
    if (fields[1].empty()) {
      least =
          std::min(least, CgroupLimit(cgroup_root, fields[2], "memory.max"));
    } else if (absl::StrContains(fields[1], "memory")) {
      least = std::min(least, CgroupLimit(cgroup_root / "memory", fields[2],
                                          "memory.limit_in_bytes"));
    }
  }
  return least;
}

absl::StatusOr<int64_t> ParseBytes(absl::string_view text) {
  const std::string lower =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(text));
  absl::string_view number = absl::StripSuffix(lower, "b");
  const bool binary = absl::ConsumeSuffix(&number, "i");
  const size_t power =
      number.empty() ? 0 : absl::string_view("kmgt").find(number.back()) + 1;
  if (power > 0) number.remove_suffix(1);
  double bytes = 0;
  if (absl::SimpleAtod(number, &bytes) && (power > 0 || !binary)) {
    bytes *= std::pow(binary ? 1024 : 1000, power);
    if (bytes >= 0 && bytes < 0x1p62) return static_cast<int64_t>(bytes);
  }
  return Invalid("\"", text, "\" is not a size such as 512MiB or 2GB");
}

void FitAllocatorTo(int64_t memory_limit) {
  // Each of glibc's arenas keeps this much, and malloc_trim() leaves it there.
  mallopt(M_TRIM_THRESHOLD,
          static_cast<int>(std::min<int64_t>(memory_limit / 128, 32 << 20)));
  if (AddressSpaceLimit() > int64_t{16} << 30) return;
  // Otherwise each thread reserves 64 MiB for an arena, and 8 MiB for a stack.
  mallopt(M_ARENA_MAX, 1);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 2 << 20);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

int64_t ResidentBytes() {
  // Kept open, so that it works while file descriptors are short.
  static const int kStatm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  std::array<char, 128> text{};
  int64_t mapped_pages = 0;
  int64_t resident_pages = 0;
  if (pread(kStatm, text.data(), text.size() - 1, 0) > 0) {
    std::istringstream(text.data()) >> mapped_pages >> resident_pages;
  }
  return resident_pages * sysconf(_SC_PAGESIZE);
}

int64_t ReleaseFreedMemory() {
  malloc_trim(0);
  return ResidentBytes();
}

}  // namespace hullcast::server
