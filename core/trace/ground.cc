#include "core/trace/ground.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/geometry/tolerances.h"
#include "core/trace/normal.h"
#include "core/trace/sweep.h"
#include "core/trace/trace.h"

namespace hullcast::trace {
namespace {

// The slope of the steepest walkable ground.
double SteepestSlope() {
  return std::tan(std::acos(double{kMinWalkableNormal}));
}

// The most that a walkable slope can raise the mover above level ground.
double GreatestRise(const Mover& mover, Vec3d up) {
  if (mover.capsule) {
    const auto& [a, b, radius] = *mover.capsule;
    return SteepestSlope() * std::max(Length(Cross(a.As<double>(), up)),
                                      Length(Cross(b.As<double>(), up))) +
           radius * (1.0 / kMinWalkableNormal - 1);
  }
  const Box3f& box = mover.box;
  double radius = 0;
  for (const float x : {box.mins.x, box.maxs.x}) {
    for (const float y : {box.mins.y, box.maxs.y}) {
      for (const float z : {box.mins.z, box.maxs.z}) {
        radius = std::max(radius, Length(Cross({x, y, z}, up)));
      }
    }
  }
  return radius * SteepestSlope();
}

// Straight sweeps downward, with no skin. Heights count from a spot.
class Drops {
 public:
  struct Landing {
    double height;
    Vec3f normal;
  };

  Drops(const Scene& scene, const Mover& mover) : scene_(scene), mover_(mover) {
    mover_.acceleration = {};
    mover_.skin = 0;
  }

  // Returns the number of the drop.
  size_t Add(const Spot& spot, double from, double to) {
    const Vec3d up = scene_.up().As<double>();
    points_[count_] = spot.point;
    arcs_[count_] = {(spot.point + up * from).As<float>(),
                     (up * (to - from)).As<float>(), 1, spot.ignore_id};
    return count_++;
  }

  bool Run(Budget& budget) {
    InitPacket(mover_, {arcs_, count_}, packet_);
    return Sweep(mover_, scene_, packet_, budget);
  }

  // A drop may start in a low ceiling, as long as it comes out.
  std::optional<Landing> LandingOf(size_t i) const {
    if (packet_.struck[i] == solids::kNoSolid ||
        packet_.stays_in[i] != solids::kNoSolid) {
      return std::nullopt;
    }
    const Vec3d position = PositionAt(arcs_[i], {}, packet_.time[i]);
    return Landing{Dot(position - points_[i], scene_.up().As<double>()),
                   PlaneStruck(scene_, mover_, packet_, i).normal};
  }

 private:
  const Scene& scene_;
  Mover mover_;
  size_t count_ = 0;
  Vec3d points_[kPacketSize];
  Arc arcs_[kPacketSize];
  ArcPacket packet_;
};

}  // namespace

bool FindLifts(const Scene& scene, absl::Span<Spot> spots, Budget& budget) {
  const Box3f& box = scene.mover().box;
  const Body body = scene.mover().body();
  const Vec3f up = scene.up();
  const double skin = scene.mover().skin;
  const double foot = body.DepthAlong(up.As<double>());
  const double rise = GreatestRise(scene.mover(), up.As<double>());
  const double step = std::min(rise, foot + body.DepthAlong(-up.As<double>()));
  const auto rounding_at = [&](const Spot& spot) {
    return double{kFloatVectorError} *
           (MaxNorm(spot.point) + MaxNorm(box) + spot.hover);
  };

  Drops boxes(scene, scene.mover());
  for (const Spot& spot : spots) {
    boxes.Add(spot, foot + rise + 2 * rounding_at(spot),
              foot - spot.hover - skin);
  }
  if (!boxes.Run(budget)) return false;

  // Where the box stands higher than its spot, a ray must find ground there.
  Mover point = scene.mover();
  point.box = {};
  point.capsule.reset();
  Drops rays(scene, point);
  Spot* owners[kPacketSize];
  size_t ray_count = 0;
  for (size_t i = 0; i < spots.size(); ++i) {
    Spot& spot = spots[i];
    spot.lift = 0;
    const auto landing = boxes.LandingOf(i);
    if (!landing || Dot(landing->normal, up) < kMinWalkableNormal) continue;
    const double lift = landing->height + skin / Dot(landing->normal, up);
    if (lift <= rounding_at(spot)) continue;
    spot.lift = lift;
    if (landing->height - foot <= rounding_at(spot)) continue;
    owners[ray_count++] = &spot;
    rays.Add(spot, landing->height - foot + 2 * rounding_at(spot),
             -spot.hover - skin);
  }
  if (!rays.Run(budget)) return false;

  for (size_t i = 0; i < ray_count; ++i) {
    Spot& spot = *owners[i];
    const auto ground = rays.LandingOf(i);
    // Higher than the ground's slope and one step explain, the box is on a
    // shelf that it could have stood beneath.
    const auto is_on = [&](Vec3f normal) {
      return (spot.lift - step) * Dot(normal, up) <=
             body.DepthAlong(normal.As<double>()) +
                 2 * (skin + rounding_at(spot));
    };
    if (!ground || ground->height > 2 * rounding_at(spot) ||
        !is_on(ground->normal)) {
      spot.lift = 0;
    }
  }
  return true;
}

}  // namespace hullcast::trace
