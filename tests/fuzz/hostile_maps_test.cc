// Files that ask for far more than their size suggests, and what fuzzing found.

#include <sys/resource.h>
#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "core/maps/catalog.h"
#include "core/maps/files.h"
#include "core/maps/planar/image.h"
#include "core/maps/planar/shapes.h"
#include "gtest/gtest.h"
#include "tests/fuzz/mesh_samples.h"
#include "tests/fuzz/samples.h"
#include "tests/support/files.h"
#include "tests/support/maps.h"
#include "tests/support/status.h"
#include "tests/trace/levels.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;
using test::FailsWith;

std::string Repeated(absl::string_view text, int count) {
  std::string whole;
  for (int i = 0; i < count; ++i) whole.append(text.data(), text.size());
  return whole;
}

class HostileMaps : public testing::Test {
 protected:
  // A refusal that took more than this would be no protection.
  static void SetUpTestSuite() {
    constexpr rlimit kCpuSeconds = {120, 120};
    ASSERT_EQ(setrlimit(RLIMIT_CPU, &kCpuSeconds), 0);
#ifndef __SANITIZE_ADDRESS__  // It reserves terabytes.
    constexpr rlimit kBytes = {400 << 20, 400 << 20};
    ASSERT_EQ(setrlimit(RLIMIT_DATA, &kBytes), 0);
#endif
  }

  absl::StatusOr<Map> Open(const fs::path& name, absl::string_view bytes) {
    return LoadMap(folder.Write(name, bytes));
  }

  // A fuzz target's first sample, with text replaced in all its files.
  absl::StatusOr<Map> OpenSample(absl::string_view name, absl::string_view from,
                                 absl::string_view to) {
    const fuzz::MapTarget target = fuzz::FindTarget(name);
    const fuzz::Sample& sample = target.samples.front();
    for (size_t i = 0; i < sample.size(); ++i) {
      folder.Write(target.files[i],
                   absl::StrReplaceAll(sample[i], {{from, to}}));
    }
    return LoadMap(folder.path() / target.files.front());
  }

  absl::StatusOr<Map> OpenLevel(absl::string_view entities) {
    return Open("a.bsp", Bytes(SmallLevel(absl::StrCat(kWorld, entities))));
  }

  test::ScratchFolder folder;
};

TEST_F(HostileMaps, PipesAndLoopsInAFolderAreRefusedByName) {
  for (const std::string name :
       {"a.bsp", "a.pk3", "a.obj", "a.wkt", "a.json", "a.yaml", "a.battle",
        "a.glb", "a.stl", "a.ply", "a.fbx", "a.tri", "a.mesh", "a.bt",
        "a.hullcast"}) {
    const fs::path path = folder.path() / name;
    ASSERT_EQ(mkfifo(path.c_str(), S_IRUSR), 0);
    EXPECT_TRUE(FailsWith(LoadMap(folder.path()), name + ": is a pipe"));
    fs::remove(path);
    fs::create_symlink(name, path);
    EXPECT_TRUE(FailsWith(LoadMap(folder.path()), name + ": cannot read it"));
    fs::remove(path);
  }
  fs::create_directory_symlink(".", folder.path() / "again");
  folder.Write("a.wkt", "POINT(1 2)");
  EXPECT_OK(LoadMap(folder.path()));
}

TEST_F(HostileMaps, AVastFileIsNotRead) {
  const fs::path path = folder.Write("a.wkt", "");
  fs::resize_file(path, kMaxFileBytes + 1);
  EXPECT_TRUE(FailsWith(LoadMap(path), "limit for a file is 536870912"));
  for (const char* name : {"a.obj", "a.glb", "a.stl", "a.ply", "a.tri"}) {
    const fs::path mesh = folder.Write(name, "");
    fs::resize_file(mesh, size_t{1} << 31);
    EXPECT_TRUE(FailsWith(LoadMap(mesh), "limit for a file is 2147483647"));
  }
  fs::resize_file(folder.path() / "a.tri", size_t{36} * 20'000'001);
  EXPECT_TRUE(FailsWith(LoadMap(folder.path() / "a.tri"), "limit of 20000000"));
}

TEST_F(HostileMaps, RunningOutOfMemoryIsAnError) {
  const auto load = [](const ReadOptions&) -> absl::StatusOr<Map> {
    throw std::bad_alloc();
  };
  EXPECT_TRUE(FailsWith(Load({.name = "a", .origin = "a.obj", .load = load}),
                        "a.obj: needs more memory"));
}

