#ifndef HULLCAST_CLIENT_JITTER_H_
#define HULLCAST_CLIENT_JITTER_H_

#include <chrono>
#include <cstdint>
#include <random>

namespace hullcast::client {

// Uniform from 0 to `most`, and different in each process.
inline int64_t RandomUpTo(int64_t most) {
  std::random_device device;
  return std::uniform_int_distribution<int64_t>(0, most)(device);
}

// From half of `delay` to all of it, so that clients do not act in step.
inline std::chrono::nanoseconds WithJitter(std::chrono::nanoseconds delay) {
  return delay - std::chrono::nanoseconds(RandomUpTo(delay.count() / 2));
}

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_JITTER_H_
