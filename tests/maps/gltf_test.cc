#include <string>

#include "tests/fuzz/mesh_samples.h"
#include "tests/maps/map_test.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;
using fuzz::Packed;

class Gltf : public MapTest {
 protected:
  absl::StatusOr<Map> With(const Edits& edits) {
    return LoadMap(WriteSample("gltf", edits));
  }

  // The sample, with `bytes` as the third bufferView, and one more accessor.
  absl::StatusOr<Map> WithData(const std::string& bytes,
                               const std::string& accessor, Edits edits) {
    folder.Write("more data.bin", bytes);
    edits.insert(
        edits.end(),
        {{R"("SCALAR"})", R"("SCALAR"},)" + accessor},
         {":12}]", absl::StrCat(R"(:12},{"buffer":1,"byteLength":)",
                                bytes.size(), "}]")},
         {":60}]",
          absl::StrCat(R"(:60},{"uri":"more%20data.bin","byteLength":)",
                       bytes.size(), "}]")}});
    return With(edits);
  }

  absl::StatusOr<Map> Requiring(const std::string& extension) {
    return With({{R"("scene":0,)", absl::StrCat(R"("extensionsRequired":[")",
                                                extension, R"("],)")}});
  }
};

TEST_F(Gltf, NodesShareMeshesAndAMirrorKeepsTheFront) {
  ASSERT_OK_AND_ASSIGN(
      const Map map,
      With({{R"("nodes":[0])", R"("nodes":[0,2,3])"}, {"0,1]}],", R"(0,1]},
             {"name":"turned","mesh":0,"rotation":[0,0,1,1],"translation":[0,0,5]},
             {"mesh":0,"scale":[-1,1,1]}],)"}}));
  const Triangles triangles = TrianglesOf(map);
  ASSERT_EQ(triangles.size(), 6);
  EXPECT_EQ(triangles[2],
            (solids::Triangle{{{0, 0, 5}, {0, 4, 5}, {-4, 4, 5}}}));
  EXPECT_EQ(triangles[4],
            (solids::Triangle{{{0, 0, 0}, {-4, 4, 0}, {-4, 0, 0}}}));
  EXPECT_EQ(Met(map, Ray(map, {3, 1, 9}, {3, 1, -9})), "floor/stone");
  EXPECT_EQ(Met(map, Ray(map, {-1, 3, 9}, {-1, 3, -9})), "turned/stone");
  EXPECT_EQ(Met(map, Ray(map, {-3, 1, -9}, {-3, 1, 9})), "slab/stone");
}

TEST_F(Gltf, ReadsFansAndStrips) {
  const Triangles room = Room();
  const auto [a, b, c] = room[0];
  const Vec3f d = room[1][2];
  EXPECT_EQ(TrianglesOf(*With({{R"("indices":1,)", ""}, {":4}", ":6}"}})),
            (Triangles{{b, c, a}, {c, d, a}}));
  EXPECT_EQ(TrianglesOf(*With({{R"("indices":1,)", ""}, {":4}", ":5}"}})),
            (Triangles{{a, b, c}, {b, d, c}}));
}

TEST_F(Gltf, ReadsQuantizedSparseAndMorphedPositions) {
  const Edits third = {{R"("POSITION":0)", R"("POSITION":2)"}};
  ASSERT_OK_AND_ASSIGN(
      const Map quantized,
      WithData(Packed<int8_t>({0, 0, 0, 127, 0, 0, 127, -128, 0, 0, 0, 0}),
               R"({"bufferView":2,"componentType":5120,"normalized":true,
                   "count":4,"type":"VEC3"})",
               third));
  EXPECT_EQ(TrianglesOf(quantized),
            (Triangles{{{{0, 0, 0}, {2, 0, 0}, {2, -2, 0}}}}));

  const std::string bytes = Packed<uint32_t>({1}) + Packed<float>({6, 0, 0});
  constexpr char kSparse[] = R"("componentType":5126,"count":4,"type":"VEC3",
      "sparse":{"count":1,"indices":{"bufferView":2,"componentType":5125},
                "values":{"bufferView":2,"byteOffset":4}}})";
  Triangles moved = Room();
  moved[0][1].x = 12;
  EXPECT_EQ(TrianglesOf(*WithData(
                bytes, absl::StrCat(R"({"bufferView":0,)", kSparse), third)),
            moved);
  moved[0][1].x = 14;
  EXPECT_EQ(
      TrianglesOf(*WithData(
          bytes, absl::StrCat("{", kSparse),
          {{":4}]", R"(:4,"targets":[{"POSITION":2}]}],"weights":[0.5])"}})),
      moved);
}

