#include "server/rpc/solids.h"

#include "core/cross/voxel_solids.h"

namespace hullcast::server {

static_assert(static_cast<int>(trace::SolidKind::kObstacle) ==
                  v1::SOLID_KIND_OBSTACLE &&
              static_cast<int>(trace::SolidKind::kTile) == v1::SOLID_KIND_TILE);

std::vector<trace::Placement> FromProto(
    const google::protobuf::RepeatedPtrField<v1::Placement>& placements) {
  std::vector<trace::Placement> all;
  for (const v1::Placement& placement : placements) {
    all.push_back(
        {placement.submodel(),
         {FromProto(placement.offset()), FromProto(placement.angles())},
         placement.removed()});
  }
  return all;
}

void ToProto(const trace::Label& label, v1::Solid* out) {
  out->set_kind(static_cast<v1::SolidKind>(label.kind));
  out->set_id(label.id);
  out->set_submodel(label.submodel);
  if (label.kind != trace::SolidKind::kTile) return;
  const auto [tile, slot] = cross::TilePart::WithId(label.id);
  ToProto(tile, out->mutable_tile());
  out->set_part(static_cast<v1::TilePart>(v1::TILE_PART_FLOOR + int{slot}));
}

}  // namespace hullcast::server
