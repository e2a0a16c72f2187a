#include "server/rpc/target_scan.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/scan/survey.h"
#include "core/scan/target_scan.h"
#include "server/rpc/geometry.h"
#include "server/rpc/records.h"
#include "server/rpc/units.h"

namespace hullcast::server {
namespace {

// As target_scan.proto lays them out.
struct ScanRecord {
  uint32_t observer;
  uint32_t target;
};
struct ResultRecord {
  v1::Visibility visibility = v1::VISIBILITY_UNSPECIFIED;
  float exposure = 0;
  Vec3f aim{};
  Vec3f origin{};
  v1::BlockerKind blocker_kind = v1::BLOCKER_KIND_UNSPECIFIED;
  v1::TilePart blocker_part = v1::TILE_PART_UNSPECIFIED;
  uint32_t blocker_unit = 0;
  Vec3i blocker_tile{};
};
static_assert(sizeof(ResultRecord) == 56);

absl::StatusOr<scan::Method> DecodeMethod(v1::ScanMethod method) {
  switch (method) {
    case v1::SCAN_METHOD_FIXED:
      return scan::Method::kFixed;
    case v1::SCAN_METHOD_OPENXCOM:
      return scan::Method::kOpenXcom;
    case v1::SCAN_METHOD_CROSS:
      return scan::Method::kCross;
    case v1::SCAN_METHOD_UNSPECIFIED:
    case v1::SCAN_METHOD_EXACT:
      return scan::Method::kExact;
    default:
      return Invalid("method: ", int{method}, " is unknown");
  }
}

absl::StatusOr<scan::Settings> DecodeSettings(
    const v1::TargetScanRequest& request) {
  if (!v1::ScanOrigin_IsValid(request.origin())) {
    return Invalid("origin: ", int{request.origin()}, " is unknown");
  }
  scan::Settings settings{.exposure = request.exposure()};
  if (request.origin() == v1::SCAN_ORIGIN_WEAPON) {
    settings.origin = scan::Origin::kWeapon;
  }
  HULLCAST_ASSIGN_OR_RETURN(settings.method, DecodeMethod(request.method()));
  return settings;
}

absl::StatusOr<Vec3i> VoxelAt(Vec3f point) {
  // Beyond any map, and well within an int.
  constexpr float kFar = 1e6;
  Vec3i voxel;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(std::abs(point[axis]) < kFar)) {
      return Invalid("look_from must be finite and on the map");
    }
    voxel[axis] = static_cast<int>(std::floor(point[axis]));
  }
  return voxel;
}

ResultRecord ToRecord(const scan::ScanResult& result) {
  const scan::Impact& blocker = result.blocker;
  ResultRecord record{.visibility = result.visible ? v1::VISIBILITY_VISIBLE
                                                   : v1::VISIBILITY_HIDDEN,
                      .exposure = result.exposure,
                      .aim = result.aim.As<float>(),
                      .origin = result.origin.As<float>(),
                      .blocker_tile = blocker.tile};
  switch (blocker.what) {
    case scan::Struck::kNothing:
      break;
    case scan::Struck::kTerrain:
      record.blocker_kind = v1::BLOCKER_KIND_TERRAIN;
      record.blocker_part =
          static_cast<v1::TilePart>(v1::TILE_PART_FLOOR + int{blocker.slot});
      break;
    case scan::Struck::kUnit:
      record.blocker_kind = v1::BLOCKER_KIND_UNIT;
      record.blocker_unit = blocker.body->unit.id;
      break;
    case scan::Struck::kEdgeOfMap:
      record.blocker_kind = v1::BLOCKER_KIND_MAP_EDGE;
      break;
  }
  return record;
}

void ToMessage(const ResultRecord& record, v1::ScanResult& out) {
  out.set_visibility(record.visibility);
  out.set_exposure(record.exposure);
  ToProto(record.origin, out.mutable_origin());
  if (record.visibility == v1::VISIBILITY_VISIBLE) {
    ToProto(record.aim, out.mutable_aim());
  }
  if (record.blocker_kind == v1::BLOCKER_KIND_UNSPECIFIED) return;
  v1::Blocker& blocker = *out.mutable_blocker();
  blocker.set_kind(record.blocker_kind);
  blocker.set_part(record.blocker_part);
  blocker.set_unit(record.blocker_unit);
  if (record.blocker_kind != v1::BLOCKER_KIND_MAP_EDGE) {
    ToProto(record.blocker_tile, blocker.mutable_tile());
  }
}

// Listed or packed scans.
class ScanBatch final : public Batch {
 public:
  ScanBatch(const v1::TargetScanRequest& request, size_t size,
            scan::Scene scene, const scan::Settings& settings,
            v1::TargetScanResponse& response)
      : request_(request),
        size_(size),
        scene_(std::move(scene)),
        settings_(settings),
        response_(response) {
    if (request.packed().empty()) {
      AddResults(size, response);
    } else {
      records_ = &AddRecords<ResultRecord>(size, response);
    }
  }