TEST_F(HostileMaps, ZipBombsAreNotUnpacked) {
  const fs::path bomb = folder.path() / "bomb.pk3";
  const std::string zeros(33 << 20, '\0');
  WriteZip(bomb, {{"maps/a.bsp", zeros}, {"maps/a.ent", zeros}});
  EXPECT_TRUE(FailsWith(FindMaps({bomb}), "limit of 67108864 bytes"));

  std::vector<std::pair<std::string, std::string>> entries(1025);
  for (size_t i = 0; i < entries.size(); ++i) {
    entries[i].first = absl::StrCat("maps/", i, ".bsp");
  }
  const fs::path crowd = folder.path() / "crowd.pk3";
  WriteZip(crowd, entries);
  EXPECT_TRUE(FailsWith(FindMaps({crowd}), "limit for an archive is 1024"));

  fs::remove(crowd);
  entries.resize(17'000);
  for (size_t i = 1024; i < entries.size(); ++i) {
    entries[i].first = absl::StrCat("sounds/", i);
  }
  WriteZip(crowd, entries);
  EXPECT_TRUE(FailsWith(FindMaps({crowd}), "1024 maps among 17000 entries"));
}

TEST_F(HostileMaps, ASmallBspBuysLittleWork) {
  constexpr char kLimit[] = "steps of work for a file of its size";
  // Two patches that each refine to 257 by 257 points, and block nothing.
  bsp::File file = SmallLevel();
  file.shaders[0].contents = 0;
  file.vertices.clear();
  for (const float y : {-1, 0, 1}) {
    for (const float x : {-1, 0, 1}) {
      file.vertices.push_back({Vec3f{x, y, x * x + y * y + x * y} * 1e6F, {}});
    }
  }
  file.surfaces.assign(2,
                       {0, 0, bsp::SurfaceType::kPatch, {0, 9}, {}, {}, 3, 3});
  file.models[0].surfaces.count = file.leaves[0].leaf_surfaces.count = 2;
  file.leaf_surfaces = {0, 1};
  EXPECT_TRUE(FailsWith(Open("a.bsp", Bytes(file)), kLimit));

  // Every train reads the whole of its target.
  EXPECT_TRUE(FailsWith(
      OpenLevel(absl::StrCat(
          " { targetname t a ", std::string(1 << 20, 'a'), " }",
          Repeated(" { classname func_train model *1 target t }", 1000))),
      kLimit));
  EXPECT_TRUE(
      FailsWith(OpenLevel(std::string(8 << 20, ' ')), "limit is 8388608"));
}

TEST_F(HostileMaps, ABrushHasALimitOfSides) {
  bsp::File file = SmallLevel();
  file.sides.resize(513, file.sides.front());
  file.brushes[0].sides.count = 513;
  EXPECT_TRUE(
      FailsWith(Open("a.bsp", Bytes(file)), "513 sides; the limit is 512"));
}

TEST_F(HostileMaps, ShapesHaveLimits) {
  EXPECT_OK(Open("a.wkt", "POINT(1e300 0)"));
  EXPECT_TRUE(FailsWith(Open("a.wkt", "POINT(2e300 0)"), "than 1e+300"));
  EXPECT_TRUE(FailsWith(
      Open("a.geojson", R"({"type":"Point","coordinates":[2e300,0]})"),
      "than 1e+300"));
  const std::string collections =
      Repeated(R"({"type":"GeometryCollection","geometries":[)", 34) +
      Repeated("]}", 34);
  EXPECT_TRUE(FailsWith(Open("a.geojson", collections), "limit of 32"));

  Shapes shapes;
  shapes.StartFeature("");
  EXPECT_TRUE(
      FailsWith(shapes.AddLine(std::vector<Point2>(bezier::kMaxSegments + 2)),
                "limit of 8388608 segments"));
}

TEST_F(HostileMaps, DoorsAndPadsMoveByFiniteAmounts) {
  EXPECT_TRUE(FailsWith(OpenLevel(" { classname func_door model *1 lip nan }"),
                        "entity 1: travel"));
  EXPECT_TRUE(
      FailsWith(OpenLevel(R"( { classname trigger_push model *1 target t }
                                      { targetname t origin "inf 0 99" })"),
                "entity 1: throw"));
}

TEST_F(HostileMaps, ANulMayOnlyEndAnEntFile) {
  folder.Write("a.ent", std::string(kWorld) + '\0');
  EXPECT_OK(OpenLevel(""));
  folder.Write("a.ent", std::string(kWorld) + '\0' + "{ classname func_door }");
  EXPECT_TRUE(FailsWith(OpenLevel(""), "has a NUL byte"));
}

TEST_F(HostileMaps, AMeshIsCountedBeforeItIsBuilt) {
  const std::string face = "f" + Repeated(" 1", 1002) + "\n";
  EXPECT_TRUE(FailsWith(Open("a.obj", Repeated(face, 20'001)),
                        "limit of 20000000 triangles"));
  EXPECT_TRUE(FailsWith(Open("a.obj", "f" + Repeated(" 1", 1025)),
                        "1025 corners; the limit is 1024"));
  EXPECT_TRUE(FailsWith(Open("a.obj", "v 0 0 1.1e9"), "limit of 1e9"));
}

TEST_F(HostileMaps, CountsInAHeaderAreNotTrusted) {
  using fuzz::Packed;
  EXPECT_TRUE(FailsWith(Open("a.mesh", "AWMH" + Packed({1U, ~0U, ~0U})),
                        "its header says"));
  EXPECT_TRUE(FailsWith(Open("a.stl", std::string(80, ' ') + Packed({~0U})),
                        "its header says"));
  EXPECT_TRUE(FailsWith(OpenSample("ply", "vertex 4", "vertex 4000000000"),
                        "cut short"));
  EXPECT_TRUE(FailsWith(OpenSample("ply", "3 0 1 2", "4000000000 0 1 2"),
                        "the limit is 1024"));
  EXPECT_OK(OpenSample("ply", "comment", "element air 4000000000\ncomment"));
  EXPECT_TRUE(
      FailsWith(OpenSample("gltf", R"("count":6)", R"("count":2000000001)"),
                "does not fit"));
  EXPECT_TRUE(FailsWith(OpenSample("glb", Packed({60U}), Packed({68U})),
                        "runs past its end"));
}

TEST_F(HostileMaps, InstancesAreCountedBeforeTheyAreBuilt) {
  const auto instances = [&](int count, int corners) {
    return Open("a.glb", fuzz::Glb(absl::StrCat(R"({"asset":{"version":"2.0"},
        "scenes":[{"nodes":[0]}], "nodes":[{"mesh":0,"extensions":
          {"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":1}}}}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
        "buffers":[{"byteLength":36000}],
        "bufferViews":[{"buffer":0,"byteLength":36000}],
        "accessors":[
          {"bufferView":0,"componentType":5126,"type":"VEC3","count":)",
                                                corners, R"(},
          {"componentType":5126,"type":"VEC3","count":)",
                                                count, "}]}"),
                                   std::string(36'000, '\0')));
  };
  EXPECT_TRUE(
      FailsWith(instances(20'001, 3000), "limit of 20000000 triangles"));
  EXPECT_TRUE(FailsWith(
      OpenSample("dae", "</node>", R"(<instance_node url="#n"/></node>)"),
      "room.dae"));
}

TEST_F(HostileMaps, LayersBuyLittleWork) {
  folder.Write("b.obj",
               absl::StrCat("o ", std::string(1 << 20, 'a'), "\nf 1 1 1"));
  const auto layers = [&](int count, int length) {
    return Open(
        "a.hullcast",
        "version: 1\nsource: b.obj\nlayers:\n" +
            Repeated("- match: '" + Repeated("*a", length) + "b'\n", count));
  };
  EXPECT_TRUE(FailsWith(layers(1025, 1), "limit of 1024"));
  EXPECT_TRUE(FailsWith(layers(1, 2000), "steps of work"));
}

TEST_F(HostileMaps, DeepNestingIsRefused) {
  EXPECT_TRUE(FailsWith(OpenSample("gltf", R"("scene":0)",
                                   R"("extras":)" + Repeated("[", 100'000) +
                                       Repeated("]", 100'000)),
                        "limit of 256"));
  const std::string brackets(1'000'000, '[');
  EXPECT_TRUE(FailsWith(Open("a.json", "{\"coordinates\":" + brackets),
                        "limit of 256"));
  EXPECT_OK(OpenSample("geojson", "wall", "\\\"" + brackets));
  EXPECT_TRUE(FailsWith(Open("a.battle", brackets), "limit of 250000"));
  EXPECT_TRUE(FailsWith(Open("a.battle", Repeated("- ", 1000)), "64 deep"));
  EXPECT_TRUE(FailsWith(OpenSample("ros", "0.05", brackets), "YAML is 65536"));
  EXPECT_TRUE(
      FailsWith(OpenSample("ros", "0.05", Repeated("[", 9000)), "64 deep"));
}

TEST_F(HostileMaps, AliasesInARosMapAreCountedInFull) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 60; ++i) {
    absl::StrAppend(&bomb, "a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1,
                    "]\n");
  }
  EXPECT_TRUE(FailsWith(OpenSample("ros", "negate: 0", bomb),
                        "limit of 4000000 values"));
}

TEST_F(HostileMaps, ABattleCannotRepeatItsWorkWithoutEnd) {
  const auto battle = [&](absl::string_view from, absl::string_view to) {
    return OpenSample("battle", from, to);
  };
  EXPECT_TRUE(FailsWith(battle("[game", "[game" + Repeated(", game", 256)),
                        "limit of 256 folders"));
  EXPECT_TRUE(
      FailsWith(battle("game", Repeated("a/", 3000)), "limit of 4096 bytes"));
  EXPECT_TRUE(FailsWith(battle("BLANKS]", Repeated("BLANKS, ", 300) + "]"),
                        "data sets; the limit is 256"));

  EXPECT_TRUE(
      FailsWith(battle("width: 2, length: 2", "width: 100, length: 100"),
                "header says 2 by 2"));
  folder.Write("game/MAPS/BARN.MAP", std::string{100, 100, 64} +
                                         std::string(4 * 100 * 100 * 64, '\0'));
  EXPECT_TRUE(FailsWith(
      Open("a.battle",
           "data: game\nterrain: FARM\nsize: [100, 100, 64]\nblocks:\n" +
               Repeated("- {name: BARN, at: [0, 0, 0]}\n", 20)),
      "limit of 8000000 tiles"));
}

TEST_F(HostileMaps, ABattlesFilesAreCountedBeforeTheyAreUsed) {
  ASSERT_OK(OpenSample("battle", "game", "game"));
  const auto blocks = [&](int count) {
    return Open("a.battle",
                "data: game\nterrain: FARM\nsize: [2, 2, 64]\nblocks:\n" +
                    Repeated("- {name: BARN, at: [0, 0, 0]}\n", count));
  };
  EXPECT_OK(blocks(2000));
  EXPECT_TRUE(FailsWith(blocks(2001), "blocks is over the limit of 2000"));
  folder.Write("game/TERRAIN/BLANKS.MCD",
               std::string(size_t{62} * 65'535, '\0'));
  EXPECT_TRUE(FailsWith(blocks(1), "limit of 65534 records"));
  EXPECT_TRUE(FailsWith(Open("a.battle", std::string((32 << 20) + 1, ' ')),
                        "limit for YAML is 33554432"));
}

TEST_F(HostileMaps, DamageToAPngIsSeen) {
  const auto decode = [](absl::string_view bytes) {
    return DecodeImage(bytes, [](Pixel) { return false; });
  };
  // One white pixel, and a chunk that makes white transparent.
  const std::string transparent = absl::HexStringToBytes(
      "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55"
      "0000000274524e5300ff5b9122b50000000a49444154789c63f80f0001010100b1"
      "38f6140000000049454e44ae426082");
  for (const std::string& sound :
       {fuzz::FindTarget("ros").samples.back().back(), transparent}) {
    ASSERT_OK(decode(sound));
    constexpr size_t kEndChunkBytes = 12;
    for (size_t i = 0; i + kEndChunkBytes < sound.size(); ++i) {
      std::string damaged = sound;
      damaged[i] ^= 0x40;
      EXPECT_FALSE(decode(damaged).ok()) << i;
    }
  }
  // A header for 30,000 by 30,000 pixels, and the start of their chunk.
  EXPECT_TRUE(FailsWith(decode(absl::HexStringToBytes(
                            "89504e470d0a1a0a0000000d49484452000075300000753008"
                            "00000000434ca7660000000949444154")),
                        "limit of 268435456 cells"));
}

}  // namespace
}  // namespace hullcast::maps
