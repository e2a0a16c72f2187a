#include "core/trace/volumes.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "core/trace/sweep.h"

namespace hullcast::trace {
namespace {

// Legs that share an acceleration, to be swept together.
class LegBatch {
 public:
  LegBatch(const Scene& scene, Vec3f acceleration)
      : volumes_(scene.world().volumes()), mover_(scene.mover()) {
    mover_.acceleration = acceleration;
    mover_.skin = 0;
  }

  bool Add(const Leg& leg, Flight& flight, Budget& budget) {
    arcs_[count_] = {leg.start, leg.velocity, leg.duration};
    owners_[count_++] = {&flight, leg.time};
    return count_ < kPacketSize || Flush(budget);
  }

  bool Flush(Budget& budget) {
    const size_t count = std::exchange(count_, 0);
    ArcPacket packet;
    for (int number = 1; number <= solids::kVolumeKindCount; ++number) {
      const auto kind = static_cast<solids::VolumeKind>(number);
      if (count == 0 || (volumes_.contents() & BitOf(kind)) == 0) continue;
      InitPacket(mover_, {arcs_, count}, packet);
      if (!Sweep(mover_, {volumes_, BitOf(kind)}, packet, budget)) return false;
      for (size_t i = 0; i < count; ++i) {
        const auto [solid, time] = packet.FirstTouch(i);
        if (solid == solids::kNoSolid) continue;
        KeepEarliest(
            {kind, owners_[i].time + static_cast<float>(time),
             PositionAt(arcs_[i], mover_.acceleration, time).As<float>(),
             volumes_.label(solid).submodel},
            owners_[i].flight->volumes);
      }
    }
    return true;
  }

 private:
  struct Owner {
    Flight* flight;
    // When the leg starts.
    float time;
  };

  // Legs come in an order that depends on the other flights, so ties are broken
  // by what the entries hold.
  static void KeepEarliest(const VolumeEntry& entry,
                           std::vector<VolumeEntry>& entries) {
    const auto rank = [](const VolumeEntry& each) {
      const auto [x, y, z] = each.position;
      return std::tuple(each.time, each.submodel, x, y, z);
    };
    const auto same =
        std::ranges::find(entries, entry.kind, &VolumeEntry::kind);
    if (same == entries.end()) {
      entries.push_back(entry);
    } else if (rank(entry) < rank(*same)) {
      *same = entry;
    }
  }

  const solids::SolidSet& volumes_;
  Mover mover_;
  size_t count_ = 0;
  Arc arcs_[kPacketSize];
  Owner owners_[kPacketSize];
};

}  // namespace

bool FindVolumes(const Scene& scene, absl::Span<Flight> flights,
                 Budget& budget) {
  if (scene.world().volumes().empty()) return true;
  LegBatch falling(scene, scene.acceleration());
  for (Flight& flight : flights) {
    for (const Leg& leg : flight.legs) {
      if (leg.acceleration == scene.acceleration()) {
        if (!falling.Add(leg, flight, budget)) return false;
        continue;
      }
      LegBatch sliding(scene, leg.acceleration);
      if (!sliding.Add(leg, flight, budget) || !sliding.Flush(budget)) {
        return false;
      }
    }
  }
  if (!falling.Flush(budget)) return false;
  for (Flight& flight : flights) {
    std::ranges::sort(flight.volumes, {}, [](const VolumeEntry& entry) {
      return std::pair(entry.time, entry.kind);
    });
  }
  return true;
}

}  // namespace hullcast::trace
