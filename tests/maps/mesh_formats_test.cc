// What holds for every mesh format.

#include <csignal>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "assimp/Exporter.hpp"
#include "assimp/Importer.hpp"
#include "assimp/postprocess.h"
#include "assimp/scene.h"
#include "core/maps/files.h"
#include "core/maps/mesh/child_process.h"
#include "gmock/gmock.h"
#include "tests/maps/map_test.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;
using MeshFormats = MapTest;

struct Stated {
  const char* target;
  std::optional<UpAxis> up{};
  std::optional<Vec3f> gravity{};
};

// The DAE and the FBX are in half metres.
constexpr Stated kFormats[] = {{"gltf", UpAxis::kY, Vec3f{0, -9.81F, 0}},
                               {"glb", UpAxis::kY, Vec3f{0, -9.81F, 0}},
                               {"stl"},
                               {"ply"},
                               {"dae", UpAxis::kZ, Vec3f{0, 0, -19.62F}},
                               {"fbx", UpAxis::kZ, Vec3f{0, 0, -19.62F}},
                               {"tri", UpAxis::kZ, Vec3f{0, 0, -800}},
                               {"awpy", UpAxis::kZ, Vec3f{0, 0, -800}}};

TEST_F(MeshFormats, GiveTheSameTrianglesAndOnlyTheUpThatTheyState) {
  for (const auto& [target, up, gravity] : kFormats) {
    for (size_t i = 0; i < fuzz::FindTarget(target).samples.size(); ++i) {
      SCOPED_TRACE(absl::StrCat(target, " ", i));
      const fs::path path = WriteSample(target, {}, i);
      ASSERT_OK_AND_ASSIGN(const Map map, LoadMap(path));
      EXPECT_EQ(TrianglesOf(map), Room());
      EXPECT_EQ(map.solids->rules().up, up);
      EXPECT_EQ(map.solids->rules().gravity, gravity);
      for (const UpAxis flag : {UpAxis::kY, UpAxis::kZ}) {
        EXPECT_EQ(LoadMap(path, {.default_up = flag})->solids->rules().up,
                  up.value_or(flag));
      }
    }
  }
}

TEST_F(MeshFormats, AFileThatIsCutShortIsRefusedOrWhole) {
  for (const Stated& format : kFormats) {
    const fuzz::MapTarget target = fuzz::FindTarget(format.target);
    for (size_t i = 0; i < target.samples.size(); ++i) {
      const fs::path path = WriteSample(format.target, {}, i);
      const std::string& whole = target.samples[i][0];
      // Each try at these two starts a process, so only their ends are cut.
      const bool is_slow = target.name == "dae" || target.name == "fbx";
      for (size_t size = is_slow ? whole.size() - 60 : 0; size < whole.size();
           ++size) {
        // A .tri has no header, so one that ends with a triangle is sound.
        if (target.name == "tri" && size == sizeof(solids::Triangle)) continue;
        folder.Write(target.files[0], whole.substr(0, size));
        const absl::StatusOr<Map> map = LoadMap(path);
        EXPECT_TRUE(!map.ok() || TrianglesOf(*map) == Room())
            << target.name << " " << i << ", " << size << " bytes";
      }
    }
  }
}

TEST_F(MeshFormats, TextIsTheSameHoweverItWasSaved) {
  for (const char* target : {"stl", "ply"}) {
    const std::string clean = fuzz::FindTarget(target).samples[0][0];
    for (const std::string& saved :
         {absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
          absl::StrReplaceAll(clean, {{"\n", "\r"}}),
          absl::StrReplaceAll(clean, {{"\n", " \n\n "}, {" ", "\t "}}),
          absl::AsciiStrToUpper(clean), absl::StrCat(kByteOrderMark, clean),
          clean.substr(0, clean.size() - 1)}) {
      ASSERT_OK_AND_ASSIGN(
          const Map map,
          LoadMap(folder.Write(absl::StrCat("a.", target), saved)));
      EXPECT_EQ(TrianglesOf(map), Room()) << saved;
    }
  }
}

