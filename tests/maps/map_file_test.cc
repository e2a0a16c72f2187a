#include <chrono>
#include <future>
#include <string>
#include <vector>

#include "core/bezier/obstacles.h"
#include "core/engine/engine.h"
#include "gmock/gmock.h"
#include "tests/maps/map_test.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;
using solids::BlockedBy;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kVersion1[] = "tests/maps/data/version_1";
constexpr char kTriangle[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

std::vector<std::string> NamesOf(const absl::StatusOr<Engine>& engine) {
  std::vector<std::string> names;
  for (const LoadedMap& map : engine.value().maps()) names.push_back(map.name);
  return names;
}

class Version1 : public testing::Test {
 protected:
  const LoadedMap& Find(const char* name) { return *engine.Find(name).value(); }

  // What a ray along the yard meets first.
  std::string Along(const solids::Settings& settings, float from = 0) {
    return Met(Find("yard"),
               Ray(Find("yard"), {from, 0, 2}, {20, 0, 2}, settings));
  }

  const Engine engine = Engine::Open({.paths = {kVersion1}}).value();
};

TEST_F(Version1, OpensWhole) {
  EXPECT_THAT(NamesOf(engine), ElementsAre("cells", "lot", "yard"));
  EXPECT_TRUE(engine.failures().empty());
  const solids::World& yard = *Find("yard").solids;
  EXPECT_EQ(yard.bounds(), (Box3f{{4.2F, -2, 0}, {12.2F, 2, 4}}));
  EXPECT_EQ(yard.rules().up, UpAxis::kZ);
  EXPECT_EQ(yard.rules().gravity, (Vec3f{0, 0, -19.62F}));
  EXPECT_EQ(Find("yard").warning, "");
  EXPECT_EQ(Find("cells").solids->bounds(), (Box3f{{}, {0.5, 0.5, 0.5}}));
  EXPECT_EQ(Find("lot").planar->bounds().low, (Point2{-20, 10}));
  EXPECT_EQ(Find("lot").planar->bounds().high, (Point2{0, 10}));
}

TEST_F(Version1, LayersBlockOnlyWhatTheyShould) {
  EXPECT_EQ(Along({}), "clip_1/none");
  EXPECT_EQ(Along({.blocked_by = BlockedBy::kShot}), "window/Glass");
  EXPECT_EQ(Along({.blocked_by = BlockedBy::kSight}), "hedge/Green_Foliage");
  EXPECT_EQ(Along({.blocked_by = BlockedBy::kSight}, 5), "door_1/wood");
  EXPECT_EQ(Along({}, 11), "north outer/stone");
  // Faces that block nothing keep their numbers.
  EXPECT_EQ(Ray(Find("yard"), {11, 0, 2}, {20, 0, 2}).solid.id, 5);
}

TEST_F(Version1, ScansAndHeightsFollowTheLayers) {
  const auto sees = [&](float from, float to, scan::Origin origin) {
    constexpr Box3f kBox = {{-0.1F, -0.1F, -0.5F}, {0.1F, 0.1F, 0.5F}};
    Budget budget;
    const auto query = ScanQuery::Make(
        Find("yard"),
        {.units = {{.id = 1, .origin = Vec3f{from, 0, 2}, .box = kBox},
                   {.id = 2, .origin = Vec3f{to, 0, 2}, .box = kBox}},
         .origin = origin},
        budget);
    scan::Result result;
    EXPECT_OK(query.value().Run({{1, 2}}, {&result, 1}, budget));
    return result.visible;
  };
  EXPECT_TRUE(sees(5, 9, scan::Origin::kEye));
  EXPECT_FALSE(sees(5, 9, scan::Origin::kWeapon));
  EXPECT_FALSE(sees(1, 7, scan::Origin::kEye));
  EXPECT_TRUE(sees(1, 7, scan::Origin::kWeapon));

  const auto is_clear = [&](double to, BlockedBy blocked_by) {
    Budget budget;
    const auto query = CheckQuery::Make(
        Find("yard"),
        {.heights = bezier::Band{1, 3}, .solids = {.blocked_by = blocked_by}},
        budget);
    const bezier::Cubic line = {{{0, 0}, {0, 0}, {to, 0}, {to, 0}}};
    bezier::Result result;
    EXPECT_OK(query.value().Run({line}, {&result, 1}, budget));
    return result.verdict == bezier::Verdict::kClear;
  };
  EXPECT_TRUE(is_clear(6, BlockedBy::kPlayer));
  EXPECT_FALSE(is_clear(7, BlockedBy::kPlayer));
  EXPECT_TRUE(is_clear(7, BlockedBy::kShot));
  EXPECT_FALSE(is_clear(6, BlockedBy::kSight));
}

TEST_F(Version1, AMovableNodeCanBePlaced) {
  EXPECT_EQ(Find("yard").solids->submodels().at(0).name, "door_1");
  EXPECT_EQ(Along({}, 9), "door_1/wood");
  EXPECT_EQ(Along({.placements = {{1, {.offset = {0, 0, 5}}}}}, 9),
            "north outer/stone");
  EXPECT_EQ(Along({.placements = {{1, {.offset = {-9, 0, 0}}}}}),
            "door_1/wood");
  EXPECT_EQ(Along({.world_only = true}, 9), "north outer/stone");
}

using MapFile = MapTest;

TEST_F(MapFile, AMovableNodeTakesItsChildrenAlongAndTurnsAboutItsOrigin) {
  ASSERT_OK_AND_ASSIGN(const Map map, Serve(WriteSample("gltf"), R"(layers:
      - {match: STONE, blocks: [shot]}
      - {match: "*oo*", movable: true}
      - {match: "mispelt*", blocks: []})"));
  ASSERT_EQ(map.solids->submodels().size(), 1);
  EXPECT_EQ(map.solids->submodels()[0].name, "room");
  EXPECT_EQ(map.solids->submodels()[0].origin, (Vec3f{-2, 0, 0}));
  EXPECT_EQ(map.solids->solids().label(0).submodel, 1);
  EXPECT_EQ(map.solids->solids().contents(), kBlocksShot);
  EXPECT_EQ(map.warning, "the layer \"mispelt*\" applies to no face");
}

TEST_F(MapFile, UpAndGravityFollowAxesAndScale) {
  const auto rules = [&](const char* source, const char* keys,
                         std::optional<UpAxis> flag = std::nullopt) {
    const solids::Rules all =
        Serve(source, keys, {.default_up = flag}).value().solids->rules();
    return std::pair(all.up, all.gravity.value_or(Vec3f{}));
  };
  WriteSample("glb");
  folder.Write("a.obj", kTriangle);
  constexpr auto kY = std::optional(UpAxis::kY);
  constexpr auto kZ = std::optional(UpAxis::kZ);
  EXPECT_EQ(rules("room.glb", "axes: [x, -z, y]\nscale: 100"),
            std::pair(kZ, Vec3f{0, 0, -981}));
  EXPECT_EQ(rules("room.glb", "up: Z"), std::pair(kZ, Vec3f{0, 0, -9.81F}));
  EXPECT_EQ(rules("a.obj", "gravity: 5", kY), std::pair(kY, Vec3f{0, -5, 0}));
  EXPECT_EQ(rules("a.obj", "up: z", kY).first, kZ);
  EXPECT_EQ(rules("a.obj", "axes: [x, -z, y]", kY).first, kZ);
  EXPECT_EQ(rules("a.obj", "scale: 2").first, std::nullopt);
  EXPECT_TRUE(FailsWith(Serve("a.obj", "gravity: 5"), "`gravity` needs `up`"));
  EXPECT_TRUE(FailsWith(Serve("room.glb", "axes: [x, z, -y]"), "(0, 0, -1)"));
}

TEST_F(MapFile, MistakesAreNamed) {
  folder.Write("a.obj", kTriangle);
  for (const auto& [keys, error] : {
           std::pair("gravty: 1", "line 3: \"gravty\" is not a key"),
           {"up: y\nup: z", "given twice"},
           {"up:", "has no value"},
           {"up: x", "one of y, z"},
           {"origin: [1, 2]", "list of three"},
           {"axes: [x, y, -x]", "each of x, y and z once"},
           {"scale: 0", "above 0"},
           {"scale: 1e10", "limit of 1e9"},
           {"gravity: -9.81", "its size"},
           {"unknown: maybe", "blocked, free"},
           {"layers: [{match: a, block: []}]", "\"block\" is not a key"},
           {"layers: [{match: a, blocks: }]", "has no value"},
           {"layers: [{match: a, blocks: [bullets]}]", "player, shot, sight"},
           {"layers: [{blocks: []}]", "match is missing"},
           {"layers: [{match: a}]", "has no names"},
       }) {
    EXPECT_TRUE(FailsWith(Serve("a.obj", keys), error));
  }
  const auto open = [&](const char* text) {
    return LoadMap(folder.Write("b.hullcast", text));
  };
  EXPECT_TRUE(FailsWith(open("source: a.obj"), "version is missing"));
  EXPECT_TRUE(FailsWith(open("version: 2\nnew: 1"), "reads version 1"));
  EXPECT_TRUE(FailsWith(open("version: 1"), "source is missing"));
  EXPECT_TRUE(FailsWith(Serve("gone.obj", ""), "gone.obj: cannot read it"));
  EXPECT_TRUE(FailsWith(Serve("served.hullcast", ""), "another map file"));
}

TEST_F(MapFile, EachKeyChangesTheHashOrIsRefusedByName) {
  const std::pair<std::string, std::string> keys[] = {
      {"origin", "[1, 0, 0]"}, {"axes", "[-x, y, z]"},
      {"scale", "2"},          {"up", "y"},
      {"gravity", "7"},        {"layers", "[{match: '*', blocks: [shot]}]"},
      {"unknown", "free"}};
  for (const auto& [target, allowed] :
       {std::pair<const char*, std::string>(
            "fbx", "origin axes scale up gravity layers"),
        {"octomap", "origin axes scale up gravity unknown"},
        {"bsp", "gravity"},
        {"battle", "gravity"},
        {"wkt", "origin axes scale"},
        {"ros", "origin axes scale unknown"}}) {
    const fs::path source = target == std::string("ros")
                                ? WriteSample(target, {{"unknown: free", ""}})
                                : WriteSample(target);
    ASSERT_OK_AND_ASSIGN(const Map bare, LoadMap(source));
    EXPECT_EQ(Serve(source, "up: z").value().hash, bare.hash) << target;
    for (const auto& [key, value] : keys) {
      const auto map = Serve(source, absl::StrCat(key, ": ", value));
      if (allowed.find(key) == std::string::npos) {
        EXPECT_TRUE(FailsWith(map, absl::StrCat("`", key, "` does not apply")));
      } else {
        EXPECT_NE(map.value().hash, bare.hash) << target << " " << key;
      }
    }
  }
}

TEST_F(MapFile, ChoosesAMapOfAPackageByItsOwnName) {
  EXPECT_TRUE(FailsWith(Serve(WriteSample("package"), ""), "none is named"));
  fs::remove(folder.path() / "served.hullcast");
  folder.Write("b.hullcast", "{version: 1, source: level.pk3, gravity: 100}");
  const auto engine = Engine::Open({.paths = {folder.path()}});
  EXPECT_THAT(NamesOf(engine), ElementsAre("a", "b"));
  EXPECT_EQ(engine->maps()[1].solids->rules().gravity, (Vec3f{0, 0, -100}));
}

TEST_F(MapFile, ServesTwoMapsOfOneName) {
  folder.Write("lab/my_map.wkt", "POINT(1 2)");
  folder.Write("hall/my_map.wkt", "POINT(3 4)");
  const LoadOptions both = {
      .paths = {folder.path() / "lab", folder.path() / "hall"}};
  EXPECT_THAT(Engine::Check(both)->at(0).cause, HasSubstr(".hullcast"));
  folder.Write("lab/lab.hullcast", "{version: 1, source: ./my_map.wkt}");
  EXPECT_THAT(NamesOf(Engine::Open(both)), ElementsAre("lab", "my_map"));
}

TEST_F(MapFile, AReloadNeverUncoversTheBareSource) {
  const LoadOptions options = {.paths = {folder.path()}};
  folder.Write("level.obj", kTriangle);
  Engine engine = Engine::Open(options).value();
  const auto reload = [&](const char* file, const char* text) {
    folder.Write(file, text);
    engine = engine.Reload(options).value();
    EXPECT_EQ(engine.maps().size(), 1);
    return absl::StrCat(engine.maps()[0].name, " ",
                        engine.maps()[0].solids->bounds().maxs.x, " ",
                        engine.failures().size());
  };
  constexpr char kFile[] = "level.hullcast";
  EXPECT_EQ(reload(kFile, "{version: 1, source: level.obj, scale: 2}"),
            "level 2 0");
  EXPECT_EQ(reload("level.obj", "v 0 0 0\nv 3 0 0\nv 0 1 0\nf 1 2 3"),
            "level 6 0");
  EXPECT_EQ(reload(kFile, "{version: 1, source: [level.obj"), "level 6 1");
  fs::remove(folder.path() / kFile);
  EXPECT_EQ(reload("level.obj", kTriangle), "level 1 0");
  EXPECT_EQ(reload("site.hullcast", "{version: 1, source: level.obj}"),
            "site 1 0");
  EXPECT_EQ(reload("site.hullcast", "{version: 1, source: level.obj, upp: y}"),
            "site 1 1");
}

TEST_F(MapFile, ALongLoadReportsItsProgress) {
  std::promise<std::string> report;
  bool reported = false;
  std::string heard;
  LoadOptions options = {.paths = {folder.Write("a.obj", kTriangle)},
                         .progress_interval = absl::Milliseconds(1)};
  options.load = [&](const MapSource& source, const ReadOptions& read) {
    absl::StatusOr<Map> map = Load(source, read);
    std::future<std::string> next = report.get_future();
    if (next.wait_for(std::chrono::minutes(1)) == std::future_status::ready) {
      heard = next.get();
    }
    return map;
  };
  options.on_progress = [&](const MapSource& source, absl::Duration,
                            absl::string_view stage) {
    if (stage != "reading" && !std::exchange(reported, true)) {
      report.set_value(absl::StrCat(source.name, ": ", stage));
    }
  };
  EXPECT_OK(Engine::Open(options));
  EXPECT_EQ(heard, "a: indexing 1 triangles");
}

}  // namespace
}  // namespace hullcast::maps
