#include "server/rpc/bezier_check.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/bezier/check.h"
#include "core/bezier/screen.h"
#include "server/rpc/geometry.h"
#include "server/rpc/heights.h"
#include "server/rpc/queries.h"
#include "server/rpc/records.h"
#include "server/rpc/solids.h"

namespace hullcast::server {
namespace {

using Request = v1::BezierCheckRequest;
using Response = v1::BezierCheckResponse;

static_assert(
    int{v1::VERDICT_CLEAR} == static_cast<int>(bezier::Verdict::kClear) &&
    int{v1::VERDICT_COLLISION} ==
        static_cast<int>(bezier::Verdict::kCollision) &&
    int{v1::VERDICT_POSSIBLE} == static_cast<int>(bezier::Verdict::kPossible) &&
    int{v1::VERDICT_INSIDE} == static_cast<int>(bezier::Verdict::kInside));

// As bezier_check.proto lays it out.
struct ResultRecord {
  bezier::Verdict verdict;
  uint32_t segment = bezier::kNoSegment;
  double t = 0;
  Point2 point{};
  uint32_t feature = 0;
  uint32_t proven = 0;
  double distance = std::numeric_limits<double>::infinity();
  double nearest_t = 0;
  uint32_t nearest_segment = bezier::kNoSegment;
  uint32_t nearest_feature = 0;
  trace::SolidKind kind{};
  uint32_t submodel = 0;
  trace::SolidKind nearest_kind{};
  uint32_t nearest_submodel = 0;
  uint32_t inside = 0;
};
static_assert(offsetof(ResultRecord, inside) == 80);

// Budget steps, for decoding one and for encoding one.
constexpr int kStepsPerObstacle = 30;
constexpr int kStepsPerContact = 100;

// Memory that a worker keeps from one query to the next.
struct Scratch {
  bezier::Checker checker;
  bezier::Result result;
  std::vector<Point2> points;
  std::vector<bezier::Curve> curves;
};

Scratch& ThreadScratch() {
  thread_local Scratch scratch;
  return scratch;
}

// What the queries of a request share.
struct Settings {
  bezier::Scene scene() const {
    if (outline) return outline->scene();
    return {map, extra ? &*extra : nullptr};
  }

  bool IsOnMap(uint32_t segment) const {
    return map != nullptr && segment < map->segments().size();
  }
  // On a planar map the solid has no kind, and its id is the feature.
  cross::Side SideOf(uint32_t segment) const {
    if (outline) return outline->SideOf(segment);
    return {{.id = IsOnMap(segment) ? map->owner(segment).feature : 0},
            segment};
  }
  absl::string_view FeatureNameOf(uint32_t segment) const {
    return IsOnMap(segment) ? map->feature_name(map->owner(segment).feature)
                            : "";
  }

  const bezier::Obstacles* map = nullptr;
  std::optional<bezier::Obstacles> extra;
  // With `heights`, in place of both.
  std::optional<cross::Outline> outline;
  bezier::Options options;
};

absl::StatusOr<bezier::Report> DecodeReport(const Request& request) {
  const bool packed = !request.packed().empty();
  switch (request.report()) {
    case v1::REPORT_UNSPECIFIED:
      return packed ? bezier::Report::kFirst : bezier::Report::kAll;
    case v1::REPORT_ALL:
      if (!packed) return bezier::Report::kAll;
      return Invalid(
          "report: a packed result has room for only the first "
          "contact; send trajectories to get all");
    case v1::REPORT_FIRST:
      return bezier::Report::kFirst;
    case v1::REPORT_VERDICT:
      if (!request.packed_inside()) return bezier::Report::kVerdict;
      return Invalid("packed_inside needs a contact, so report must be first");
    default:
      return Invalid("report: ", int{request.report()}, " is unknown");
  }
}

absl::StatusOr<bezier::Options> DecodeOptions(const Request& request) {
  if (!v1::CheckMethod_IsValid(request.method())) {
    return Invalid("method: ", int{request.method()}, " is unknown");
  }
  bezier::Options options = {.clearance = request.clearance(),
                             .distance = request.distance(),
                             .tolerance = request.tolerance()};
  if (request.method() == v1::CHECK_METHOD_HULL) {
    options.method = bezier::Method::kHull;
  }
  if (request.has_max_depth()) {
    options.max_depth =
        std::min<uint32_t>(request.max_depth(), bezier::kMaxHullDepth + 1);
  }
  HULLCAST_ASSIGN_OR_RETURN(options.report, DecodeReport(request));
  HULLCAST_RETURN_IF_ERROR(Validate(options));
  return options;
}

absl::StatusOr<bezier::Layout> DecodeObstacles(const Request& request,
                                               Budget& budget) {
  bezier::Layout layout;
  layout.segments.reserve(request.obstacles_size());
  for (const v1::Segment& wall : request.obstacles()) {
    if (!budget.Spend(kStepsPerObstacle)) return budget.status();
    const Segment2 segment = FromProto(wall);
    if (!bezier::InRange(segment.a) || !bezier::InRange(segment.b)) {
      return Invalid("obstacles[", layout.segments.size(), "].",
                     bezier::InRange(segment.a) ? "b" : "a",
                     " must be finite and no larger than ",
                     bezier::kMaxCoordinate);
    }
    layout.segments.push_back(segment);
  }
  return layout;
}

class ListedBatch final : public Batch {
 public:
  ListedBatch(const Request& request, Settings settings, Response& response)
      : request_(request), settings_(std::move(settings)), response_(response) {
    AddResults(request.trajectories_size(), response);
  }