TEST_F(MeshFormats, DamageIsNamed) {
  const auto with = [&](const char* target, const char* from, const char* to) {
    return LoadMap(WriteSample(target, {{from, to}}));
  };
  EXPECT_TRUE(FailsWith(with("stl", "8.0", "8,0"), "line 12: \"8,0\" is no"));
  EXPECT_TRUE(FailsWith(with("stl", "8.0", "nan"), "face 1: the point (nan"));
  EXPECT_TRUE(
      FailsWith(with("ply", "0 2 3", "0 2 4"), "face 1 names a vertex"));
  EXPECT_TRUE(FailsWith(with("ply", "face 2", "face 1"), "more than its head"));
  EXPECT_TRUE(FailsWith(with("ply", "face 2", "tristrips 2"), "`tristrips`"));
  EXPECT_TRUE(FailsWith(with("ply", "float z", "float w"), "x, y and z"));
  EXPECT_TRUE(FailsWith(with("awpy", "H\1", "H\2"), "version 2"));
  EXPECT_TRUE(FailsWith(with("awpy", "AWMH", "mesh"), "not a map"));
  EXPECT_TRUE(FailsWith(with("dae", "Z_UP", "X_UP"), "`axes`"));
  EXPECT_OK(Serve("room.dae", "axes: [y, z, x]"));
}

TEST_F(MeshFormats, WhatAssimpWouldLeaveOutIsRefused) {
  for (const char* lost : {R"(<instance_geometry url="#gone"/>)",
                           R"(<instance_node url="#gone"/>)",
                           R"(<instance_node url="other.dae#n"/>)",
                           R"(<instance_geometry url="other.dae#g"/>)"}) {
    EXPECT_FALSE(LoadMap(WriteSample("dae", {{"</node>",
                                              absl::StrCat(lost, "</node>")}}))
                     .ok())
        << lost;
  }
  for (const char* lost : {R"(Geometry: 3, "Geometry::b", "Mesh" {
        })",
                           R"(Geometry: 3, "Geometry::b", "NurbsSurface" {
        })"}) {
    EXPECT_FALSE(
        LoadMap(WriteSample("fbx",
                            {{" Model: 2", absl::StrCat(lost, "\n Model: 2")},
                             {",1,2\n}", ",1,2\n C: \"OO\",3,2\n}"}}))
            .ok())
        << lost;
  }
}

