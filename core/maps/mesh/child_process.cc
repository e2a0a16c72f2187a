#include "core/maps/mesh/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <fstream>

#include "absl/cleanup/cleanup.h"
#include "core/base/status.h"

namespace hullcast::maps::mesh {
namespace {

// Comes before the value, or the message of the error.
struct Reply {
  int64_t code = 0;
  uint64_t size = 0;
};

size_t DataBytes() {
  constexpr int kDataField = 5;
  std::ifstream statm("/proc/self/statm");
  size_t pages = 0;
  for (int i = 0; i <= kDataField; ++i) statm >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

void Lower(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

// Calls `transfer`, which is read or write, until all has passed or it fails.
template <typename Transfer, typename Byte>
bool TransferAll(Transfer transfer, int pipe, Byte* bytes, size_t size) {
  while (size > 0) {
    const ssize_t count = TEMP_FAILURE_RETRY(transfer(pipe, bytes, size));
    if (count <= 0) return false;
    bytes += count;
    size -= count;
  }
  return true;
}

[[noreturn]] void BeChild(
    int pipe, const ChildLimits& limits, size_t data_bytes,
    absl::FunctionRef<absl::StatusOr<std::string>()> work) noexcept {
  constexpr int kOutput = STDERR_FILENO + 1;
  // For a child that waits for ever, and so uses no CPU time.
  constexpr int kWallSecondsPerCpuSecond = 20;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int signal : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGSEGV}) {
    std::signal(signal, SIG_DFL);
  }
  dup2(pipe, kOutput);
  closefrom(kOutput + 1);
  for (int file = 0; file < kOutput; ++file) close(file);
  Lower(RLIMIT_CORE, 0);
  Lower(RLIMIT_CPU, limits.cpu_seconds);
  Lower(RLIMIT_DATA, data_bytes + limits.bytes);
  alarm(limits.cpu_seconds * kWallSecondsPerCpuSecond);

  const absl::StatusOr<std::string> result = work();
  const absl::string_view bytes =
      result.ok() ? absl::string_view(*result) : result.status().message();
  const Reply reply = {result.status().raw_code(), bytes.size()};
  TransferAll(write, kOutput, reinterpret_cast<const char*>(&reply),
              sizeof(reply));
  TransferAll(write, kOutput, bytes.data(), bytes.size());
  _exit(0);
}

}  // namespace

absl::StatusOr<std::string> RunInChildProcess(
    const ChildLimits& limits,
    absl::FunctionRef<absl::StatusOr<std::string>()> work) {
  const size_t data_bytes = DataBytes();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    return absl::ErrnoToStatus(errno, "cannot start its reader");
  }
  const pid_t child = fork();
  if (child == 0) BeChild(ends[1], limits, data_bytes, work);
  const int fork_error = errno;
  close(ends[1]);
  // A child that is still writing ends when the pipe closes.
  const absl::Cleanup reap = [&] {
    close(ends[0]);
    if (child > 0) TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  };
  if (child < 0) {
    return absl::ErrnoToStatus(fork_error, "cannot start its reader");
  }
  Reply reply;
  if (TransferAll(read, ends[0], reinterpret_cast<char*>(&reply),
                  sizeof(reply))) {
    std::string bytes(reply.size, '\0');
    if (TransferAll(read, ends[0], bytes.data(), bytes.size())) {
      if (reply.code == 0) return bytes;
      return absl::Status(static_cast<absl::StatusCode>(reply.code), bytes);
    }
  }
  return Invalid("is damaged or too large: its reader crashed, or passed the ",
                 "limit of ", limits.cpu_seconds, " s or ", limits.bytes >> 20,
                 " MiB");
}

}  // namespace hullcast::maps::mesh
