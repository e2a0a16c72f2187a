// The readers of BSP, package and OBJ files.

#include "tests/support/maps.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"
#include "core/maps/catalog.h"
#include "core/maps/mesh/formats.h"
#include "core/maps/quake/bsp_file.h"
#include "core/maps/quake/bsp_map.h"
#include "core/maps/quake/entities.h"
#include "core/maps/quake/patch.h"
#include "gtest/gtest.h"
#include "tests/support/files.h"
#include "tests/support/status.h"
#include "tests/trace/levels.h"
#include "tests/trace/scenes.h"

namespace hullcast::maps {
namespace {

using test::FailsWith;
using trace::IsNear;
using trace::Outcome;
using trace::Result;

Map WithEntity(const std::string& fields) {
  return ParseBspMap(Bytes(SmallLevel(absl::StrCat(
                         kWorld, R"( { "model" "*1" )", fields, " }"))))
      .value();
}

Result Drop(const Map& map, float x, float y) {
  return trace::TraceIn(*map.solids, {{x, y, 500}, {0, 0, -1000}, 1},
                        {.acceleration = Vec3f{}, .skin = 0});
}

TEST(Bsp, GivesTheEnginesAnswersOnPlat23) {
  HULLCAST_REQUIRE_DATA(test::DataPath("quake/plat23.bsp"));
  ASSERT_OK_AND_ASSIGN(const Map map,
                       LoadMap(test::DataPath("quake/plat23.bsp")));
  const auto line = [&](Vec3f from, Vec3f to, const Box3f& box) {
    return trace::TraceIn(
        *map.solids, {from, to - from, 1},
        {.acceleration = Vec3f{}, .box = box, .solids = {.mask = ~0U}});
  };
  const Result point = line({-1990, 1855, 111}, {-1990, 1855, 150}, {});
  EXPECT_NEAR(point.fraction, 0.426183, 1e-5);
  EXPECT_TRUE(IsNear(point.normal, {0, 0.242536F, -0.970142F}, 1e-5F));
  EXPECT_EQ(point.solid.kind, solids::SolidKind::kPatch);
  EXPECT_EQ(point.solid.id, 78U);
  const Result box =
      line({-1990, 1855, 70}, {-1990, 1855, 150}, {{-9, -9, -30}, {9, 9, 40}});
  EXPECT_NEAR(box.fraction, 0.192139, 1e-5);
  EXPECT_EQ(box.normal, point.normal);
  EXPECT_EQ(line({1617, 2020, 125}, {1617, 2020, 80}, {{-1, -1, -1}, {1, 1, 5}})
                .outcome,
            Outcome::kClear);
}

TEST(Bsp, ReadsVersions46And47AndRefusesOtherKindsByName) {
  ASSERT_OK_AND_ASSIGN(const Map map, ParseBspMap(Bytes(SmallLevel())));
  EXPECT_EQ(Drop(map, 0, 0).surface_flags, 2U);
  EXPECT_EQ(Drop(*ParseBspMap(Bytes(SmallLevel(), 47)), 0, 0).surface_flags,
            2U);
  EXPECT_TRUE(FailsWith(ParseBspMap(Bytes(SmallLevel(), 38)), "Quake 2"));
  EXPECT_TRUE(FailsWith(ParseBspMap(Bytes(SmallLevel(), 59)), "version 59"));
  EXPECT_TRUE(FailsWith(ParseBspMap(std::string("\x1D\0\0\0", 4)), "Quake 1"));
  EXPECT_TRUE(FailsWith(ParseBspMap("VBSP"), "Source"));
  EXPECT_TRUE(FailsWith(ParseBspMap("RBSP"), "RBSP"));
  EXPECT_TRUE(FailsWith(ParseBspMap("FBSP"), "FBSP"));
  EXPECT_TRUE(FailsWith(ParseBspMap(""), "not a BSP"));
}

TEST(Bsp, TheClassDecidesWhatBlocksAndWhereItRests) {
  const auto top = [](const std::string& fields) {
    return Drop(WithEntity(fields), 130, 30).position.z;
  };
  EXPECT_NEAR(top(R"("classname" "func_static")"), 64, 0.01);
  EXPECT_NEAR(top(R"("ClassName" "Func_Static" "origin" "0 0 10")"), 74, 0.01);
  EXPECT_NEAR(top(R"("classname" "trigger_hurt")"), 0, 0.01);
  EXPECT_NEAR(top(R"("classname" "func_illusionary")"), 0, 0.01);
  EXPECT_NEAR(top(R"("classname" "func_door" "angle" "-1")"), 64, 0.01);
  EXPECT_NEAR(top(R"("classname" "func_door" "angle" "-1" "spawnflags" "5")"),
              122, 0.01);
  EXPECT_NEAR(top(R"("classname" "func_plat")"), 6, 0.01);
  EXPECT_NEAR(top(R"("classname" "func_plat" "height" "20")"), 44, 0.01);
  EXPECT_NEAR(
      top(R"("classname" "func_train" "target" "A" } { "targetname" "a" "origin" "0 0 99")"),
      163, 0.01);
  EXPECT_EQ(WithEntity(R"("classname" "func_door" "angle" "90")")
                .solids->submodels()
                .at(0)
                .travel,
            (Vec3f{0, 58, 0}));
}

TEST(Bsp, AJumpPadThrowsToItsTargetAsTheApex) {
  const Map map = WithEntity(
      R"("classname" "trigger_push" "target" "t" } { "targetname" "t" "origin" "232 32 432")");
  EXPECT_EQ(map.solids->jump_pads().at(0).velocity, (Vec3f{100, 0, 800}));
  EXPECT_EQ(map.solids->volumes().contents(), BitOf(solids::VolumeKind::kPush));
  EXPECT_TRUE(
      WithEntity(R"("classname" "trigger_push")").solids->volumes().empty());
}

TEST(Bsp, TheWorldspawnSetsGravityAndWhetherSoupsCollide) {
  const std::string bytes = Bytes(SmallLevel());
  EXPECT_NEAR(Drop(*ParseBspMap(bytes), 0, 0).position.z, 0, 0.01);
  ASSERT_OK_AND_ASSIGN(
      const Map map,
      ParseBspMap(
          bytes,
          R"({ classname worldspawn PERPOLYCOLLISION 1 gravity 200x })"));
  EXPECT_NEAR(Drop(map, 0, 0).position.z, 50, 0.01);
  EXPECT_EQ(map.solids->rules().gravity, (Vec3f{0, 0, -200}));
}

TEST(Bsp, ABrushWithoutBoundsGetsBevelsAndAnOpenOneIsRefused) {
  bsp::File file = SmallLevel();
  file.planes[5] = {{0.6F, 0, 0.8F}, 0};
  EXPECT_NEAR(ParseBspMap(Bytes(file))->solids->bounds().maxs.z, 999 * 0.75,
              0.01);
  file.brushes[0].sides.count = 5;
  EXPECT_TRUE(FailsWith(ParseBspMap(Bytes(file)), "brush 0 is not closed"));
  file.brushes[0].sides.count = 0;
  EXPECT_TRUE(ParseBspMap(Bytes(file))->solids->solids().empty());
}

TEST(Bsp, ADamagedFileIsRefusedOrAnswers) {
  const std::string sound = Bytes(SmallLevel(
      R"({ classname worldspawn perPolyCollision 1 } { classname func_door model *1 })"));
  int refused = 0;
  for (size_t i = 0; i < sound.size(); ++i) {
    EXPECT_FALSE(ParseBspMap(sound.substr(0, i)).ok()) << i;
    for (const char byte : {'\0', '\2', '\x7F', '\xFF'}) {
      std::string damaged = sound;
      damaged[i] = byte;
      const absl::StatusOr<Map> map = ParseBspMap(damaged);
      refused += !map.ok();
      EXPECT_TRUE(!map.ok() || Drop(*map, 130, 30).time <= 1) << i;
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(Entities, FollowTheGamesRules) {
  ASSERT_OK_AND_ASSIGN(
      const auto entities,
      ParseEntities(
          "// a\r{ /* } */ \"a\" \"}\" \"N\" \"+1\" n 2 v \"1 2\"\r\n}"));
  EXPECT_EQ(entities.at(0).Text("A"), "}");
  EXPECT_EQ(entities.at(0).Number("n"), 1);
  EXPECT_EQ(entities.at(0).Text("n"), "2");
  EXPECT_EQ(entities.at(0).Vector("v"), (Vec3f{1, 2, 0}));
  EXPECT_TRUE(FailsWith(ParseEntities("{\n a b\n"), "line 3: a } is missing"));
  EXPECT_TRUE(FailsWith(ParseEntities("{ a }"), "no value"));
  EXPECT_TRUE(FailsWith(ParseEntities("{ }\n/* { }"), "line 2: expected a {"));
}

TEST(Patches, AreRefinedUntilTheyBulgeLessThan16) {
  const auto facets = [](double bulge) {
    std::vector<Vec3d> points;
    for (const double y : {0, 50, 100}) {
      points.insert(points.end(), {{0, y, 0}, {50, y, 2 * bulge}, {100, y, 0}});
    }
    return PatchFacets(points, 3, 3);
  };
  EXPECT_EQ(facets(15.9)->size(), 1U);
  EXPECT_EQ(facets(16)->size(), 2U);
  EXPECT_EQ(facets(64)->size(), 4U);
  EXPECT_TRUE(FailsWith(facets(1e8), "limit of 257"));
  EXPECT_TRUE(
      FailsWith(PatchFacets(std::vector<Vec3d>(12), 4, 3), "must be odd"));
}

TEST(Patches, ABulgeOfAbout16IsRoundedAsInTheEngine) {
  // OpenArena's `suspended` has a cone that the engine halves, and that double
  // precision would not. This is the engine's answer on it.
  HULLCAST_REQUIRE_DATA(test::OpenArenaPath());
  ASSERT_OK_AND_ASSIGN(const auto sources, FindMaps({test::OpenArenaPath()}));
  ASSERT_OK_AND_ASSIGN(
      const Map map,
      Load(*std::ranges::find(sources, "suspended", &MapSource::name)));
  const Vec3f point = {842.7566F, -977.4753F, 1002.1257F};
  const Vec3f normal = {0.936969F, -0.274168F, -0.216613F};
  const Result result =
      trace::TraceIn(*map.solids, {point + normal * 5, normal * -20, 1},
                     {.acceleration = Vec3f{}});
  EXPECT_TRUE(IsNear(result.position, point));
  EXPECT_TRUE(IsNear(result.normal, normal));
}

TEST(Packages, TheLastInAFolderWinsAndEntFilesReplaceEntities) {
  const test::ScratchFolder folder;
  const std::string bytes = Bytes(SmallLevel());
  const auto world = [](int gravity) {
    return absl::StrCat("\xEF\xBB\xBF{ classname worldspawn gravity ", gravity,
                        " }");
  };
  const auto gravity = [](const std::filesystem::path& path) {
    return -LoadMap(path).value().solids->rules().gravity->z;
  };
  WriteZip(folder.path() / "a.pk3",
           {{"maps/one.bsp", bytes}, {"other/two.bsp", ""}});
  WriteZip(folder.path() / "sounds.pk3", {{"a.wav", "a"}});
  EXPECT_EQ(gravity(folder.path()), 800);
  WriteZip(folder.path() / "B.dpk",
           {{"MAPS\\One.BSP", bytes}, {"maps/one.ent", world(1)}});
  EXPECT_EQ(gravity(folder.path()), 1);
  const auto loose = folder.Write("c.pk3dir/Maps/one.bsp", bytes);
  folder.Write("c.pk3dir/Maps/ONE.ent", world(2));
  EXPECT_EQ(gravity(folder.path()), 2);
  EXPECT_EQ(gravity(loose), 2);
  folder.Write("d.dpkdir/maps/one.bsp", bytes);
  folder.Write("d.dpkdir/maps/one.ent", "");
  EXPECT_EQ(gravity(folder.path()), 800);
  EXPECT_TRUE(FailsWith(LoadMap(folder.Write("e.pk3", "no zip")),
                        "e.pk3: cannot open it"));
}

constexpr char kSquare[] = "v 0 0 0\nv 9 0 0\nv 9 9 0\nv 0 9 0\nf 1 2 3 4\n";

TEST(Obj, IsTheSameHoweverItWasSaved) {
  ASSERT_OK_AND_ASSIGN(const Map map, mesh::ParseObj(kSquare));
  EXPECT_FALSE(map.solids->rules().gravity.has_value());
  for (const auto& [from, to] :
       {std::pair("\n", "\r\n"),
        {"\n", "\r"},
        {"\n", " # v\n\n  "},
        {" ", "\t "},
        {"f 1 2 3", "vn 0 0 1\nf -4//1 -3//1 \\\n-2//1"},
        {"f 1", "mtllib walls\\\nf 1"},
        {"f 1", "mtllib walls \\\nfloors\nf 1"},
        {" 9", " \f9"},
        {"9", "0x9"},
        {"9", "+0.9e1"}}) {
    EXPECT_EQ(
        mesh::ParseObj(absl::StrReplaceAll(kSquare, {{from, to}})).value().hash,
        map.hash)
        << to;
  }
}

TEST(Obj, RefusesWhatWouldLeaveAHole) {
  const auto with = [](const char* line) {
    return mesh::ParseObj(absl::StrCat(kSquare, line));
  };
  EXPECT_TRUE(FailsWith(with("v 1,5 2 3"), "line 6: \"1,5\" is no coordinate"));
  EXPECT_TRUE(FailsWith(with("v nan 2 3"), "no coordinate"));
  EXPECT_TRUE(FailsWith(with("v 1 2"), "at least three"));
  EXPECT_TRUE(FailsWith(with("F 1 2 3"), "no OBJ keyword"));
  EXPECT_TRUE(FailsWith(with("f1 2 3"), "no OBJ keyword"));
  EXPECT_TRUE(FailsWith(with("call walls.obj"), "`call` are not read"));
  EXPECT_TRUE(
      FailsWith(with("f 1 2 5"), "face 1 names a vertex that does not exist"));
  EXPECT_TRUE(FailsWith(with("f 0 1 2"), "does not exist"));
  EXPECT_TRUE(FailsWith(mesh::ParseObj("v 0 0 0"), "no faces"));
}

TEST(Obj, AConcaveFaceLeavesItsNotchOpen) {
  for (const char* face : {"f 1 2 3 4", "f 2 3 4 1", "f 4 3 2 1"}) {
    const Map map = *mesh::ParseObj(
        absl::StrCat("v -1 0 0\nv 0 5 0\nv 1 0 0\nv 0 90 0\n", face));
    EXPECT_EQ(Drop(map, 0, 2).outcome, Outcome::kClear) << face;
    EXPECT_EQ(Drop(map, 0, 6).outcome, Outcome::kHit) << face;
  }
}

TEST(Obj, NothingLeaksThroughSharedEdgesOrCorners) {
  trace::Random random(1);
  for (int i = 0; i < 100; ++i) {
    const Vec3f centre = random.Vector(5000);
    std::vector<Vec3f> corners;
    std::string text;
    for (int n = 0; n < 6; ++n) {
      Vec3f corner = centre + random.Vector(20);
      corner[n % 3] += n < 3 ? 100 : -100;
      corners.push_back(corner);
      absl::StrAppendFormat(&text, "v %.9g %.9g %.9g\n", corner.x, corner.y,
                            corner.z);
    }
    text +=
        "f 1 2 3\nf 1 2 6\nf 1 5 3\nf 1 5 6\nf 4 2 3\nf 4 2 6\nf 4 5 3\nf 4 5 "
        "6\n";
    const Map octahedron = *mesh::ParseObj(text);
    for (int n = 0; n < 60; ++n) {
      const Vec3f edge = corners[(n + 1) % 6] - corners[n % 6];
      const Vec3f way =
          corners[n % 6] - centre + edge * (n < 6 ? 0 : random.Between(0, 1));
      ASSERT_EQ(trace::TraceIn(*octahedron.solids, {centre, way, 2},
                               {.acceleration = Vec3f{}})
                    .outcome,
                Outcome::kHit);
    }
  }
}

TEST(Arena, ItsPillarFacesOutward) {
  const Result result =
      trace::TraceIn(trace::Arena(), {{0, -640, 300}, {900, 0, 0}, 1});
  EXPECT_EQ(result.solid.kind, solids::SolidKind::kPatch);
  EXPECT_NEAR(result.position.x, 288, 1);
}

}  // namespace
}  // namespace hullcast::maps
