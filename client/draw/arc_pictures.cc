// The flights of a ParabolicTrace, and of an AimArc.

#include "client/draw/flights.h"
#include "client/draw/pictures.h"
#include "core/base/status.h"

namespace hullcast::draw {
namespace {

// For v1::TraceResult and v1::Strike.
template <typename Strike>
Stop StopAt(const Strike& strike) {
  Stop stop = {strike.time(), FromProto(strike.position()),
               FromProto(strike.normal())};
  if (strike.has_struck()) stop.solid = Identity::Of(strike.struck());
  return stop;
}

// One that starts in a solid and leaves it names that, and has not struck it.
Stop FirstStop(const v1::TraceResult& result) {
  Stop stop = StopAt(result);
  if (!result.has_normal() && result.outcome() != v1::OUTCOME_ALL_SOLID) {
    stop.solid.reset();
  }
  return stop;
}

Stop StartOf(Vec3d start, const v1::TraceResult& result) {
  Stop stop = {0, start};
  if (result.has_started_in()) stop.solid = Identity::Of(result.started_in());
  return stop;
}

Stop Arrival(const v1::AimSolution& arc) {
  return {arc.time(), FromProto(arc.position())};
}

// Flies `arc` again to learn its legs. A slide's path, or that of bounces with
// `frame_time`, does not follow from its strikes.
absl::StatusOr<Flight> FetchFlight(const Job& job,
                                   v1::ParabolicTraceRequest request,
                                   const v1::Arc& arc) {
  *request.add_arcs() = arc;
  request.set_report_legs(true);
  HULLCAST_ASSIGN_OR_RETURN(const auto response, job.Ask(request));
  const v1::TraceResult& result = response.results(0);
  std::vector<Stop> stops = {StartOf(FromProto(arc.start()), result)};
  int strikes = 0;
  for (const v1::Leg& leg : result.legs()) {
    const Vec3d start = FromProto(leg.start());
    if (leg.time() > stops.back().time) {
      stops.push_back({.time = leg.time(),
                       .position = start,
                       .role = Stop::Role::kOnCurve,
                       .acceleration = Vec3d{}});
    }
    const Vec3d acceleration = FromProto(leg.acceleration());
    const double duration = leg.duration();
    Stop end = {.time = leg.time() + leg.duration(),
                .position = start + (FromProto(leg.velocity()) +
                                     acceleration * (duration / 2)) *
                                        duration,
                .role = Stop::Role::kOnCurve};
    if (strikes < result.strikes_size() &&
        result.strikes(strikes).time() <= end.time) {
      end = StopAt(result.strikes(strikes++));
    }
    end.acceleration = acceleration;
    stops.push_back(end);
  }
  stops.back().role = Stop::Role::kEvent;
  return Flight{stops};
}

// The two requests share the numbers of all their common settings.
v1::ParabolicTraceRequest SettingsOf(v1::AimArcRequest request) {
  request.clear_aims();
  v1::ParabolicTraceRequest settings;
  settings.ParseFromString(request.SerializeAsString());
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
  Flights flights = {request, FromProto(arc.start())};
  flights.settings.clear_arcs();
  if (arc.has_ignore_id()) flights.settings.set_ignore_id(arc.ignore_id());

  const v1::TraceResult& result = response.results(0);
  if (result.strikes_size() > 0 &&
      (request.slide() || request.frame_time() > 0)) {
    HULLCAST_ASSIGN_OR_RETURN(flights.flights.emplace_back(),
                              FetchFlight(job, flights.settings, arc));
    return DrawFlights(job, flights);
  }
  std::vector<Stop> stops = {StartOf(flights.start, result), FirstStop(result)};
  for (int i = 1; i < result.strikes_size(); ++i) {
    stops.push_back(StopAt(result.strikes(i)));
  }
  if (result.end().time() > stops.back().time) {
    stops.push_back({result.end().time(), FromProto(result.end().position())});
  }
  flights.flights.push_back({stops});
  return DrawFlights(job, flights);
}

absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::AimArcRequest& request,
                                 const v1::AimArcResponse& response) {
  const v1::Aim& aim = request.aims(0);
  Flights flights = {
      SettingsOf(request), FromProto(aim.start()), {}, TargetOf(request)};
  if (aim.has_ignore_id()) flights.settings.set_ignore_id(aim.ignore_id());

  const Stop start = {0, flights.start};
  for (const v1::BlockedArc& blocked : response.results(0).blocked()) {
    flights.flights.push_back(
        {{StartOf(flights.start, blocked.trace()), StopAt(blocked.trace())},
         Arrival(blocked.arc())});
  }
  for (const v1::AimSolution& solution : response.results(0).solutions()) {
    Flight& flight =
        flights.flights.emplace_back(Flight{{start, Arrival(solution)}});
    if (!request.slide()) continue;
    v1::Arc arc;
    *arc.mutable_start() = aim.start();
    *arc.mutable_velocity() = solution.velocity();
    // A little longer, so that a landing at that very time is included.
    arc.set_duration(solution.time() * 1.0001F);
    HULLCAST_ASSIGN_OR_RETURN(flight, FetchFlight(job, flights.settings, arc));
  }
  return DrawFlights(job, flights);
}

}  // namespace hullcast::draw
