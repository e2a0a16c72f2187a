// The sweeps of a ParabolicTrace, and of an AimArc.

#include <tuple>

#include "client/draw/pictures.h"
#include "client/draw/sweep_picture.h"
#include "core/base/status.h"

namespace hullcast::draw {
namespace {

// For v1::TraceResult and v1::Strike.
template <typename Strike>
Waypoint WaypointAt(const Strike& strike) {
  Waypoint waypoint = {strike.time(), FromProto(strike.position()),
                       FromProto(strike.normal())};
  if (strike.has_struck()) waypoint.solid = SolidId::Of(strike.struck());
  return waypoint;
}

// One that starts in a solid and leaves it names that, and has not struck it.
Waypoint FirstWaypoint(const v1::TraceResult& result) {
  Waypoint waypoint = WaypointAt(result);
  if (!result.has_normal() && result.outcome() != v1::OUTCOME_ALL_SOLID) {
    waypoint.solid.reset();
  }
  return waypoint;
}

Waypoint StartOf(Vec3d start, const v1::TraceResult& result) {
  Waypoint waypoint = {0, start};
  if (result.has_started_in()) {
    waypoint.solid = SolidId::Of(result.started_in());
  }
  return waypoint;
}

Waypoint Arrival(const v1::AimSolution& arc) {
  return {arc.time(), FromProto(arc.position())};
}

// Flies `arc` again to learn its legs. A slide's path, or that of bounces with
// `frame_time`, does not follow from its strikes.
absl::StatusOr<Sweep> FetchSweep(const Job& job,
                                 v1::ParabolicTraceRequest request,
                                 const v1::Arc& arc) {
  *request.add_arcs() = arc;
  request.set_report_legs(true);
  HULLCAST_ASSIGN_OR_RETURN(const auto response, job.Ask(request));
  const v1::TraceResult& result = response.results(0);
  std::vector<Waypoint> waypoints = {StartOf(FromProto(arc.start()), result)};
  int strikes = 0;
  for (const v1::Leg& leg : result.legs()) {
    const Vec3d start = FromProto(leg.start());
    if (leg.time() > waypoints.back().time) {
      waypoints.push_back({.time = leg.time(),
                           .position = start,
                           .role = Waypoint::Role::kOnCurve,
                           .acceleration = Vec3d{}});
    }
    const Vec3d acceleration = FromProto(leg.acceleration());
    const double duration = leg.duration();
    Waypoint end = {.time = leg.time() + leg.duration(),
                    .position = start + (FromProto(leg.velocity()) +
                                         acceleration * (duration / 2)) *
                                            duration,
                    .role = Waypoint::Role::kOnCurve};
    if (strikes < result.strikes_size() &&
        result.strikes(strikes).time() <= end.time) {
      end = WaypointAt(result.strikes(strikes++));
    }
    end.acceleration = acceleration;
    waypoints.push_back(end);
  }
  waypoints.back().role = Waypoint::Role::kEvent;
  return Sweep{waypoints};
}

// The two requests share the numbers of all their common settings.
v1::ParabolicTraceRequest SettingsOf(v1::AimArcRequest request) {
  request.clear_aims();
  v1::ParabolicTraceRequest settings;
  std::ignore = settings.ParseFromString(request.SerializeAsString());
  settings.DiscardUnknownFields();
  return settings;
}

Vec3d TargetOf(const v1::AimArcRequest& request) {
  const v1::Aim& aim = request.aims(0);
  const uint32_t id =
      aim.has_target_id() ? aim.target_id() : request.target_id();
  for (const v1::Obstacle& obstacle : request.obstacles()) {
    if (!aim.has_target() && obstacle.id() == id) {
      return Centre(FromProto(obstacle.box()));
    }
  }
  return FromProto(aim.target());
}

}  // namespace

absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::ParabolicTraceRequest& request,
                                 const v1::ParabolicTraceResponse& response) {
  const v1::Arc& arc = request.arcs(0);
  SweepPicture picture = {request, FromProto(arc.start())};
  picture.settings.clear_arcs();
  if (arc.has_ignore_id()) picture.settings.set_ignore_id(arc.ignore_id());

  const v1::TraceResult& result = response.results(0);
  if (result.strikes_size() > 0 &&
      (request.slide() || request.frame_time() > 0)) {
    HULLCAST_ASSIGN_OR_RETURN(picture.sweeps.emplace_back(),
                              FetchSweep(job, picture.settings, arc));
    return DrawSweeps(job, picture);
  }
  std::vector<Waypoint> waypoints = {StartOf(picture.start, result),
                                     FirstWaypoint(result)};
  for (int i = 1; i < result.strikes_size(); ++i) {
    waypoints.push_back(WaypointAt(result.strikes(i)));
  }
  if (result.end().time() > waypoints.back().time) {
    waypoints.push_back(
        {result.end().time(), FromProto(result.end().position())});
  }
  picture.sweeps.push_back({waypoints});
  return DrawSweeps(job, picture);
}

absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::AimArcRequest& request,
                                 const v1::AimArcResponse& response) {
  const v1::Aim& aim = request.aims(0);
  SweepPicture picture = {
      SettingsOf(request), FromProto(aim.start()), {}, TargetOf(request)};
  if (aim.has_ignore_id()) picture.settings.set_ignore_id(aim.ignore_id());

  const Waypoint start = {0, picture.start};
  for (const v1::BlockedArc& blocked : response.results(0).blocked()) {
    picture.sweeps.push_back(
        {{StartOf(picture.start, blocked.trace()), WaypointAt(blocked.trace())},
         Arrival(blocked.arc())});
  }
  for (const v1::AimSolution& solution : response.results(0).solutions()) {
    Sweep& sweep =
        picture.sweeps.emplace_back(Sweep{{start, Arrival(solution)}});
    if (!request.slide()) continue;
    v1::Arc arc;
    *arc.mutable_start() = aim.start();
    *arc.mutable_velocity() = solution.velocity();
    // A little longer, so that a landing at that very time is included.
    arc.set_duration(solution.time() * 1.0001F);
    HULLCAST_ASSIGN_OR_RETURN(sweep, FetchSweep(job, picture.settings, arc));
  }
  return DrawSweeps(job, picture);
}

}  // namespace hullcast::draw