  size_t size() const override { return request_.trajectories_size(); }

  absl::Status Answer(Slice slice, Budget& budget) override {
    Scratch& scratch = ThreadScratch();
    for (auto i = static_cast<int>(slice.begin); std::cmp_less(i, slice.end);
         ++i) {
      Decode(request_.trajectories(i), scratch);
      const absl::Status status =
          scratch.checker.Check(settings_.scene(), settings_.options,
                                scratch.curves, budget, scratch.result);
      if (!status.ok()) {
        const bool names_field = absl::StartsWith(status.message(), "curves");
        return Prefixed(status, "trajectories[", i, names_field ? "]." : "]: ");
      }
      HULLCAST_RETURN_IF_ERROR(
          Encode(scratch.result, *response_.mutable_results(i), budget));
    }
    return absl::OkStatus();
  }

 private:
  // The most that a contact takes on the wire, besides its feature's name
  // and its solid.
  static constexpr size_t kContactBytes = 56;
  static constexpr size_t kSolidBytes = 28;

  static void Decode(const v1::Trajectory& trajectory, Scratch& scratch) {
    scratch.points.clear();
    for (const v1::Curve& curve : trajectory.curves()) {
      for (const v1::Point& point : curve.control_points()) {
        scratch.points.push_back(FromProto(point));
      }
    }
    scratch.curves.clear();
    const Point2* next = scratch.points.data();
    for (const v1::Curve& curve : trajectory.curves()) {
      scratch.curves.emplace_back(next, curve.control_points_size());
      next += curve.control_points_size();
    }
  }

  absl::Status Encode(const bezier::Result& result, v1::CheckResult& out,
                      Budget& budget) {
    // Count first: a small request can ask for very many contacts.
    size_t bytes =
        result.nearest
            ? settings_.FeatureNameOf(result.nearest->where.segment).size()
            : 0;
    for (const bezier::Contact& contact : result.contacts) {
      bytes += kContactBytes + (settings_.outline ? kSolidBytes : 0) +
               settings_.FeatureNameOf(contact.segment).size();
    }
    if (bytes > 0 &&
        contact_bytes_.fetch_add(bytes) + bytes > v1::LIMIT_RESPONSE_BYTES) {
      return OverLimit("report: the contacts take more than the limit of ",
                       int{v1::LIMIT_RESPONSE_BYTES},
                       " bytes; ask for the first, or send fewer trajectories");
    }
    out.set_verdict(static_cast<v1::Verdict>(result.verdict));
    for (const bezier::Contact& contact : result.contacts) {
      if (!budget.Spend(kStepsPerContact)) return budget.status();
      v1::Contact& message = *out.add_contacts();
      EncodePlace(contact, message);
      message.set_proven(contact.proven);
      message.set_inside(contact.inside);
    }
    if (result.nearest) {
      EncodePlace(result.nearest->where, *out.mutable_nearest());
      out.mutable_nearest()->set_distance(result.nearest->distance);
    }
    return absl::OkStatus();
  }

  // For v1::Contact and v1::Nearest.
  template <typename Message>
  void EncodePlace(const bezier::Contact& place, Message& out) const {
    out.set_curve(place.curve);
    out.set_in_gap(place.in_gap);
    out.set_t(place.t);
    ToProto(place.point, out.mutable_point());
    const cross::Side side = settings_.SideOf(place.segment);
    out.set_segment(side.number);
    out.set_feature(side.solid.id);
    if (settings_.outline) ToProto(side.solid, out.mutable_solid());
    const absl::string_view name = settings_.FeatureNameOf(place.segment);
    if (!name.empty()) out.set_feature_name(Printable(name));
  }

  const Request& request_;
  const Settings settings_;
  Response& response_;
  std::atomic<size_t> contact_bytes_ = 0;
};

class PackedBatch final : public Batch {
 public:
  PackedBatch(const Request& request, size_t size, Settings settings,
              Response& response)
      : cubics_(request.packed()),
        size_(size),
        settings_(std::move(settings)),
        record_size_(RecordSize(request, settings_)),
        records_(*response.mutable_packed()) {
    response.set_record_size(record_size_);
    records_.resize(size * record_size_);
  }