  size_t size() const override { return size_; }

  absl::Status Answer(Slice slice, Budget& budget) override {
    for (size_t i = slice.begin; i < slice.end; ++i) {
      const absl::StatusOr<scan::ScanResult> result = Run(i, budget);
      if (!result.ok()) {
        return Prefixed(result.status(), records_ ? "packed[" : "scans[", i,
                        budget.status().ok() ? "]." : "]: ");
      }
      if (records_ != nullptr) {
        WriteRecord(ToRecord(*result), i, *records_);
      } else {
        ToMessage(ToRecord(*result),
                  *response_.mutable_results(static_cast<int>(i)));
      }
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<scan::ScanResult> Run(size_t index, Budget& budget) const {
    scan::Scan query;
    if (records_ != nullptr) {
      const auto record = ReadRecord<ScanRecord>(request_.packed(), index);
      query = {record.observer, record.target};
    } else {
      const v1::Scan& listed = request_.scans(static_cast<int>(index));
      query = {listed.observer(), listed.target()};
      if (listed.has_look_from()) {
        HULLCAST_ASSIGN_OR_RETURN(query.from,
                                  VoxelAt(FromProto(listed.look_from())));
        if (!listed.has_observer()) query.observer.reset();
      }
    }
    return scan::TargetScan(scene_, query, settings_, budget);
  }

  const v1::TargetScanRequest& request_;
  size_t size_;
  scan::Scene scene_;
  scan::Settings settings_;
  v1::TargetScanResponse& response_;
  std::string* records_ = nullptr;
};

// Each query is a run of pairs: one, unless there would be too many queries.
class SurveyBatch final : public Batch {
 public:
  SurveyBatch(scan::Scene scene, const scan::Settings& settings,
              v1::SurveyResult& result)
      : scene_(std::move(scene)), settings_(settings), result_(result) {}

  absl::Status Decode(const v1::Survey& survey) {
    scan::FieldOfView field;
    if (survey.has_range()) field.range = survey.range();
    if (survey.has_cone()) field.cone = survey.cone();
    HULLCAST_ASSIGN_OR_RETURN(survey_,
                              scan::Survey::Create(scene_, survey.observers(),
                                                   survey.targets(), field));
    answers_.resize(survey_->pair_count());
    run_ = DivideUp(answers_.size(), v1::LIMIT_QUERIES);
    return absl::OkStatus();
  }

  size_t size() const override { return DivideUp(answers_.size(), run_); }

  absl::Status Answer(Slice slice, Budget& budget) override {
    const size_t first = slice.begin * run_;
    const auto answers =
        absl::MakeSpan(answers_).subspan(first, slice.end * run_ - first);
    return Prefixed(survey_->Run(settings_, first, answers, budget),
                    "survey: ");
  }

  absl::Status Finish() override {
    std::vector<uint8_t> bits(DivideUp(answers_.size(), 8));
    for (size_t i = 0; i < answers_.size(); ++i) {
      bits[i / 8] |= (answers_[i] != 0 ? 1 : 0) << i % 8;
    }
    result_.set_visible(bits.data(), bits.size());
    if (settings_.exposure) {
      result_.set_exposure(answers_.data(), answers_.size());
    }
    return absl::OkStatus();
  }

 private:
  static size_t DivideUp(size_t a, size_t b) { return (a + b - 1) / b; }

  scan::Scene scene_;
  scan::Settings settings_;
  v1::SurveyResult& result_;
  std::optional<scan::Survey> survey_;
  std::vector<uint8_t> answers_;
  size_t run_ = 1;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Batch>> DecodeTargetScan(
    const v1::TargetScanRequest& request, const MapSet& maps,
    v1::TargetScanResponse& response, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const NamedMap* map,
                            FindVoxelMap(maps, request.map()));
  response.set_map_hash(map->hash);
  HULLCAST_ASSIGN_OR_RETURN(const size_t size,
                            CountQueries("scans", request.scans_size(),
                                         request.packed(), sizeof(ScanRecord)));
  if (request.has_survey() && size > 0) {
    return Invalid("survey: replaces scans and packed, so give only one");
  }
  HULLCAST_ASSIGN_OR_RETURN(const scan::Settings settings,
                            DecodeSettings(request));
  HULLCAST_ASSIGN_OR_RETURN(scan::Scene scene,
                            DecodeScene(request, *map->voxels, budget));
  if (!request.has_survey()) {
    return std::make_unique<ScanBatch>(request, size, std::move(scene),
                                       settings, response);
  }
  auto batch = std::make_unique<SurveyBatch>(std::move(scene), settings,
                                             *response.mutable_survey());
  HULLCAST_RETURN_IF_ERROR(
      Prefixed(batch->Decode(request.survey()), "survey."));
  return batch;
}

}  // namespace hullcast::server
