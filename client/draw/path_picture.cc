// The path of a BezierTrace.

#include <algorithm>
#include <tuple>
#include <vector>

#include "client/draw/pictures.h"
#include "client/draw/sweep_picture.h"

namespace hullcast::draw {
namespace {

// Each chord is one flat part of the view from the side, which costs a pass
// over the map's faces.
constexpr int kChordsPerPath = 96;
constexpr int kMostChordsPerCurve = 32;

Vec3d PointOn(const v1::SpaceCurve& curve, double t) {
  std::vector<Vec3d> row;
  for (const v1::Vec3& point : curve.control_points()) {
    row.push_back(FromProto(point));
  }
  for (; row.size() > 1; row.pop_back()) {
    for (size_t i = 1; i < row.size(); ++i) {
      row[i - 1] = row[i - 1] * (1 - t) + row[i] * t;
    }
  }
  return row.front();
}

// Orders the places along a path: curve i takes from 2i to 2i + 1, and the gap
// after it the rest. For v1::PathResult and v1::LeastGap.
template <typename Place>
double ProgressAt(const Place& place) {
  return 2.0 * place.curve() + (place.in_gap() ? 1 : 0) + place.t();
}

std::vector<Waypoint> PointsAlong(const v1::Path& path) {
  std::vector<Waypoint> points;
  for (int i = 0; i < path.curves_size(); ++i) {
    const int degree = path.curves(i).control_points_size() - 1;
    const int chords = degree <= 1
                           ? 1
                           : std::clamp(kChordsPerPath / path.curves_size(),
                                        degree, kMostChordsPerCurve);
    for (int chord = 0; chord <= chords; ++chord) {
      const double t = static_cast<double>(chord) / chords;
      points.push_back({.time = 2 * i + t,
                        .position = PointOn(path.curves(i), t),
                        .role = Waypoint::Role::kOnCurve});
    }
  }
  return points;
}

void Insert(const Waypoint& waypoint, std::vector<Waypoint>& waypoints) {
  waypoints.insert(
      std::ranges::upper_bound(waypoints, waypoint.time, {}, &Waypoint::time),
      waypoint);
}

// The two requests share the numbers of the settings that both have.
v1::ParabolicTraceRequest SettingsOf(v1::BezierTraceRequest request) {
  request.clear_paths();
  request.clear_degree();
  request.clear_tolerance();
  request.clear_distance();
  v1::ParabolicTraceRequest settings;
  std::ignore = settings.ParseFromString(request.SerializeAsString());
  settings.mutable_acceleration();
  return settings;
}

}  // namespace

absl::StatusOr<std::string> Draw(const Job& job,
                                 const v1::BezierTraceRequest& request,
                                 const v1::BezierTraceResponse& response) {
  const v1::PathResult& result = response.results(0);
  std::vector<Waypoint> waypoints = PointsAlong(request.paths(0));
  if (result.has_started_in()) {
    waypoints.front().solid = SolidId::Of(result.started_in());
  }
  Waypoint end = {ProgressAt(result), FromProto(result.position()),
                  FromProto(result.normal())};
  if (result.has_normal() || result.outcome() == v1::OUTCOME_ALL_SOLID) {
    end.solid = SolidId::Of(result.struck());
  }
  Insert(end, waypoints);
  if (const v1::LeastGap& nearest = result.nearest(); nearest.distance() > 0) {
    Insert({.time = ProgressAt(nearest),
            .position = FromProto(nearest.position()),
            .normal = FromProto(nearest.direction()),
            .role = Waypoint::Role::kNearest},
           waypoints);
  }
  return DrawSweeps(job, {.settings = SettingsOf(request),
                          .start = waypoints.front().position,
                          .sweeps = {{waypoints}},
                          .is_curve = true});
}

}  // namespace hullcast::draw
