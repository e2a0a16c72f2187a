#include "server/scheduler/allocation_guard.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <utility>

#include "absl/base/config.h"
#include "server/scheduler/resources.h"

namespace hullcast::server {
namespace {

struct Guard {
  // Whether `size` more bytes fit. It measures once for each MiB.
  bool Allows(size_t size) {
    unmeasured += size;
    if (tripped || unmeasured < (1 << 20)) return true;
    unmeasured = 0;
    tripped = std::cmp_greater(size, most_resident - ResidentBytes()) &&
              std::cmp_greater(size, most_resident - ReleaseFreedMemory());
    return !tripped;
  }

  int64_t most_resident = 0;
  size_t unmeasured = 0;
  // Only one allocation fails, so that unwinding can allocate.
  bool tripped = false;
};

constinit thread_local Guard* guard = nullptr;

}  // namespace

bool RunWithinMemory(int64_t most_resident, absl::FunctionRef<void()> work) {
  Guard own{.most_resident = most_resident};
  guard = &own;
  try {
    work();
  } catch (const std::bad_alloc&) {
    own.tripped = true;
  }
  guard = nullptr;
  return !own.tripped;
}

}  // namespace hullcast::server

// Sanitizers replace these operators themselves.
#if !defined(ABSL_HAVE_ADDRESS_SANITIZER) && \
    !defined(ABSL_HAVE_THREAD_SANITIZER)
void* operator new(size_t size) {
  using hullcast::server::guard;
  void* memory = guard == nullptr || guard->Allows(size)
                     ? std::malloc(std::max<size_t>(size, 1))
                     : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept {
  std::free(memory);
}
#endif
