// What the tests of map readers share.

#ifndef HULLCAST_TESTS_MAPS_MAP_TEST_H_
#define HULLCAST_TESTS_MAPS_MAP_TEST_H_

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "core/maps/catalog.h"
#include "core/maps/node_names.h"
#include "core/trace/trace.h"
#include "gtest/gtest.h"
#include "tests/fuzz/samples.h"
#include "tests/support/files.h"
#include "tests/support/maps.h"
#include "tests/support/status.h"

namespace hullcast::maps {

using Triangles = std::vector<solids::Triangle>;
using Edits = std::vector<std::pair<std::string, std::string>>;
using test::FailsWith;

// What each sample of a mesh format holds.
inline Triangles Room() {
  return {{{{0, 0, 0}, {8, 0, 0}, {8, 8, 0}}},
          {{{0, 0, 0}, {8, 8, 0}, {0, 8, 2}}}};
}

// In order of id.
inline Triangles TrianglesOf(const Map& map) {
  const solids::SolidSet& set = map.solids->solids();
  std::multimap<uint32_t, solids::Triangle> all;
  for (size_t i = 0; i < set.size(); ++i) {
    all.emplace(set.label(i).id, set.triangle(i));
  }
  Triangles triangles;
  triangles.reserve(all.size());
  for (const auto& [id, triangle] : all) triangles.push_back(triangle);
  return triangles;
}

inline trace::Result Ray(const Map& map, Vec3f from, Vec3f to,
                         const solids::Settings& solids = {}) {
  Budget budget;
  const auto scene = trace::Scene::Make(
      *map.AsSolids(), {.acceleration = Vec3f{}, .solids = solids}, budget);
  return Trace(scene.value(), {from, to - from, 1}).value();
}

// "NODE/MATERIAL" of what a trace met, or "clear".
inline std::string Met(const Map& map, const trace::Result& result) {
  if (result.outcome == trace::Outcome::kClear) return "clear";
  const NodeNames::Run& run = *map.node_names->Find(result.solid);
  return map.node_names->texts[run.node] + "/" +
         map.node_names->texts[run.material];
}

class MapTest : public testing::Test {
 protected:
  // Writes a sample with `edits` in its first file, and returns that file.
  std::filesystem::path WriteSample(absl::string_view target_name,
                                    const Edits& edits = {}, size_t which = 0) {
    const fuzz::MapTarget target = fuzz::FindTarget(target_name);
    fuzz::Sample sample = target.samples[which];
    EXPECT_GE(absl::StrReplaceAll(edits, sample.data()), std::ssize(edits));
    for (size_t i = 0; i < sample.size(); ++i) {
      folder.Write(target.files[i], sample[i]);
    }
    return folder.path() / target.files[0];
  }

  // Loads `source`, in the folder, through a map file with these other keys.
  absl::StatusOr<Map> Serve(const std::filesystem::path& source,
                            absl::string_view keys,
                            const ReadOptions& options = {}) {
    return LoadMap(
        folder.Write("served.hullcast",
                     absl::StrCat("version: 1\nsource: ",
                                  source.filename().native(), "\n", keys)),
        options);
  }

  test::ScratchFolder folder;
};

}  // namespace hullcast::maps

#endif  // HULLCAST_TESTS_MAPS_MAP_TEST_H_
