#include "server/rpc/scan_batch.h"

#include "server/rpc/solids.h"

namespace hullcast::server {

ScanBatch::ScanBatch(const v1::TargetScanRequest& request, size_t size,
                     v1::TargetScanResponse& response)
    : request_(request),
      size_(size),
      response_(response),
      has_tiles_(!request.units().empty() && request.units(0).has_tile()) {
  if (request.packed().empty()) {
    AddResults(size, response);
  } else {
    records_ = &AddRecords<ScanRecord>(size, response);
  }
}

absl::Status ScanBatch::AboutScan(size_t index, const absl::Status& status,
                                  const Budget& budget) const {
  return Prefixed(status, records_ != nullptr ? "packed[" : "scans[", index,
                  budget.status().ok() ? "]." : "]: ");
}

ScanBatch::Query ScanBatch::ReadListed(size_t index) const {
  const v1::Scan& listed = request_.scans(static_cast<int>(index));
  Query query = {listed.observer(), listed.target()};
  if (listed.has_look_from()) {
    query.from = FromProto(listed.look_from());
    if (!listed.has_observer()) query.observer.reset();
  }
  return query;
}

void ScanBatch::WriteListed(size_t index, const ScanRecord& record) {
  v1::ScanResult& out = *response_.mutable_results(static_cast<int>(index));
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
  if (record.blocker_kind == v1::BLOCKER_KIND_SOLID) {
    ToProto(
        trace::Label{record.solid_kind, record.solid_id, record.solid_submodel},
        blocker.mutable_solid());
  } else if (has_tiles_ && record.blocker_kind != v1::BLOCKER_KIND_MAP_EDGE) {
    ToProto(record.blocker_tile, blocker.mutable_tile());
  }
}

void EncodeSurvey(absl::Span<const uint8_t> answers, bool exposure,
                  v1::SurveyResult& result) {
  std::vector<uint8_t> bits(DivideUp(answers.size(), 8));
  for (size_t i = 0; i < answers.size(); ++i) {
    bits[i / 8] |= (answers[i] != 0 ? 1 : 0) << i % 8;
  }
  result.set_visible(bits.data(), bits.size());
  if (exposure) result.set_exposure(answers.data(), answers.size());
}

}  // namespace hullcast::server
