// What scans on every kind of map share: their queries and their results.

#ifndef HULLCAST_SERVER_RPC_SCAN_BATCH_H_
#define HULLCAST_SERVER_RPC_SCAN_BATCH_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/status.h"
#include "core/geometry/vec3.h"
#include "core/scan/survey.h"
#include "core/trace/solid_set.h"
#include "hullcast/v1/target_scan.pb.h"
#include "server/rpc/batch.h"
#include "server/rpc/geometry.h"
#include "server/rpc/records.h"

namespace hullcast::server {

// As target_scan.proto lays them out.
struct PackedScan {
  uint32_t observer;
  uint32_t target;
};
struct ScanRecord {
  v1::Visibility visibility = v1::VISIBILITY_UNSPECIFIED;
  float exposure = 0;
  Vec3f aim{};
  Vec3f origin{};
  v1::BlockerKind blocker_kind = v1::BLOCKER_KIND_UNSPECIFIED;
  v1::TilePart blocker_part = v1::TILE_PART_UNSPECIFIED;
  uint32_t blocker_unit = 0;
  Vec3i blocker_tile{};
  trace::SolidKind solid_kind{};
  uint32_t solid_id = 0;
  uint32_t solid_submodel = 0;
};
static_assert(sizeof(ScanRecord) == 68);

// Listed or packed scans. A subclass answers them.
class ScanBatch : public Batch {
 public:
  size_t size() const final { return size_; }

 protected:
  struct Query {
    std::optional<uint32_t> observer;
    uint32_t target;
    std::optional<Vec3f> from{};
  };

  ScanBatch(const v1::TargetScanRequest& request, size_t size,
            v1::TargetScanResponse& response);

  Query Read(size_t index) const {
    if (records_ == nullptr) return ReadListed(index);
    const auto record = ReadRecord<PackedScan>(request_.packed(), index);
    return {record.observer, record.target};
  }

  void Write(size_t index, const ScanRecord& record) {
    if (records_ == nullptr) return WriteListed(index, record);
    WriteRecord(record, index, *records_);
  }

  // `status` names a field of that scan, unless it is the budget's.
  absl::Status AboutScan(size_t index, const absl::Status& status,
                         const Budget& budget) const;

 private:
  Query ReadListed(size_t index) const;
  void WriteListed(size_t index, const ScanRecord& record);

  const v1::TargetScanRequest& request_;
  size_t size_;
  v1::TargetScanResponse& response_;
  std::string* records_ = nullptr;
  // Units stand on tiles, so a unit that blocks has one.
  bool has_tiles_;
};

// Takes a byte for each pair, as scan::Survey::Run gives them.
void EncodeSurvey(absl::Span<const uint8_t> answers, bool exposure,
                  v1::SurveyResult& result);

inline size_t DivideUp(size_t a, size_t b) { return (a + b - 1) / b; }

// For scan::Survey and cross::BoxSurvey. Each query is a run of pairs: one,
// unless there would be too many queries.
template <typename Survey, typename Scene, typename Settings>
class SurveyBatch final : public Batch {
 public:
  SurveyBatch(Scene scene, const Settings& settings, v1::SurveyResult& result)
      : scene_(std::move(scene)), settings_(settings), result_(result) {}

  absl::Status Decode(const v1::Survey& survey, Budget& budget) {
    scan::FieldOfView field;
    if (survey.has_range()) field.range = survey.range();
    if (survey.has_cone()) field.cone = survey.cone();
    HULLCAST_ASSIGN_OR_RETURN(
        survey_, Survey::Create(scene_, survey.observers(), survey.targets(),
                                field, budget));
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
    EncodeSurvey(answers_, settings_.exposure, result_);
    return absl::OkStatus();
  }

 private:
  Scene scene_;
  Settings settings_;
  v1::SurveyResult& result_;
  std::optional<Survey> survey_;
  std::vector<uint8_t> answers_;
  size_t run_ = 1;
};

template <typename Survey, typename Scene, typename Settings>
absl::StatusOr<std::unique_ptr<Batch>> DecodeSurvey(
    const v1::Survey& survey, Scene scene, const Settings& settings,
    v1::TargetScanResponse& response, Budget& budget) {
  auto batch = std::make_unique<SurveyBatch<Survey, Scene, Settings>>(
      std::move(scene), settings, *response.mutable_survey());
  const absl::Status status = batch->Decode(survey, budget);
  HULLCAST_RETURN_IF_ERROR(budget.status());
  HULLCAST_RETURN_IF_ERROR(Prefixed(status, "survey."));
  return batch;
}

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_SCAN_BATCH_H_
