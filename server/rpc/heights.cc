#include "server/rpc/heights.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include "core/base/status.h"
#include "server/background_thread.h"
#include "server/rpc/geometry.h"
#include "server/rpc/records.h"
#include "server/rpc/solids.h"

namespace hullcast::server {
namespace {

size_t outline_cache_bytes = cross::kOutlineCacheBytes;

struct Layers {
  cross::OutlineCache cache{outline_cache_bytes};
  // Builds what requests gave up on, so that short timeouts cannot starve.
  BackgroundThread finisher;
};

size_t CountCurves(const v1::BezierCheckRequest& request) {
  size_t count = request.packed().size() / sizeof(bezier::Cubic);
  for (const v1::Trajectory& trajectory : request.trajectories()) {
    count += trajectory.curves_size();
  }
  return count;
}

// Bad points are passed over here, and refused when their query is checked.
std::vector<Rect> RegionsOf(const v1::BezierCheckRequest& request) {
  std::vector<Rect> regions;
  Rect region;
  const auto include = [&](Point2 point) {
    if (bezier::InRange(point)) region = region.Including(point);
  };
  const auto finish = [&] {
    if (!region.empty()) {
      regions.push_back(
          region.Grown(request.clearance() + request.tolerance()));
    }
    region = {};
  };
  for (const v1::Trajectory& trajectory : request.trajectories()) {
    for (const v1::Curve& curve : trajectory.curves()) {
      for (const v1::Point& point : curve.control_points()) {
        include(FromProto(point));
      }
    }
    finish();
  }
  for (size_t i = 0; i < request.packed().size() / sizeof(bezier::Cubic); ++i) {
    for (const Point2 point : ReadRecord<bezier::Cubic>(request.packed(), i)) {
      include(point);
    }
    finish();
  }
  return regions;
}

}  // namespace

void LimitOutlineCache(size_t bytes) {
  outline_cache_bytes = std::min(bytes, cross::kOutlineCacheBytes);
}

absl::StatusOr<cross::Outline> DecodeOutline(
    const v1::BezierCheckRequest& request, const NamedMap& map,
    absl::Span<const Segment2> walls, Budget& budget) {
  if (!request.has_heights()) {
    return Invalid("heights is missing, and \"", map.name,
                   "\" has three dimensions");
  }
  if (request.heights().low() == 0 && request.heights().high() == 0) {
    return Invalid(
        "heights is empty, or 0 to 0: give the low and high of the mover's "
        "body");
  }
  const trace::World& world = *map.AsSolids();
  trace::Settings settings = {.acceleration = Vec3f{},
                              .world_only = request.world_only(),
                              .placements = FromProto(request.placements())};
  HULLCAST_RETURN_IF_ERROR(DecodeBlocking(request, world.rules(), settings));
  HULLCAST_ASSIGN_OR_RETURN(const trace::Scene scene,
                            trace::Scene::Make(world, settings, budget));

  cross::Outline::Use use = {
      .band = {request.heights().low(), request.heights().high()},
      .distance = request.distance(),
      .curve_count = CountCurves(request),
      .walls = walls};
  std::vector<Rect> regions;
  if (use.curve_count * cross::kCutsPerSearch < world.solids().size()) {
    regions = RegionsOf(request);
    use.regions = regions;
  }
  static Layers layers;
  const auto finish = [&](const cross::SharedLayer::Key& key) {
    // The copy keeps the map alive through a reload.
    layers.finisher.RunIfIdle([map, key](Budget& own) {
      GetLayer(*map.AsSolids(), key, layers.cache, own).IgnoreError();
    });
  };
  // By reference, so that nothing is allocated.
  return cross::Outline::Make(
      scene, use, {&layers.cache, map.hash, std::cref(finish)}, budget);
}

absl::Status CheckNoHeights(const v1::BezierCheckRequest& request) {
  if (!request.has_heights() &&
      request.blocked_by() == v1::BLOCKED_BY_UNSPECIFIED &&
      !request.has_contents_mask() && !request.world_only() &&
      request.placements().empty()) {
    return absl::OkStatus();
  }
  return Invalid(
      "heights, blocked_by, contents_mask, world_only and placements are for a "
      "map of solids or voxels");
}

}  // namespace hullcast::server
