#include "core/trace/flight.h"

#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "core/solids/limits.h"
#include "core/trace/sweep.h"

namespace hullcast::trace {
namespace {

// A grenade can rest where the normal points at least this much up.
constexpr float kMinRestingNormal = 0.2F;

// The legs that are under way: at most one for each journey of a group.
class Legs {
 public:
  Legs(const Scene& scene, const FlightOptions& options, Budget& budget)
      : scene_(scene),
        options_(options),
        rest_speed_(options.rest_speed.value_or(
            scene.world().rules().rest_speed.value_or(
                kRestTime * Length(scene.acceleration())))),
        budget_(budget) {}

  absl::Status Follow(absl::Span<const Arc> arcs, absl::Span<Flight> flights) {
    count_ = arcs.size();
    for (size_t i = 0; i < count_; ++i) {
      flights[i].strikes.clear();
      flights[i].volumes.clear();
      arcs_[i] = arcs[i];
      owners_[i] = {&flights[i], 0, arcs[i].duration};
    }
    while (count_ > 0) {
      HULLCAST_RETURN_IF_ERROR(
          Trace(scene_, {arcs_, count_}, {results_, count_}, budget_));
      if (options_.report_volumes) HULLCAST_RETURN_IF_ERROR(FindVolumes());
      const size_t flown = std::exchange(count_, 0);
      for (size_t i = 0; i < flown; ++i) {
        Land(arcs_[i], results_[i], owners_[i]);
      }
    }
    for (Flight& flight : flights) {
      std::ranges::sort(flight.volumes, {}, [](const VolumeEntry& entry) {
        return std::pair(entry.time, entry.kind);
      });
    }
    return absl::OkStatus();
  }

 private:
  struct Owner {
    Flight* flight;
    float elapsed;   // Before this leg.
    float duration;  // Of all legs.
  };

  // Sweeps the part of each leg that was flown through the volumes.
  absl::Status FindVolumes() {
    const solids::SolidSet& volumes = scene_.world().volumes();
    Mover mover = scene_.mover();
    mover.skin = 0;
    for (size_t i = 0; i < count_; ++i) arcs_[i].duration = results_[i].time;
    ArcPacket packet;
    for (int number = 1; number <= solids::kVolumeKindCount; ++number) {
      const auto kind = static_cast<solids::VolumeKind>(number);
      if ((volumes.contents() & solids::BitOf(kind)) == 0) continue;
      InitPacket(mover, {arcs_, count_}, packet);
      if (!Sweep(mover, {volumes, solids::BitOf(kind)}, packet, budget_)) {
        return budget_.status();
      }
      for (size_t i = 0; i < count_; ++i) {
        const auto [solid, time] = packet.FirstTouch(i);
        std::vector<VolumeEntry>& entries = owners_[i].flight->volumes;
        if (solid == solids::kNoSolid ||
            std::ranges::count(entries, kind, &VolumeEntry::kind) > 0) {
          continue;
        }
        entries.push_back(
            {kind, owners_[i].elapsed + static_cast<float>(time),
             PositionAt(arcs_[i], mover.acceleration, time).As<float>(),
             volumes.label(solid).submodel});
      }
    }
    return absl::OkStatus();
  }

  // Records how a leg ended, and queues the next one if there is one.
  void Land(Arc arc, Result result, Owner owner) {
    Flight& flight = *owner.flight;
    if (flight.strikes.empty()) flight.first = result;
    result.time = std::min(owner.elapsed + result.time, owner.duration);
    End& end = flight.end;
    end = {EndState::kStopped, result.time, result.position, result.velocity};
    if (result.outcome == Outcome::kAllSolid) return;
    if (!result.has_strike()) {
      end.state = EndState::kFlying;
      end.time = owner.duration;
      return;
    }
    result.fraction = owner.duration > 0 ? result.time / owner.duration : 0;
    flight.strikes.push_back(result);
    if ((result.surface_flags & scene_.world().rules().absorbing_surfaces) !=
        0) {
      end.state = EndState::kAbsorbed;
      return;
    }
    if (flight.strikes.size() > options_.max_bounces) return;

    arc.start = result.position;
    arc.velocity =
        (result.velocity + result.normal * (2 * result.impact_speed)) *
        options_.restitution;
    arc.duration = owner.duration - result.time;
    if (scene_.acceleration() != Vec3f{} &&
        Dot(result.normal, scene_.up()) > kMinRestingNormal &&
        Length(arc.velocity) < rest_speed_) {
      end.state = EndState::kAtRest;
      end.velocity = {};
      return;
    }
    owner.elapsed = result.time;
    arcs_[count_] = arc;
    owners_[count_++] = owner;
  }

  const Scene& scene_;
  const FlightOptions& options_;
  const float rest_speed_;
  Budget& budget_;
  size_t count_ = 0;
  Arc arcs_[kPacketSize];
  Owner owners_[kPacketSize];
  Result results_[kPacketSize];
};

}  // namespace

absl::Status Validate(const FlightOptions& options) {
  if (options.max_bounces > solids::kMaxBounces) {
    return OverLimit("max_bounces is ", options.max_bounces, "; the limit is ",
                     solids::kMaxBounces);
  }
  if (!(options.restitution >= 0 && options.restitution <= 1)) {
    return Invalid("restitution is ", options.restitution,
                   "; it must be from 0 to 1");
  }
  return solids::CheckNonNegative(options.rest_speed.value_or(0), "rest_speed");
}

absl::Status Follow(const Scene& scene, const FlightOptions& options,
                    absl::Span<const Arc> arcs, absl::Span<Flight> flights,
                    Budget& budget) {
  Legs legs(scene, options, budget);
  for (size_t first = 0; first < arcs.size(); first += kPacketSize) {
    const absl::Span<const Arc> group = arcs.subspan(first, kPacketSize);
    HULLCAST_RETURN_IF_ERROR(
        legs.Follow(group, flights.subspan(first, group.size())));
  }
  return absl::OkStatus();
}

}  // namespace hullcast::trace
