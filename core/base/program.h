#ifndef HULLCAST_CORE_BASE_PROGRAM_H_
#define HULLCAST_CORE_BASE_PROGRAM_H_

#include "absl/synchronization/mutex.h"

namespace hullcast {

// Debian builds Abseil with its deadlock detector on, which taxes every lock
// that gRPC takes. The setting is the whole process's, so only `main` calls
// this.
inline void TurnOffDeadlockDetection() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

}  // namespace hullcast

#endif  // HULLCAST_CORE_BASE_PROGRAM_H_
