#ifndef HULLCAST_CORE_BASE_TRY_THREAD_H_
#define HULLCAST_CORE_BASE_TRY_THREAD_H_

#include <system_error>
#include <thread>
#include <utility>

namespace hullcast {

// A thread that calls `work`, or one that is not joinable if the system has
// none to spare. Unlike std::jthread's constructor, this does not throw.
template <typename Work>
std::jthread TryThread(Work work) {
  try {
    return std::jthread(std::move(work));
  } catch (const std::system_error&) {
    return {};
  }
}

}  // namespace hullcast

#endif  // HULLCAST_CORE_BASE_TRY_THREAD_H_
