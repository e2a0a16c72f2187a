#ifndef HULLCAST_CLIENT_COMMON_PROGRAM_H_
#define HULLCAST_CLIENT_COMMON_PROGRAM_H_

#include <malloc.h>

#include "absl/synchronization/mutex.h"

namespace hullcast {

// Debian builds Abseil with its deadlock detector on, which taxes every lock
// that gRPC takes. The setting is the whole process's, so only `main` calls
// this.
inline void TurnOffDeadlockDetection() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

// By default glibc hands large buffers back to the kernel, and faulting them in
// again for each batch holds up other streams for a millisecond. For `main`.
inline void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

}  // namespace hullcast

#endif  // HULLCAST_CLIENT_COMMON_PROGRAM_H_