TEST_F(Gltf, ReadsInstancesEvenIfTheirExtensionIsNotRequired) {
  ASSERT_OK_AND_ASSIGN(
      const Map map,
      WithData(
          Packed<float>({0, 0, 0, 0, 0, 10}),
          R"({"bufferView":2,"componentType":5126,"count":2,"type":"VEC3"})",
          {{R"("mesh":0,)", R"("mesh":0,"extensions":{
                 "EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":2}}},)"}}));
  EXPECT_EQ(map.solids->facet_count(), 4);
  EXPECT_EQ(map.solids->bounds(), (Box3f{{0, 0, 0}, {8, 8, 22}}));
}

TEST_F(Gltf, RefusesARequiredExtensionByName) {
  for (const char* name : {"KHR_draco_mesh_compression",
                           "EXT_meshopt_compression", "ACME_new_shapes"}) {
    EXPECT_TRUE(FailsWith(Requiring(name), absl::StrCat("requires ", name)));
  }
  EXPECT_OK(Requiring("KHR_texture_basisu"));
  EXPECT_OK(Requiring("KHR_mesh_quantization"));
}

TEST_F(Gltf, RefusesWhatTheLibraryWouldPassOver) {
  const std::array<std::string, 3> cases[] = {
      {"[-2,0,0]", "[-2,0]", "nodes.translation must be 3 numbers"},
      {"[-2,0,0]", R"([-2,"0",0])", "nodes.translation must be"},
      {R"("mesh":0)", R"("mesh":"0")", "nodes.mesh must be"},
      {R"("mesh":0)", R"("mesh":1)", "mesh 1 does not exist"},
      {R"("mesh":0)", R"("mesh":0,"skin":0)", "\"floor\" is posed by a skel"},
      {R"("mesh":0)", R"("mesh":0,"children":[0])", "in the scene twice"},
      {R"("children":[1])", R"("children":[1,7])", "node 7 does not exist"},
      {R"("indices":1)", R"("indices":-1)", "indices must be"},
      {R"("mode":4})", R"("mode":4},{"indices":1})", "'attributes'"},
      {R"("count":6)", R"("count":5)", "whole triangles"},
      {R"("count":4)", R"("count":3)", "vertex that does not exist"},
      {R"("count":4)", R"("count":5)", "does not fit in bufferView 0"},
      {R"("bufferView":0,)", "", "no bufferView"},
      {":60}", ":64}", "size mismatch"},
      {R"("2.0")", R"("1.0")", "not glTF 2"}};
  for (const auto& [from, to, error] : cases) {
    EXPECT_TRUE(FailsWith(With({{from, to}}), error));
  }
}

TEST_F(Gltf, NeedsNoImages) {
  EXPECT_OK(With({{R"("scene":0,)", R"("images":[{"uri":"../gone.png"},
                   {"uri":"data:image/png;base64,AAAA"}],)"}}));
}

TEST_F(Gltf, ReadsNothingOutsideItsFolder) {
  const fs::path outer = WriteSample("gltf");
  const std::string text = fuzz::FindTarget("gltf").samples[0][0];
  const auto naming = [&](const std::string& uri) {
    return LoadMap(folder.Write(
        "room/a.gltf", absl::StrReplaceAll(text, {{"room.bin", uri}})));
  };
  const fs::path inner = folder.path() / "room";
  fs::create_directories(inner / "data");
  fs::create_symlink("../room.bin", inner / "link.bin");
  fs::create_directory_symlink("..", inner / "up");
  for (const std::string& uri : std::vector<std::string>{
           "../room.bin", "%2e%2e/room.bin", "../gone.bin", "link.bin",
           "up/room.bin", folder.path() / "room.bin"}) {
    EXPECT_TRUE(FailsWith(naming(uri), "is outside the folder")) << uri;
  }
  EXPECT_TRUE(FailsWith(naming("room.bin"), "buffer room.bin: cannot read"));
  fs::copy_file(folder.path() / "room.bin", inner / "data/room.bin");
  EXPECT_OK(naming("data/room.bin"));
  // A link to a file stands for the file, where it really is.
  fs::create_symlink(outer, inner / "b.gltf");
  EXPECT_OK(LoadMap(inner / "b.gltf"));
}

}  // namespace
}  // namespace hullcast::maps
