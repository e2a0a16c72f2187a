// Picks one query out of a request.

#include <algorithm>
#include <cstring>
#include <utility>

#include "client/draw/pictures.h"
#include "core/base/status.h"
#include "hullcast/v1/records.h"

namespace hullcast::draw {
namespace {

void Set(const Vec3f& v, v1::Vec3* out) {
  out->set_x(v.x);
  out->set_y(v.y);
  out->set_z(v.z);
}

template <typename Record>
Record Read(const char* bytes) {
  Record record;
  std::memcpy(&record, bytes, sizeof(Record));
  return record;
}

// `unpack` fills in a query from the `record_size` bytes of a packed record.
template <typename Request, typename Query, typename Unpack>
absl::StatusOr<size_t> Keep(size_t index, Request& request,
                            google::protobuf::RepeatedPtrField<Query>& queries,
                            size_t record_size, Unpack unpack) {
  const std::string packed = std::exchange(*request.mutable_packed(), "");
  if (!packed.empty() && !queries.empty()) {
    return Invalid("packed replaces the listed queries, so give only one");
  }
  if (packed.size() % record_size != 0) {
    return Invalid("packed must be whole records of ", record_size, " bytes");
  }
  const size_t count = queries.size() + packed.size() / record_size;
  google::protobuf::RepeatedPtrField<Query> kept;
  if (index < count && packed.empty()) {
    *kept.Add() = queries[static_cast<int>(index)];
  } else if (index < count) {
    unpack(&packed[index * record_size], *kept.Add());
  }
  queries.Swap(&kept);
  return count;
}

// `unpack` fills in a query from a packed Record.
template <typename Record, typename Request, typename Query, typename Unpack>
absl::StatusOr<size_t> Keep(size_t index, Request& request,
                            google::protobuf::RepeatedPtrField<Query>& queries,
                            Unpack unpack) {
  return Keep(index, request, queries, sizeof(Record),
              [&](const char* bytes, Query& query) {
                unpack(Read<Record>(bytes), query);
              });
}

// Makes one of `packed_views` a scan of a new ghost, which it sees the same.
absl::StatusOr<size_t> KeepView(size_t index, v1::TargetScanRequest& request) {
  using Record = v1::ViewRecord;
  if (!request.scans().empty() || !request.packed().empty() ||
      request.has_survey()) {
    return Invalid("packed_views replaces the other queries, so give only one");
  }
  request.mutable_packed()->swap(*request.mutable_packed_views());
  const auto unpack = [&](const Record& record, v1::Scan& scan) {
    while (std::ranges::count(request.units(), scan.target(), &v1::Unit::id) >
           0) {
      scan.set_target(scan.target() + 1);
    }
    Set(record.eye, scan.mutable_look_from());
    v1::Unit& target = *request.add_units();
    target.set_id(scan.target());
    target.set_ghost(true);
    Set({}, target.mutable_origin());
    Set(record.mins, target.mutable_box()->mutable_mins());
    Set(record.maxs, target.mutable_box()->mutable_maxs());
  };
  return Keep<Record>(index, request, *request.mutable_scans(), unpack);
}

}  // namespace

absl::StatusOr<size_t> KeepQuery(size_t index,
                                 v1::ParabolicTraceRequest& request) {
  using Record = v1::ArcRecord;
  return Keep<Record>(index, request, *request.mutable_arcs(),
                      [](const Record& record, v1::Arc& arc) {
                        Set(record.start, arc.mutable_start());
                        Set(record.velocity, arc.mutable_velocity());
                        arc.set_duration(record.duration);
                      });
}

absl::StatusOr<size_t> KeepQuery(size_t index, v1::AimArcRequest& request) {
  using Record = v1::AimRecord;
  return Keep<Record>(index, request, *request.mutable_aims(),
                      [&](const Record& record, v1::Aim& aim) {
                        Set(record.start, aim.mutable_start());
                        if (!request.has_target_id()) {
                          Set(record.target, aim.mutable_target());
                        }
                        aim.set_speed(record.speed);
                      });
}

absl::StatusOr<size_t> KeepQuery(size_t index,
                                 v1::BezierCheckRequest& request) {
  if (!request.packed().empty() && request.report() == v1::REPORT_UNSPECIFIED) {
    request.set_report(v1::REPORT_FIRST);
  }
  const size_t points = request.has_degree() ? request.degree() + size_t{1} : 4;
  const size_t headings = request.packed_headings();
  if (!request.packed().empty()) {
    request.clear_degree();
    request.clear_packed_headings();
  }
  return Keep(index, request, *request.mutable_trajectories(),
              points * sizeof(Point2) + headings * sizeof(double),
              [&](const char* bytes, v1::Trajectory& trajectory) {
                v1::Curve& curve = *trajectory.add_curves();
                for (size_t i = 0; i < points; ++i, bytes += sizeof(Point2)) {
                  v1::Point& point = *curve.add_control_points();
                  point.set_x(Read<Point2>(bytes).x);
                  point.set_y(Read<Point2>(bytes).y);
                }
                for (size_t i = 0; i < headings; ++i, bytes += sizeof(double)) {
                  curve.add_headings(Read<double>(bytes));
                }
              });
}

absl::StatusOr<size_t> KeepQuery(size_t index,
                                 v1::BezierTraceRequest& request) {
  const size_t points = request.has_degree() ? request.degree() + size_t{1} : 4;
  if (!request.packed().empty()) request.clear_degree();
  return Keep(index, request, *request.mutable_paths(), points * sizeof(Vec3f),
              [&](const char* bytes, v1::Path& path) {
                v1::SpaceCurve& curve = *path.add_curves();
                for (size_t i = 0; i < points; ++i) {
                  Set(Read<Vec3f>(bytes + i * sizeof(Vec3f)),
                      curve.add_control_points());
                }
              });
}

absl::StatusOr<size_t> KeepQuery(size_t index, v1::TargetScanRequest& request) {
  if (!request.packed_views().empty()) return KeepView(index, request);
  using Record = v1::ScanRecord;
  const auto unpack = [](const Record& record, v1::Scan& scan) {
    scan.set_observer(record.observer);
    scan.set_target(record.target);
  };
  if (!request.has_survey()) {
    return Keep<Record>(index, request, *request.mutable_scans(), unpack);
  }
  if (!request.scans().empty() || !request.packed().empty()) {
    return Invalid("survey replaces scans and packed, so give only one");
  }
  const v1::Survey survey = request.survey();
  request.clear_survey();
  const size_t targets = survey.targets_size();
  const size_t count = survey.observers_size() * targets;
  if (index < count) {
    unpack({survey.observers(static_cast<int>(index / targets)),
            survey.targets(static_cast<int>(index % targets))},
           *request.add_scans());
  }
  return count;
}

}  // namespace hullcast::draw