TEST_F(MeshFormats, DaeThatAssimpWouldMisreadIsRefusedByName) {
  const auto with = [&](const Edits& edits) {
    return LoadMap(WriteSample("dae", edits));
  };
  const auto in_node = [&](const std::string& element) {
    return with({{"<scale>", element + "<scale>"}});
  };
  EXPECT_TRUE(FailsWith(in_node("<skew>45 0 1 0 1 0 0</skew>"), "<skew>"));
  EXPECT_TRUE(FailsWith(in_node("<rotate>0 0 0 9</rotate>"), "has no axis"));
  EXPECT_TRUE(FailsWith(in_node(R"(<asset><unit meter="1"/></asset>)"),
                        "its own <unit>"));
  EXPECT_TRUE(FailsWith(in_node("<asset><up_axis>Y_UP</up_axis></asset>"),
                        "its own <unit> or <up_axis>"));
  EXPECT_OK(in_node(R"(<asset><unit meter="0.50"/></asset>)"));
  EXPECT_TRUE(FailsWith(with({{"Z_UP", "Z"}}), "no <up_axis>"));
  EXPECT_TRUE(FailsWith(with({{R"( count="2")", ""}}), "no `count`"));
  EXPECT_TRUE(FailsWith(
      with({{"</geometry>", R"(</geometry><geometry id="g"></geometry>)"}}),
      "two geometries"));
  EXPECT_TRUE(FailsWith(with({{"<?xml", "\xFF\xFE<?xml"}}), "UTF-16"));
  Edits brep = {
      {"</geometry>", R"(</geometry><geometry id="h"><brep/></geometry>)"}};
  EXPECT_OK(with(brep));
  brep.emplace_back("</node>", R"(<instance_geometry url="#h"/></node>)");
  EXPECT_TRUE(FailsWith(with(brep), "<brep>"));
}

TEST_F(MeshFormats, AMatrixThatIsNotAffineIsRefused) {
  const auto dae = [&](const std::string& last_row) {
    return LoadMap(
        WriteSample("dae", {{"<scale>", "<matrix>1 0 0 0 0 1 0 0 0 0 1 0 " +
                                            last_row + "</matrix><scale>"}}));
  };
  EXPECT_OK(dae("0 0 0 1"));
  EXPECT_OK(dae("0 -1e-9 0 0,99999994"));
  EXPECT_TRUE(FailsWith(dae("5 0 0 1"), "<matrix> has the last row 5 0 0 1"));
  EXPECT_TRUE(FailsWith(dae("0 0 0 2"), "<matrix> has the last row 0 0 0 2"));
  EXPECT_TRUE(
      FailsWith(LoadMap(folder.Write("a.gltf", R"({"asset": {"version": "2.0"},
          "scenes": [{"nodes": [0]}],
          "nodes": [{"matrix": [1,0,0,5, 0,1,0,0, 0,0,1,0, 0,0,0,1]}]})")),
                "node 0: its matrix has the last row 5 0 0 1"));
}

TEST_F(MeshFormats, DaeIsTheSameHoweverItIsSpelt) {
  const auto hash = [&](const std::string& from, const std::string& to) {
    return LoadMap(WriteSample("dae", {{from, to}})).value().hash;
  };
  const auto plain = hash("Z_UP", "Z_UP");
  EXPECT_EQ(hash("Z_UP", "\n  Z_UP\n"), plain);
  EXPECT_EQ(hash("Z_UP", "z_up"), plain);
  EXPECT_EQ(hash("4 4 0 ", "4 4 0 <!-- last --> "), plain);
  EXPECT_EQ(hash("<scale>", "<rotate>0 0 2 90</rotate><scale>"),
            hash("<scale>", "<rotate>0 0 1 90</rotate><scale>"));
}

TEST_F(MeshFormats, AnEmptyFbxIsCalledEmpty) {
  EXPECT_TRUE(FailsWith(LoadMap(folder.Write("a.fbx", "")), "a.fbx: is empty"));
}

TEST_F(MeshFormats, FbxWithADanglingConnectionIsRefused) {
  for (const std::string ends : {"9,2", "1,9"}) {
    EXPECT_TRUE(FailsWith(
        LoadMap(WriteSample("fbx",
                            {{",1,2\n}", ",1,2\n C: \"OO\"," + ends + "\n}"}})),
        "object for connection does not exist"));
  }
}

TEST_F(MeshFormats, FbxWhoseLastPolygonHasNoEndIsRefused) {
  constexpr char kCause[] = "is not ended by a negative index";
  EXPECT_TRUE(
      FailsWith(LoadMap(WriteSample("fbx", {{"2,-4", "2,3"}})), kCause));
  EXPECT_TRUE(FailsWith(LoadMap(WriteSample("fbx", {{"-3,0,2,-4", "2,0,2,3"}})),
                        "ignoring empty geometry"));

  const auto in_two_materials = [&](const std::string& last) {
    return LoadMap(WriteSample(
        "fbx", {{"*6", "*9"},
                {"2,-4\n  }", "2,-4,1,2," + last + R"(
        }
        LayerElementMaterial: 0 {
          MappingInformationType: "ByPolygon"
          ReferenceInformationType: "IndexToDirect"
          Materials: *3 {
            a: 0,1,1
          }
        }
        Layer: 0 {
          LayerElement: {
            Type: "LayerElementMaterial"
            TypedIndex: 0
          }
        })"},
                {" Model: 2", R"( Material: 3, "Material::oak", "" {
          }
          Material: 4, "Material::ash", "" {
          }
          Model: 2)"},
                {",1,2\n}", ",1,2\n C: \"OO\",3,2\n C: \"OO\",4,2\n}"}}));
  };
  ASSERT_OK_AND_ASSIGN(const Map whole, in_two_materials("-4"));
  EXPECT_THAT(whole.node_names->texts, testing::IsSupersetOf({"oak", "ash"}));
  EXPECT_TRUE(FailsWith(in_two_materials("3"), kCause));
}

