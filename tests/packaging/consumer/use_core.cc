// Drops a point from a height of 100 in the built-in arena, with no server.

#include <cstdlib>
#include <iostream>

#include "core/base/status.h"
#include "core/maps/catalog.h"
#include "core/trace/trace.h"

namespace {

absl::StatusOr<float> TimeToLand() {
  namespace maps = hullcast::maps;
  namespace trace = hullcast::trace;
  HULLCAST_ASSIGN_OR_RETURN(const maps::Map arena,
                            maps::Load(maps::BuiltInMaps().front()));
  hullcast::Budget budget;
  HULLCAST_ASSIGN_OR_RETURN(
      const trace::Scene scene,
      trace::Scene::Make(*arena.solids, {.skin = 0}, budget));
  HULLCAST_ASSIGN_OR_RETURN(
      const trace::Result result,
      trace::Trace(scene, {.start = {0, 0, 100}, .duration = 2}));
  return result.time;
}

}  // namespace

int main() {
  const absl::StatusOr<float> time = TimeToLand();
  if (!time.ok()) {
    std::cerr << time.status() << "\n";
    return EXIT_FAILURE;
  }
  std::cout << *time << "\n";
}
