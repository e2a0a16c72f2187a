#include "server/service/common.h"

#include "core/engine/shapes.h"
#include "core/scan/voxels/as_solids.h"
#include "hullcast/v1/aim_arc.pb.h"
#include "hullcast/v1/list_maps.pb.h"
#include "hullcast/v1/pictures.pb.h"

namespace hullcast::server {
namespace {

template <typename Enum>
constexpr bool Equal(Enum core, int proto) {
  return static_cast<int>(core) == proto;
}

// These enums are numbered as the protos' are, so that a cast translates them.
static_assert(Equal(Preset::kEtPlayer, v1::Preset_MAX) &&
              Equal(UpAxis::kZ, v1::UpAxis_MAX) &&
              Equal(QueryKind::kPath, v1::Query_MAX) &&
              Equal(Shape::Material::kVolume, v1::Material_MAX) &&
              Equal(solids::BlockedBy::kSight, v1::BlockedBy_MAX) &&
              Equal(solids::SolidKind::kTile, v1::SolidKind_MAX) &&
              Equal(solids::VolumeKind::kTeleport, v1::VolumeKind_MAX) &&
              Equal(trace::Outcome::kAllSolid, v1::Outcome_MAX) &&
              Equal(trace::EndState::kLanded, v1::EndState_MAX) &&
              Equal(trace::AimOutcome::kStartSolid, v1::AimOutcome_MAX) &&
              Equal(bezier::Verdict::kInside, v1::Verdict_MAX) &&
              Equal(scan::Method::kExact, v1::ScanMethod_MAX) &&
              Equal(scan::BlockerKind::kSmoke, v1::BlockerKind_MAX) &&
              Equal(scan::Explanation::Outcome::kMissed, v1::ProbeOutcome_MAX));

}  // namespace

std::vector<solids::Placement> FromProto(
    const google::protobuf::RepeatedPtrField<v1::Placement>& placements) {
  std::vector<solids::Placement> all;
  for (const v1::Placement& placement : placements) {
    all.push_back(
        {placement.submodel(),
         {FromProto(placement.offset()), FromProto(placement.angles())},
         placement.removed()});
  }
  return all;
}

void ToProto(const solids::Label& label, v1::Solid* out) {
  out->set_kind(static_cast<v1::SolidKind>(label.kind));
  out->set_id(label.id);
  out->set_submodel(label.submodel);
  if (label.kind != solids::SolidKind::kTile) return;
  const auto [tile, slot] = scan::TilePart::WithId(label.id);
  ToProto(tile, out->mutable_tile());
  out->set_part(ToProto(slot));
}

}  // namespace hullcast::server
