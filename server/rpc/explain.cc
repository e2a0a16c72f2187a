#include "server/rpc/explain.h"

#include <optional>
#include <vector>

#include "core/base/status.h"
#include "core/bezier/work_log.h"
#include "core/scan/target_scan.h"
#include "server/rpc/bezier_check.h"
#include "server/rpc/box_scan.h"
#include "server/rpc/geometry.h"
#include "server/rpc/target_scan.h"
#include "server/rpc/units.h"

namespace hullcast::server {
namespace {

constexpr int kStepsPerProbe = 2000;

void ToProto(const bezier::WorkLog::Polygon& polygon, v1::Polygon* out) {
  for (const Point2 corner : polygon) {
    server::ToProto(corner, out->add_corners());
  }
}

// Runs the request's one scan as TargetScan does, with the same errors.
absl::StatusOr<v1::TargetScanResponse> AnswerScan(
    const v1::TargetScanRequest& request, const MapSet& maps, Budget& budget) {
  if (request.scans_size() != 1) {
    return Invalid("scans must have one entry, not ", request.scans_size());
  }
  v1::TargetScanResponse response;
  HULLCAST_ASSIGN_OR_RETURN(const auto batch,
                            DecodeTargetScan(request, maps, response, budget));
  HULLCAST_RETURN_IF_ERROR(batch->Answer({0, 1}, budget));
  return response;
}

Vec3f CentreOf(Vec3i voxel) { return voxel.As<float>() + Vec3f{0.5, 0.5, 0.5}; }

absl::Status CastProbes(const v1::TargetScanRequest& request,
                        const scan::Battle& battle, Vec3i origin,
                        v1::ExplainScanResponse& response, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const scan::Method method,
                            DecodeMethod(request.method()));
  HULLCAST_ASSIGN_OR_RETURN(const scan::Scene scene,
                            DecodeScene(request, battle, budget));
  const scan::View view = {&scene, PairingOf(request.scans(0), scene), origin};
  server::ToProto(CentreOf(origin), response.mutable_origin());
  if (view.pairing.IsSelf()) return absl::OkStatus();

  std::vector<scan::Probe> probes;
  scan::ListProbes(view, method, probes);
  for (const scan::Probe probe : probes) {
    if (!budget.Spend(kStepsPerProbe)) return budget.status();
    const scan::Impact impact = scan::WalkLine(view, probe);
    v1::Probe& out = *response.add_probes();
    server::ToProto(CentreOf(view.anchor() + probe.offset()),
                    out.mutable_point());
    if (impact.what == scan::Struck::kNothing) {
      out.set_outcome(v1::PROBE_OUTCOME_MISSED);
    } else {
      out.set_outcome(impact.body == view.pairing.target
                          ? v1::PROBE_OUTCOME_CLEAR
                          : v1::PROBE_OUTCOME_BLOCKED);
    }
  }
  return absl::OkStatus();
}

absl::Status CastProbes(const v1::TargetScanRequest& request,
                        const trace::World& world,
                        v1::ExplainScanResponse& response, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const scan::Method method,
                            DecodeMethod(request.method()));
  HULLCAST_ASSIGN_OR_RETURN(const cross::BoxScene scene,
                            DecodeBoxScene(request, world, budget));
  HULLCAST_ASSIGN_OR_RETURN(const cross::BoxView view,
                            BoxViewOf(request.scans(0), scene));
  server::ToProto(view.origin, response.mutable_origin());

  std::vector<cross::BoxProbe> probes;
  cross::ListProbes(view, method, probes);
  for (const cross::BoxProbe& probe : probes) {
    trace::Result line;
    HULLCAST_RETURN_IF_ERROR(
        trace::Trace(scene.lines(), {probe.line}, {&line, 1}, budget));
    v1::Probe& out = *response.add_probes();
    server::ToProto(probe.point, out.mutable_point());
    out.set_outcome(line.outcome == trace::Outcome::kClear
                        ? v1::PROBE_OUTCOME_CLEAR
                        : v1::PROBE_OUTCOME_BLOCKED);
  }
  return absl::OkStatus();
}

bool IsFromNobody(const v1::Scan& scan) {
  return scan.has_look_from() && !scan.has_observer();
}

}  // namespace

absl::Status ExplainCheck(const v1::ExplainCheckRequest& request,
                          const MapSet& maps,
                          v1::ExplainCheckResponse& response, Budget& budget) {
  const v1::BezierCheckRequest& check = request.check();
  if (check.trajectories_size() != 1) {
    return Invalid("check.trajectories must have one entry, not ",
                   check.trajectories_size());
  }
  v1::BezierCheckResponse answer;
  HULLCAST_ASSIGN_OR_RETURN(const auto batch,
                            DecodeBezierCheck(check, maps, answer, budget));
  bezier::WorkLog log;
  LogChecksOfThisThread(&log);
  const absl::Status status = batch->Answer({0, 1}, budget);
  LogChecksOfThisThread(nullptr);
  HULLCAST_RETURN_IF_ERROR(status);

  response.set_map_hash(answer.map_hash());
  for (const auto& cell : log.cells()) ToProto(cell, response.add_cells());
  for (const auto& hull : log.hulls()) ToProto(hull, response.add_hulls());
  for (const auto& [segment, is_touched] : log.segments()) {
    ToProto(segment, response.add_found());
    if (is_touched) ToProto(segment, response.add_touched());
  }
  response.set_truncated(log.truncated());
  return absl::OkStatus();
}

absl::Status ExplainScan(const v1::ExplainScanRequest& request,
                         const MapSet& maps, v1::ExplainScanResponse& response,
                         Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const v1::TargetScanResponse answer,
                            AnswerScan(request.scan(), maps, budget));
  HULLCAST_ASSIGN_OR_RETURN(const NamedMap* map,
                            maps.Find(request.scan().map()));
  response.set_map_hash(map->hash);
  if (map->solids != nullptr) {
    return CastProbes(request.scan(), *map->solids, response, budget);
  }
  const Vec3f origin = FromProto(answer.results(0).origin());
  return CastProbes(request.scan(), *map->voxels, origin.As<int>(), response,
                    budget);
}

scan::Pairing PairingOf(const v1::Scan& scan, const scan::Scene& scene) {
  return {IsFromNobody(scan) ? nullptr : scene.Find(scan.observer()),
          scene.Find(scan.target())};
}

absl::StatusOr<cross::BoxView> BoxViewOf(const v1::Scan& scan,
                                         const cross::BoxScene& scene) {
  std::optional<uint32_t> observer;
  std::optional<Vec3f> from;
  if (!IsFromNobody(scan)) observer = scan.observer();
  if (scan.has_look_from()) from = FromProto(scan.look_from());
  return cross::ViewOf(scene, observer, scan.target(), from);
}

}  // namespace hullcast::server