  size_t size() const override { return size_; }

  absl::Status Answer(Slice slice, Budget& budget) override {
    // The records need not be aligned, so they are copied out a run at a time.
    std::array<bezier::Cubic, bezier::kMaxScreened> run;
    for (size_t first = slice.begin; first < slice.end; first += run.size()) {
      const size_t count = std::min(run.size(), slice.end - first);
      std::memcpy(run.data(), &cubics_[first * sizeof(bezier::Cubic)],
                  count * sizeof(bezier::Cubic));
      HULLCAST_RETURN_IF_ERROR(ThreadScratch().checker.CheckCubics(
          settings_.scene(), settings_.options, {run.data(), count}, first,
          budget, [&](size_t i, const bezier::Result& result) {
            Write(result, first + i);
          }));
    }
    return absl::OkStatus();
  }

 private:
  static size_t RecordSize(const Request& request, const Settings& settings) {
    if (request.packed_inside()) {
      return offsetof(ResultRecord, inside) + sizeof(ResultRecord::inside);
    }
    const bezier::Options& options = settings.options;
    if (options.report == bezier::Report::kVerdict && !options.distance) {
      return offsetof(ResultRecord, segment);
    }
    if (settings.outline) return offsetof(ResultRecord, inside);
    return options.distance ? offsetof(ResultRecord, kind)
                            : offsetof(ResultRecord, distance);
  }

  void Write(const bezier::Result& result, size_t index) {
    if (record_size_ == sizeof(result.verdict)) {
      WriteRecord(result.verdict, index, records_);
      return;
    }
    const ResultRecord record = ToRecord(result);
    std::memcpy(&records_[index * record_size_], &record, record_size_);
  }

  ResultRecord ToRecord(const bezier::Result& result) const {
    ResultRecord record = {.verdict = result.verdict};
    if (!result.contacts.empty()) {
      const bezier::Contact& first = result.contacts.front();
      const cross::Side side = settings_.SideOf(first.segment);
      record.segment = side.number;
      record.t = first.t;
      record.point = first.point;
      record.feature = side.solid.id;
      record.kind = side.solid.kind;
      record.submodel = side.solid.submodel;
      record.proven = first.proven ? 1 : 0;
      record.inside = first.inside ? 1 : 0;
    }
    if (result.nearest) {
      record.distance = result.nearest->distance;
      record.nearest_t = result.nearest->where.t;
      const cross::Side side = settings_.SideOf(result.nearest->where.segment);
      record.nearest_segment = side.number;
      record.nearest_feature = side.solid.id;
      record.nearest_kind = side.solid.kind;
      record.nearest_submodel = side.solid.submodel;
    }
    return record;
  }

  const std::string& cubics_;
  const size_t size_;
  const Settings settings_;
  const size_t record_size_;
  std::string& records_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Batch>> DecodeBezierCheck(const Request& request,
                                                         const MapSet& maps,
                                                         Response& response,
                                                         Budget& budget) {
  Settings settings;
  const NamedMap* map = nullptr;
  if (!request.obstacles_only()) {
    HULLCAST_ASSIGN_OR_RETURN(map, maps.Find(request.map()));
    HULLCAST_RETURN_IF_ERROR(CheckAnswers(*map, v1::QUERY_BEZIER_CHECK));
    response.set_map_hash(map->hash);
    settings.map = map->planar.get();
  }
  HULLCAST_ASSIGN_OR_RETURN(
      const size_t size,
      CountQueries("trajectories", request.trajectories_size(),
                   request.packed(), sizeof(bezier::Cubic)));
  HULLCAST_ASSIGN_OR_RETURN(settings.options, DecodeOptions(request));
  HULLCAST_ASSIGN_OR_RETURN(bezier::Layout walls,
                            DecodeObstacles(request, budget));
  if (map != nullptr && map->planar == nullptr) {
    HULLCAST_ASSIGN_OR_RETURN(
        settings.outline, DecodeOutline(request, *map, walls.segments, budget));
  } else {
    HULLCAST_RETURN_IF_ERROR(CheckNoHeights(request));
    if (!walls.segments.empty()) {
      // Guess a curve for each segment. The true count would let batching
      // choose the decomposition, and with it the last bits of a distance.
      const size_t curve_count = walls.segments.size();
      HULLCAST_ASSIGN_OR_RETURN(
          settings.extra, bezier::Obstacles::CreateBrief(std::move(walls),
                                                         curve_count, budget));
    }
  }
  if (request.packed().empty()) {
    return std::make_unique<ListedBatch>(request, std::move(settings),
                                         response);
  }
  return std::make_unique<PackedBatch>(request, size, std::move(settings),
                                       response);
}

void LogChecksOfThisThread(bezier::WorkLog* log) {
  ThreadScratch().checker.set_log(log);
}

}  // namespace hullcast::server
