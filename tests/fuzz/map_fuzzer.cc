// Fuzzes the map target that $HULLCAST_FUZZ_TARGET names. An input is the
// target's files, joined. Each map in them must be refused by name, or load and
// answer.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/bezier/check.h"
#include "core/bezier/outline/outline.h"
#include "core/maps/catalog.h"
#include "core/scan/voxels/scene.h"
#include "core/trace/trace.h"
#include "tests/fuzz/require.h"
#include "tests/fuzz/samples.h"
#include "tests/support/files.h"
#include "tests/support/maps.h"

namespace hullcast::fuzz {
namespace {

constexpr absl::string_view kSeparator = "<file>";

void Query(const solids::World& world) {
  Require(std::isfinite(MaxNorm(world.bounds())),
          "the map's bounds are not finite");
  for (const solids::JumpPad& pad : world.jump_pads()) {
    Require(std::isfinite(Length(pad.velocity.As<double>())),
            "a pad's throw is not finite");
  }
  trace::Settings turned = {.acceleration = Vec3f{0, 0, -800},
                            .box = {{-15, -15, -24}, {15, 15, 32}}};
  for (const solids::Submodel& submodel : world.submodels()) {
    Require(std::isfinite(Length(submodel.travel.As<double>())),
            "a door's travel is not finite");
    turned.solids.placements = {{submodel.number, {.angles = {10, 20, 30}}}};
  }
  const Vec3f start = {-40, 5, 90};
  for (const trace::Settings& settings : {{.acceleration = Vec3f{}}, turned}) {
    Budget budget;
    const auto scene = trace::Scene::Make(world, settings, budget);
    Require(scene.ok(), scene.status().message());
    for (const Vec3f velocity :
         {Vec3f{300, 10, -100}, Centre(world.bounds()).As<float>() - start}) {
      if (!solids::InRange(velocity)) continue;
      const auto result = Trace(*scene, {start, velocity, 2});
      Require(result.ok() && result->time >= 0 && result->time <= 2 &&
                  std::isfinite(Length(result->position.As<double>())),
              "an arc has no sound answer");
    }
    const auto outline =
        bezier::Outline::MakeWhole(scene->fixed(), {1, 56}, UpAxis::kZ, budget);
    Require(outline.ok() || absl::IsResourceExhausted(outline.status()),
            outline.status().message());
  }
}

// A curve that ends on a wall collides, whatever else the map holds.
void Query(const bezier::Obstacles& obstacles) {
  if (obstacles.segments().empty()) return;
  const Rect bounds = obstacles.bounds();
  bezier::Checker checker;
  for (const Point2 end :
       {obstacles.segments().front().a, obstacles.segments().back().b}) {
    const bezier::Cubic cubic = {bounds.low, bounds.high, {1, 2}, end};
    const bezier::Curve curve = cubic;
    // Running out of budget is an honest answer, and a slow one.
    Budget budget(nullptr, 1'000'000);
    bezier::Result result;
    const absl::Status status = checker.Check(
        {.map = &obstacles}, {}, {.curves = {curve}}, budget, result);
    Require(
        status.ok() ? !result.contacts.empty() && result.contacts.back().proven
                    : absl::IsResourceExhausted(status),
        "a curve that ends on a wall does not touch it. ", status.message());
  }
}

void Query(const scan::Battle& battle) {
  const scan::Build build = {.height = 20, .templates = {0}};
  std::vector<std::vector<scan::TileUnit>> casts = {
      {{1, {}, build}, {2, battle.grid().size - Vec3i{1, 1, 1}, build}}, {}};
  for (const scan::SavedUnit& saved : battle.roster().units) {
    casts.back().push_back(saved.unit);
  }
  for (const std::vector<scan::TileUnit>& units : casts) {
    // The units may not fit the map.
    Budget budget;
    const auto scene = scan::VoxelScene::Make(battle, units, {}, budget);
    if (!scene.ok() || units.size() < 2) continue;
    scan::Result result;
    const absl::Status status = scene->Run(
        {}, {{units.front().id, units.back().id}}, {&result, 1}, budget);
    Require(status.ok(), status.message());
  }
}

class Fuzzer {
 public:
  explicit Fuzzer(MapTarget target)
      : target_(std::move(target)), written_(target_.files.size()) {}

  // Whether every map loaded.
  bool Run(absl::string_view input) {
    Sample sample = absl::StrSplit(input, kSeparator);
    sample.resize(target_.files.size());
    for (size_t i = 0; i < sample.size(); ++i) {
      if (written_[i] != sample[i]) folder_.Write(target_.files[i], sample[i]);
      written_[i] = sample[i];
    }
    const auto sources = maps::FindMaps({folder_.path() / target_.files[0]});
    if (!Succeeded(sources.status())) return false;
    return std::ranges::all_of(*sources, [&](const maps::MapSource& source) {
      const absl::StatusOr<maps::Map> map =
          maps::Load(source, {.default_up = UpAxis::kZ});
      if (!Succeeded(map.status())) return false;
      if (map->AsSolids()) Query(*map->AsSolids());
      if (map->planar) Query(*map->planar);
      if (map->voxels) Query(*map->voxels);
      return true;
    });
  }

  void WriteSeeds(const std::filesystem::path& corpus) {
    for (size_t i = 0; i < target_.samples.size(); ++i) {
      const std::string seed = absl::StrJoin(target_.samples[i], kSeparator);
      Require(Run(seed), "sample ", i, " does not load");
      std::ofstream(corpus / absl::StrCat("seed-", i), std::ios::binary)
          << seed;
    }
  }

 private:
  bool Succeeded(const absl::Status& status) const {
    Require(
        status.ok() || absl::StrContains(status.message(), target_.files[0]),
        "an error does not name the map: ", status.message());
    return status.ok();
  }

  const MapTarget target_;
  const test::ScratchFolder folder_;
  std::vector<std::optional<std::string>> written_;
};

Fuzzer& TheFuzzer() {
  const char* name = std::getenv("HULLCAST_FUZZ_TARGET");
  static Fuzzer fuzzer(FindTarget(name == nullptr ? "" : name));
  return fuzzer;
}

}  // namespace
}  // namespace hullcast::fuzz

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  if (const char* corpus = std::getenv("HULLCAST_FUZZ_SEEDS")) {
    hullcast::fuzz::TheFuzzer().WriteSeeds(corpus);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hullcast::fuzz::TheFuzzer().Run({reinterpret_cast<const char*>(data), size});
  return 0;
}