TEST_F(MeshFormats, FbxNodeThatInheritsScaleInAnotherWayIsRefused) {
  const auto with_child = [&](const char* scale, int type, int degrees) {
    const std::string child = absl::StrCat(
        R"( Model: 3, "Model::child", "Mesh" {
          Properties70: {
            P: "RotationPivot", "Vector3D", "Vector", "",1,0,0
            P: "InheritType", "enum", "", "",)",
        type, R"(
            P: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,)",
        degrees, "\n}\n}\n Model: 2");
    return LoadMap(WriteSample(
        "fbx", {{"2,2,2", scale},
                {" Model: 2", child},
                {",1,2\n}", ",1,2\n C: \"OO\",3,2\n C: \"OO\",1,3\n}"}}));
  };
  EXPECT_TRUE(FailsWith(with_child("2,1,1", 0, 90), "InheritType 0"));
  EXPECT_TRUE(FailsWith(with_child("2,2,2", 2, 0), "InheritType 2"));
  EXPECT_OK(with_child("2,1,1", 1, 90));
  EXPECT_OK(with_child("2,1,1", 0, 0));
  EXPECT_OK(with_child("2,2,2", 0, 90));
  EXPECT_OK(with_child("1,1,1", 2, 90));
}

TEST_F(MeshFormats, AnObjNameMayHoldAHashSign) {
  const Map map =
      LoadMap(folder.Write("a.obj",
                           "v 0 0 0\nv 8 0 0\nv 0 8 0\no wall#2 # north\n"
                           "usemtl Material_#25\nf 1 2 3#last\n"))
          .value();
  EXPECT_EQ(Met(map, Ray(map, {1, 1, 1}, {1, 1, -1})), "wall#2/Material_#25");
}

TEST(ChildProcess, ReturnsAValueAnErrorOrWordOfACrash) {
  using Result = absl::StatusOr<std::string>;
  const auto run = [](Result (*work)()) {
    return mesh::RunInChildProcess({.cpu_seconds = 5, .bytes = 64 << 20}, work);
  };
  EXPECT_EQ(run([] { return Result(std::string(1 << 20, 'a')); }).value(),
            std::string(1 << 20, 'a'));
  EXPECT_EQ(run([] { return Result(OverLimit("too many")); }).status(),
            OverLimit("too many"));
  EXPECT_TRUE(
      FailsWith(run([] { return Result(absl::StrCat(raise(SIGSEGV))); }),
                "its reader crashed"));
}

// Pillars 0.4 wide, as a survey gives them.
std::string Pillars(double first_x, double y, int count = 1) {
  std::string obj;
  for (int i = 0; i < count; ++i) {
    const double x = first_x + 100 * i;
    absl::StrAppendFormat(&obj,
                          "v %.2f %.2f 0\nv %.2f %.2f 0\nv %.2f %.2f 3\n"
                          "v %.2f %.2f 3\nf -4 -3 -2 -1\n",
                          x, y + 0.3, x, y + 0.7, x, y + 0.7, x, y + 0.3);
  }
  return obj;
}

TEST_F(MeshFormats, AMeshThatRoundingWouldDistortIsRefused) {
  const auto open = [&](const std::string& obj) {
    return LoadMap(folder.Write("far.obj", obj));
  };
  EXPECT_TRUE(FailsWith(open(Pillars(500010.05, 5900010)),
                        "`origin: [500010, 5900010, 2]`"));
  ASSERT_OK_AND_ASSIGN(const Map map,
                       Serve("far.obj", "origin: [500000, 5900000, 0]"));
  EXPECT_NEAR(Ray(map, {0, 10.35F, 1}, {20, 10.35F, 1}).position.x, 10.05,
              1e-4);
  EXPECT_EQ(Ray(map, {0, 10.29F, 1}, {20, 10.29F, 1}).outcome,
            trace::Outcome::kClear);

  // Neither its size nor a part at the origin excuses it.
  EXPECT_TRUE(FailsWith(open(Pillars(500000, 5900010, 1000)), "origin"));
  EXPECT_TRUE(
      FailsWith(open(Pillars(0, 0) + Pillars(500000, 5900010)), "origin"));
  EXPECT_TRUE(FailsWith(
      open("v 0 5900000.2 0\nv 900 5900000.2 0\nv 0 5900000.2 900\nf 1 2 3"),
      "origin"));
  // A sliver in a level that lies about the origin is harmless.
  EXPECT_OK(open(Pillars(0, 0, 50) +
                 "v 999.1 0 0\nv 999.1001 0 0\nv 999.1 9 0\nf -1 -2 -3"));
}

