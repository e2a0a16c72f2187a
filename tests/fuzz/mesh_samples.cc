#include "tests/fuzz/mesh_samples.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace hullcast::fuzz {
namespace {

// The mesh is half the size, and two nodes scale it and shift it.
constexpr char kGltf[] = R"({"asset":{"version":"2.0"},"scene":0,
"scenes":[{"nodes":[0]}],
"nodes":[{"name":"room","children":[1],"translation":[-2,0,0],"scale":[2,2,2]},
 {"name":"floor","mesh":0,"matrix":[1,0,0,0, 0,1,0,0, 0,0,1,0, 1,0,0,1]}],
"materials":[{"name":"stone"}],
"meshes":[{"name":"slab","primitives":[
 {"attributes":{"POSITION":0},"indices":1,"material":0,"mode":4}]}],
"accessors":[{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3"},
 {"bufferView":1,"componentType":5123,"count":6,"type":"SCALAR"}],
"bufferViews":[{"buffer":0,"byteLength":48},
 {"buffer":0,"byteOffset":48,"byteLength":12}],
"buffers":[{"uri":"room.bin","byteLength":60}]})";

constexpr char kStl[] = R"(solid floor
facet normal 0 0 1
 outer loop
  vertex 0 0 0
  vertex 8 0 0
  vertex 8 8 0
 endloop
endfacet
facet normal 0 0 1
 outer loop
  vertex 0 0 0
  vertex 8.0 0.8e1 0
  vertex 0 8 2
 endloop
endfacet
endsolid floor
)";

constexpr char kPlyHeader[] = R"( 1.0
comment A floor
element vertex 4
property float x
property float y
property float z
element face 2
property list uchar ushort vertex_indices
property uchar red
end_header
)";

constexpr char kDae[] = R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g" name="slab"><mesh>
 <source id="s">
  <float_array id="a" count="12">0 0 0 4 0 0 4 4 0 0 4 1</float_array>
  <technique_common><accessor source="#a" count="4" stride="3">
   <param name="X" type="float"/><param name="Y" type="float"/>
   <param name="Z" type="float"/>
  </accessor></technique_common>
 </source>
 <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
 <triangles count="2">
  <input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2 0 2 3</p>
 </triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene">
 <node id="n" name="floor"><scale>2 2 2</scale>
  <instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>
)";

constexpr char kFbx[] = R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
 FBXVersion: 7400
}
GlobalSettings: {
 Properties70: {
  P: "UpAxis", "int", "Integer", "",2
  P: "UnitScaleFactor", "double", "Number", "",50
 }
}
Objects: {
 Geometry: 1, "Geometry::slab", "Mesh" {
  Vertices: *12 {
   a: 0,0,0,4,0,0,4,4,0,0,4,1
  }
  PolygonVertexIndex: *6 {
   a: 0,1,-3,0,2,-4
  }
 }
 Model: 2, "Model::floor", "Mesh" {
  Properties70: {
   P: "Lcl Scaling", "Lcl Scaling", "", "A",2,2,2
  }
 }
}
Connections: {
 C: "OO",2,0
 C: "OO",1,2
}
)";

constexpr char kMapFile[] = R"(version: 1
source: room.obj
origin: [1, 0, 0.5]
axes: [x, -z, y]
scale: 2
up: y
gravity: 9.81
layers:
  - {match: "*glass*", blocks: [player, shot]}
  - {match: "door_?", movable: true}
)";

constexpr char kNamedObj[] = R"(v 0 0 0
v 8 0 0
v 8 8 0
v 0 8 2
o door_1
f 1 2 3
usemtl glass
f 1 3 4
)";

// A node's two bytes, if only its first child is known, and that is inner.
constexpr uint16_t kFirstChildInner = 3;

