#include <algorithm>
#include <cstdint>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/bezier/obstacles.h"
#include "server/service/common.h"
#include "server/service/rpcs.h"

namespace hullcast::server {
namespace {

// As many as fit in LIMIT_RESPONSE_BYTES, with room to spare.
constexpr uint32_t kMaxSegmentsPerResponse = 1 << 20;
constexpr int kStepsPerSegment = 100;

}  // namespace

absl::Status GetSegments(const v1::GetSegmentsRequest& request,
                         const Engine& engine,
                         v1::GetSegmentsResponse& response, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map,
                            FindMap(engine, request, response));
  HULLCAST_RETURN_IF_ERROR(map->CheckPlanar());
  const bezier::Obstacles& obstacles = *map->planar;
  const auto total = static_cast<uint32_t>(obstacles.segments().size());
  if (request.first() > total) {
    return Invalid("first: the map has only ", total, " segments");
  }
  const uint32_t count =
      std::min({request.has_count() ? request.count() : total,
                total - request.first(), kMaxSegmentsPerResponse});
  response.set_segment_count(total);
  response.set_unbounded_area(obstacles.layout().unbounded_area);

  v1::Feature* feature = nullptr;
  for (uint32_t i = request.first(); i < request.first() + count; ++i) {
    if (!budget.Spend(kStepsPerSegment)) return budget.status();
    ToProto(obstacles.segments()[i], response.add_segments());
    const bezier::Owner owner = obstacles.owner(i);
    response.add_areas(owner.area);
    if (feature == nullptr || feature->number() != owner.feature) {
      feature = response.add_features();
      feature->set_number(owner.feature);
      feature->set_name(Printable(obstacles.feature_name(owner.feature)));
      feature->set_first_segment(i);
    }
    feature->set_segment_count(feature->segment_count() + 1);
  }
  return absl::OkStatus();
}

}  // namespace hullcast::server
