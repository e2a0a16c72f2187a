#include "client/draw/one_query.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/base/status.h"

namespace hullcast::draw {
namespace {

void Set(const float* values, v1::Vec3* out) {
  out->set_x(values[0]);
  out->set_y(values[1]);
  out->set_z(values[2]);
}

// `unpack` fills in a query from a Record, as the protos lay them out.
template <typename Record, typename Request, typename Query, typename Unpack>
absl::StatusOr<size_t> Keep(size_t index, Request& request,
                            google::protobuf::RepeatedPtrField<Query>& queries,
                            Unpack unpack) {
  const std::string packed = std::exchange(*request.mutable_packed(), "");
  if (!packed.empty() && !queries.empty()) {
    return Invalid("packed replaces the listed queries, so give only one");
  }
  if (packed.size() % sizeof(Record) != 0) {
    return Invalid("packed must be whole records of ", sizeof(Record),
                   " bytes");
  }
  const size_t count = queries.size() + packed.size() / sizeof(Record);
  google::protobuf::RepeatedPtrField<Query> kept;
  if (index < count && packed.empty()) {
    *kept.Add() = queries[static_cast<int>(index)];
  } else if (index < count) {
    Record record;
    std::memcpy(&record, &packed[index * sizeof(Record)], sizeof(Record));
    unpack(record, *kept.Add());
  }
  queries.Swap(&kept);
  return count;
}

}  // namespace

absl::StatusOr<size_t> KeepQuery(size_t index,
                                 v1::ParabolicTraceRequest& request) {
  using Record = std::array<float, 7>;
  return Keep<Record>(index, request, *request.mutable_arcs(),
                      [](const Record& record, v1::Arc& arc) {
                        Set(record.data(), arc.mutable_start());
                        Set(&record[3], arc.mutable_velocity());
                        arc.set_duration(record[6]);
                      });
}

absl::StatusOr<size_t> KeepQuery(size_t index, v1::AimArcRequest& request) {
  using Record = std::array<float, 7>;
  return Keep<Record>(index, request, *request.mutable_aims(),
                      [](const Record& record, v1::Aim& aim) {
                        Set(record.data(), aim.mutable_start());
                        Set(&record[3], aim.mutable_target());
                        aim.set_speed(record[6]);
                      });
}

absl::StatusOr<size_t> KeepQuery(size_t index,
                                 v1::BezierCheckRequest& request) {
  if (!request.packed().empty() && request.report() == v1::REPORT_UNSPECIFIED) {
    request.set_report(v1::REPORT_FIRST);
  }
  using Record = std::array<std::array<double, 2>, 4>;
  return Keep<Record>(index, request, *request.mutable_trajectories(),
                      [](const Record& record, v1::Trajectory& trajectory) {
                        v1::Curve& curve = *trajectory.add_curves();
                        for (const auto [x, y] : record) {
                          v1::Point& point = *curve.add_control_points();
                          point.set_x(x);
                          point.set_y(y);
                        }
                      });
}

absl::StatusOr<size_t> KeepQuery(size_t index, v1::TargetScanRequest& request) {
  using Record = std::array<uint32_t, 2>;
  const auto unpack = [](const Record& record, v1::Scan& scan) {
    scan.set_observer(record[0]);
    scan.set_target(record[1]);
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