TEST_F(MeshFormats, OriginAppliesBeforeRoundingOrTheFileIsRefused) {
  constexpr char kOrigin[] = "origin: [0, 5900000, 0]";
  const Triangles shifted = {{{{0, 0.3F, 0}, {8, 0.3F, 0}, {8, 8.3F, 0}}}};
  const std::string points[] = {"0 5900000.3 0\n", "8 5900000.3 0\n",
                                "8 5900008.3 0\n"};
  const fs::path ply = WriteSample("ply", {{"vertex 4", "vertex 3"},
                                           {"face 2", "face 1"},
                                           {"0 0 0\n8 0 0\n8 8 0\n0 8 2\n",
                                            points[0] + points[1] + points[2]},
                                           {"3 0 2 3 9\n", ""}});
  const fs::path stl = folder.Write(
      "a.stl", absl::StrCat("solid\nfacet normal 0 0 0 outer loop vertex ",
                            points[0], "vertex ", points[1], "vertex ",
                            points[2], "endloop endfacet endsolid"));
  for (const fs::path& path :
       {ply, stl, WriteSample("gltf", {{"[-2,0,0]", "[-2,5900000.3,0]"}})}) {
    EXPECT_TRUE(FailsWith(LoadMap(path), "`origin: [")) << path;
    ASSERT_OK_AND_ASSIGN(const Map map, Serve(path, kOrigin));
    EXPECT_EQ(TrianglesOf(map)[0], shifted[0]) << path;
  }
  const fs::path dae = WriteSample(
      "dae", {{"<scale>", "<translate>0 5900000.3 0</translate><scale>"}});
  EXPECT_TRUE(FailsWith(Serve(dae, kOrigin), "rounded before"));
}

// Assimp is the peer: it reads the levels, and writes them in other formats.
TEST_F(MeshFormats, RealLevelsAgreeWithAssimp) {
  for (const char* name : {"meshes/room.glb", "meshes/zdm2.glb"}) {
    const fs::path path = test::DataPath(name);
    HULLCAST_REQUIRE_DATA(path);
    ASSERT_OK_AND_ASSIGN(const Map own, LoadMap(path));
    Assimp::Importer importer;
    const aiScene* scene = importer.ReadFile(path, 0);
    ASSERT_NE(scene, nullptr);
    // An FBX's root has no transform, and the exporter drops any that it had.
    if (!scene->mRootNode->mTransformation.IsIdentity()) {
      scene = importer.ApplyPostProcessing(aiProcess_PreTransformVertices);
    }
    const Box3f bounds = own.solids->bounds();
    for (const auto& [format, file] : {std::pair("stlb", "a.stl"),
                                       {"plyb", "a.ply"},
                                       {"fbxa", "a.fbx"},
                                       {"collada", "a.dae"}}) {
      SCOPED_TRACE(absl::StrCat(name, " as ", format));
      ASSERT_EQ(Assimp::Exporter().Export(scene, format, folder.path() / file),
                aiReturn_SUCCESS);
      ASSERT_OK_AND_ASSIGN(const Map peer, LoadMap(folder.path() / file));
      const Vec3f size = bounds.maxs - bounds.mins;
      int hits = 0;
      for (int i = 0; i < 200; ++i) {
        const auto share = [i](float step) {
          return std::fmod(step * static_cast<float>(i + 1), 1.0F);
        };
        const Vec3f to = bounds.mins + Vec3f{size.x * share(0.7549F), -1,
                                             size.z * share(0.5698F)};
        const Vec3f from = to + Vec3f{0.1F, size.y + 2, 0.2F};
        const trace::Result ours = Ray(own, from, to);
        ASSERT_NEAR(Ray(peer, from, to).time, ours.time, 1e-4);
        hits += ours.has_strike() ? 1 : 0;
      }
      EXPECT_GT(hits, 50);
    }
  }
}

}  // namespace
}  // namespace hullcast::maps