// Of the eight cells from (0, 0, 0) to (1, 1, 1), the first is occupied, the
// last is unknown, and the rest are free.
std::string Octomap() {
  std::string bytes =
      "# Octomap OcTree binary file\nid OcTree\nsize 23\nres 0.5\ndata\n" +
      Packed<uint16_t>({kFirstChildInner << 14});
  for (int depth = 1; depth < 15; ++depth) bytes += Packed({kFirstChildInner});
  return bytes + Packed<uint16_t>({0b00'01'01'01'01'01'01'10});
}

// With each value of `size` bytes reversed.
std::string BigEndian(std::string bytes, int size) {
  for (auto value = bytes.begin(); value != bytes.end(); value += size) {
    std::reverse(value, value + size);
  }
  return bytes;
}

}  // namespace

std::string Glb(std::string json, std::string buffer) {
  json.resize((json.size() + 3) / 4 * 4, ' ');
  buffer.resize((buffer.size() + 3) / 4 * 4);
  const auto size = [](size_t bytes) {
    return Packed({static_cast<uint32_t>(bytes)});
  };
  return absl::StrCat("glTF", size(2), size(28 + json.size() + buffer.size()),
                      size(json.size()), "JSON", json, size(buffer.size()),
                      std::string("BIN\0", 4), buffer);
}

std::vector<MapTarget> MeshTargets() {
  const std::string vertices =
      Packed<float>({0, 0, 0, 8, 0, 0, 8, 8, 0, 0, 8, 2});
  const std::string first = Packed<float>({0, 0, 0, 8, 0, 0, 8, 8, 0});
  const std::string second = Packed<float>({0, 0, 0, 8, 8, 0, 0, 8, 2});
  const std::string buffer =
      Packed<float>({0, 0, 0, 4, 0, 0, 4, 4, 0, 0, 4, 1}) +
      Packed<uint16_t>({0, 1, 2, 0, 2, 3});
  const std::string embedded = absl::StrReplaceAll(
      kGltf, {{"room.bin", "data:application/octet-stream;base64," +
                               absl::Base64Escape(buffer)}});
  const std::string glb =
      Glb(absl::StrReplaceAll(kGltf, {{R"("uri":"room.bin",)", ""}}), buffer);
  const std::string normal(12, '\0');
  const std::string spare(2, '\0');
  const std::string binary_stl =
      absl::StrCat("solid", std::string(75, ' '), Packed<uint32_t>({2}), normal,
                   first, spare, normal, second, spare);
  const auto ply = [](absl::string_view format, absl::string_view data) {
    return absl::StrCat("ply\nformat ", format, kPlyHeader, data);
  };
  const auto ply_faces = [](int swapped) {
    return absl::StrCat("\3", BigEndian(Packed<uint16_t>({0, 1, 2}), swapped),
                        "r\3", BigEndian(Packed<uint16_t>({0, 2, 3}), swapped),
                        "r");
  };
  return {
      {"gltf", {"room.gltf", "room.bin"}, {{kGltf, buffer}, {embedded}}},
      {"glb", {"room.glb"}, {{glb}}},
      {"stl", {"room.stl"}, {{kStl}, {binary_stl}}},
      {"ply",
       {"room.ply"},
       {{ply("ascii", "0 0 0\n8 0 0\n8 8 0\n0 8 2\n3 0 1 2 9\n3 0 2 3 9\n")},
        {ply("binary_little_endian", vertices + ply_faces(1))},
        {ply("binary_big_endian", BigEndian(vertices, 4) + ply_faces(2))}}},
      {"dae", {"room.dae"}, {{kDae}}},
      {"fbx", {"room.fbx"}, {{kFbx}}},
      {"tri", {"room.tri"}, {{first + second}}},
      {"awpy",
       {"room.mesh"},
       {{absl::StrCat("AWMH", Packed<uint32_t>({1, 4, 2}), vertices,
                      Packed<uint32_t>({0, 1, 2, 0, 2, 3}))}}},
      {"octomap", {"room.bt"}, {{Octomap()}}},
      {"map_file", {"room.hullcast", "room.obj"}, {{kMapFile, kNamedObj}}}};
}

}  // namespace hullcast::fuzz
