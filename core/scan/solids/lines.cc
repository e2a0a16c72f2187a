#include "core/scan/solids/lines.h"

#include <cstddef>
#include <optional>

#include "core/scan/solids/smoke.h"
#include "core/trace/sweep.h"

namespace hullcast::scan {
namespace {

constexpr int64_t kStepsPerLine = 20;
constexpr int64_t kStepsPerSphere = 5;

// Replaces `hit`, which is at `time`, if the line meets smoke before then.
void MeetSmoke(absl::Span<const Sphere> spheres, const trace::Arc& line,
               double time, Hit& hit) {
  const Vec3d end = line.velocity.As<double>() * double{line.duration};
  for (uint32_t i = 0; i < spheres.size() && !hit.holds_eye; ++i) {
    const Smoke smoke(spheres[i], line.start);
    const std::optional<double> entry = smoke.Entry(end);
    if (!entry) continue;
    if (hit.is_clear() || *entry == 0 || *entry * line.duration < time) {
      time = *entry * line.duration;
      hit = {Hit::Kind::kSmoke, smoke.HoldsEye(), i};
    }
  }
}

}  // namespace

bool CastLines(const Occluders& occluders, absl::Span<const trace::Arc> lines,
               absl::Span<Hit> hits, Budget& budget) {
  const trace::Scene& scene = occluders.solids;
  const int64_t steps_per_line =
      kStepsPerLine + kStepsPerSphere * std::ssize(occluders.smoke);
  trace::ArcPacket packet;
  for (size_t first = 0; first < lines.size(); first += trace::kPacketSize) {
    budget.StartQuery();
    InitPacket(scene.mover(), lines.subspan(first, trace::kPacketSize), packet);
    if (!budget.Spend(steps_per_line * std::ssize(packet.arcs)) ||
        !Sweep(scene.mover(), scene, packet, budget)) {
      return false;
    }
    for (size_t i = 0; i < packet.size(); ++i) {
      const auto [solid, time] = packet.FirstTouch(i);
      Hit& hit = hits[first + i];
      hit = {solid == solids::kNoSolid ? Hit::Kind::kNone : Hit::Kind::kSolid,
             packet.starts_in[i] != solids::kNoSolid, solid};
      if (!occluders.smoke.empty()) {
        MeetSmoke(occluders.smoke, packet.arcs[i], time, hit);
      }
    }
  }
  return true;
}

}  // namespace hullcast::scan
