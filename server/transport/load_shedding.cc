#include "server/transport/load_shedding.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>

namespace hullcast::server {

std::vector<Call::Receiver> ChooseToShed(
    const std::vector<Call::Receiver>& receivers, Pressure pressure,
    Clock::time_point now) {
  // A read that is younger than this holds little, and may be a new bot's.
  constexpr std::chrono::milliseconds kYoung{20};
  // An active bot sends more often than this.
  constexpr std::chrono::milliseconds kSilent{100};
  constexpr size_t kFewSuspects = 8;

  if (pressure == Pressure::kLow) return {};
  std::vector<Call::Receiver> suspects;
  std::vector<Call::Receiver> silent;
  for (const Call::Receiver& receiver : receivers) {
    // A call that was shed earlier has not freed its memory yet.
    if (receiver.shed) return {};
    if (now - receiver.since > (receiver.sends_small ? kSilent : kYoung)) {
      (receiver.sends_small ? silent : suspects).push_back(receiver);
    }
  }
  const bool critical = pressure == Pressure::kCritical;
  if (!critical || suspects.size() > kFewSuspects) silent.clear();

  std::ranges::sort(suspects, std::greater(), [](const Call::Receiver& each) {
    return std::pair(!each.has_work, each.since);
  });
  suspects.resize((suspects.size() + (critical ? 1 : 0)) / 2);
  std::ranges::sort(silent, {}, &Call::Receiver::since);
  silent.resize((silent.size() + 1) / 2);
  suspects.insert(suspects.end(), silent.begin(), silent.end());
  return suspects;
}

}  // namespace hullcast::server
