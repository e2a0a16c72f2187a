#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/maps/catalog.h"
#include "core/maps/planar/formats.h"
#include "core/maps/planar/image.h"
#include "core/maps/planar/ros.h"
#include "gtest/gtest.h"
#include "stb_image_write.h"
#include "tests/bezier/twin.h"
#include "tests/support/files.h"
#include "tests/support/maps.h"
#include "tests/support/status.h"

namespace hullcast::maps {
namespace {

using bezier::Verdict;
using test::FailsWith;

Verdict At(const bezier::Obstacles& map, double x, double y) {
  return bezier::Check({&map}, {{{x, y}}}).verdict;
}

constexpr char kGrid[] = "type octile\nheight 2\nwidth 3\nmap\n.@G\nS.T\n";
constexpr char kWkt[] =
    "POLYGON((0 0,9 0,9 9,0 9,0 0),(2 2,7 2,7 7,2 7,2 2))\n"
    "MULTIPOLYGON(((6 4,12 4,12 5,6 5,6 4)))\n"
    "GEOMETRYCOLLECTION(POINT(20 20),LINESTRING(30 0,30 5))\n";
constexpr char kGeoJson[] = R"({"type": "FeatureCollection", "features": [
  {"type": "Feature", "id": 7, "geometry": {"type": "Polygon", "coordinates":
    [[[0,0],[9,0],[9,9],[0,9],[0,0]], [[2,2],[7,2],[7,7],[2,7],[2,2]]]}},
  {"type": "Feature", "properties": {"name": "beam"}, "geometry": {"type":
    "MultiPolygon", "coordinates": [[[[6,4,1],[12,4,1],[12,5,1],[6,5,1]]]]}},
  {"type": "Feature", "geometry": {"type": "GeometryCollection", "geometries": [
    {"type": "Point", "coordinates": [20,20]},
    {"type": "LineString", "coordinates": [[30,0],[30,5]]}]}},
  {"type": "Feature", "geometry": null}]}
)";
constexpr char kRos[] =
    "image: room.pgm\nresolution: 0.5\norigin: [10, 20, 0]\nnegate: 0\n"
    "occupied_thresh: 0.65\nfree_thresh: 0.196\n";
// Black and white above; unknown and white below.
constexpr char kPlainPgm[] = "P2\n# by hand\n2 2\n255\n0 254\n205 254\n";

TEST(MovingAi, GivesLongestBordersWithTheBlockedSideConstant) {
  ASSERT_OK_AND_ASSIGN(const bezier::Layout layout, ParseMovingAi(kGrid));
  const std::vector<Segment2> wanted = {
      {{0, 0}, {1, 0}}, {{2, 0}, {3, 0}}, {{1, 1}, {2, 1}}, {{2, 1}, {3, 1}},
      {{0, 2}, {2, 2}}, {{0, 0}, {0, 2}}, {{1, 0}, {1, 1}}, {{2, 0}, {2, 1}},
      {{2, 1}, {2, 2}}, {{3, 0}, {3, 1}}};
  EXPECT_EQ(layout.segments, wanted);
  const bezier::Obstacles map = bezier::Make(layout);
  EXPECT_EQ(At(map, 2.5, 0.5), Verdict::kClear);
  EXPECT_EQ(At(map, 2.5, 1.5), Verdict::kInside);
  EXPECT_EQ(At(map, -40, 1), Verdict::kInside);
  EXPECT_EQ(At(map, 2, 1), Verdict::kCollision);

  const bezier::Obstacles solid =
      bezier::Make(*ParseMovingAi("height 1\nwidth 1\nmap\n@"));
  EXPECT_EQ(At(solid, 0.5, 0.5), Verdict::kInside);
}

TEST(Shapes, WktAndGeoJsonGiveAreasAndFeatures) {
  ASSERT_OK_AND_ASSIGN(const bezier::Layout wkt, ParseWkt(kWkt));
  ASSERT_OK_AND_ASSIGN(const bezier::Layout json, ParseGeoJson(kGeoJson));
  EXPECT_EQ(wkt.segments, json.segments);
  EXPECT_EQ(json.feature_names,
            (std::vector<std::string>{"7", "beam", "", ""}));
  for (const bezier::Layout& layout : {wkt, json}) {
    const bezier::Obstacles map = bezier::Make(layout);
    EXPECT_EQ(At(map, 1, 1), Verdict::kInside);
    EXPECT_EQ(At(map, 3, 3), Verdict::kClear);       // The hole.
    EXPECT_EQ(At(map, 6.5, 4.5), Verdict::kInside);  // The beam, in the hole.
    EXPECT_EQ(At(map, 8, 4.5), Verdict::kInside);    // Both.
    EXPECT_EQ(At(map, 20, 20), Verdict::kCollision);
    EXPECT_EQ(map.owner(8).feature, 1);
    EXPECT_EQ(map.owner(13).feature, 2);
  }
}

TEST(Wkt, ReadsWhatToolsWrite) {
  for (const char* text :
       {"linestring z (1 2 9, 3 4 9)", "LineStringZM(1 2 9 nan,3 4 9 nan)",
        "SRID=4326;LINESTRINGM(+1 2e0 0,3. .4e1 0);", "LINESTRING(1 2 0,3 4 0)",
        "POINT EMPTY\nMULTIPOINT Z EMPTY\nMULTILINESTRING(EMPTY,(1 2,\n3 4))",
        "GEOMETRYCOLLECTION(POLYGON EMPTY,LINESTRING(1 2,3 4))"}) {
    ASSERT_OK_AND_ASSIGN(const bezier::Layout layout, ParseWkt(text));
    EXPECT_EQ(layout.segments, (std::vector<Segment2>{{{1, 2}, {3, 4}}}))
        << text;
  }
  EXPECT_EQ(ParseWkt("MULTIPOINT(1 2,(3 4),EMPTY)")->segments.size(), 2);
}

absl::StatusOr<Grid> DarkPixels(absl::string_view image) {
  return DecodeImage(image, [](Pixel pixel) { return pixel.level == 0; });
}

TEST(Ros, ReadsAnInterlacedPng) {
  ASSERT_OK_AND_ASSIGN(
      const Grid grid,
      DarkPixels(absl::HexStringToBytes(
          "89504e470d0a1a0a0000000d4948445200000009000000050800000001c53fa921"
          "0000001e4944415478da6360f80f82ff19802403840da69184212c20000bff8770"
          "00b79c1ce4564de4ef0000000049454e44ae426082")));
  std::string bottom_first;
  for (const uint8_t dark : grid.blocked) bottom_first += dark != 0 ? '#' : '.';
  EXPECT_EQ(bottom_first, ".##..#..##...#......##..#.#.#.....#.#..#.##..");
}

// A BMP of 3 by 2 pixels, from hexadecimal. `palette` may hold masks instead.
std::string Bmp(int bits, int compression, absl::string_view palette,
                absl::string_view pixels, int height = 2, int info_bytes = 40) {
  const std::string table = absl::HexStringToBytes(palette);
  std::string bmp = "BM";
  for (const int word :
       {0, 0, 54 + static_cast<int>(table.size()), info_bytes, 3, height,
        bits << 16 | 1, compression, 0, 0, 0, 0, 0}) {
    bmp.append(reinterpret_cast<const char*>(&word), sizeof(word));
  }
  return bmp + table + absl::HexStringToBytes(pixels);
}

TEST(Ros, ReadsBmpsAndSeesTheirDamage) {
  constexpr char kWhiteAndBlack[] = "ffffff0000000000";
  constexpr char kMasks[] = "0000ff0000ff0000ff000000";
  const std::vector<uint8_t> wanted = {1, 0, 0, 1, 1, 0};
  for (const std::string& bmp : {
           Bmp(1, 0, kWhiteAndBlack, "80000000c0000000"),
           Bmp(4, 0, kWhiteAndBlack, "1000000011000000"),
           Bmp(8, 0, kWhiteAndBlack, "0100000001010000"),
           Bmp(8, 0, kWhiteAndBlack, "0101000001000000", -2),
           Bmp(8, 1, kWhiteAndBlack, "0101030000000003010100000001"),
           Bmp(24, 0, "", "000000ff00000000ff000000000000000000ffffff000000"),
           Bmp(32, 0, "", "000000ffff0000000000ff000000000000000000ffffff00"),
           Bmp(32, 3, kMasks,
               "000000ffff0000000000ff000000000000000000ffffff00"),
       }) {
    SCOPED_TRACE(absl::BytesToHexString(bmp));
    ASSERT_OK_AND_ASSIGN(const Grid grid, DarkPixels(bmp));
    EXPECT_EQ(grid.blocked, wanted);
    for (size_t size = 0; size < bmp.size(); ++size) {
      EXPECT_FALSE(DarkPixels(bmp.substr(0, size)).ok()) << size;
    }
  }
  const std::string with_alpha =
      Bmp(32, 3, absl::StrCat(kMasks, "000000ff"),
          "ffffff00ffffffffffffffffffffff80fffffffeffffffff", 2, 56);
  EXPECT_EQ(DecodeImage(with_alpha, [](Pixel pixel) { return !pixel.opaque; })
                .value()
                .blocked,
            wanted);

  const auto runs = [&](const char* pixels) {
    return DarkPixels(Bmp(8, 1, kWhiteAndBlack, pixels));
  };
  EXPECT_TRUE(FailsWith(runs("0200000003000001"), "after 0 of its 2 rows"));
  EXPECT_TRUE(FailsWith(runs("0900000003000001"), "after 0 of its 2 rows"));
  EXPECT_TRUE(FailsWith(runs("03000000000203000001"), "after 1 of its 2 rows"));
  EXPECT_TRUE(FailsWith(runs("0302000003000001"), "no colour 2"));
  EXPECT_TRUE(FailsWith(DarkPixels(Bmp(16, 0, "", "")), "save it with 24"));
  EXPECT_TRUE(FailsWith(DarkPixels(Bmp(24, 0, "", "", INT32_MIN)), "limit"));
}

TEST(Ros, RefusesMisspeltKeysAndAllowsOthers) {
  const auto with = [](const std::string& line) {
    return ParseRosMetadata(absl::StrReplaceAll(kRos, {{"negate: 0", line}}));
  };
  for (const std::string key :
       {"negat", "negtae", "Negated", "nagate", "mod", "mdoe", "modes",
        "unkown", "unknwon", "unknown_space"}) {
    EXPECT_TRUE(FailsWith(with(key + ": 1"), key + "\" looks like a misspelt"));
  }
  EXPECT_TRUE(FailsWith(with("<<: {negate: 1}"), "is not read by ROS"));
  EXPECT_OK(with("name: lab\nframe_id: map\ndate: today\nmap_type: grid"));
  EXPECT_OK(with("model: rover\nmode: trinary"));
}

TEST(GeoJson, ReadsSequences) {
  const std::string wall =
      R"({"type":"Feature","id":"}","geometry":{"type":"LineString",)"
      R"("coordinates":[[5,0],[5,10]]}})";
  const test::ScratchFolder folder;
  for (const auto& [name, before, after] : {std::array{"a.geojson", "", "\n"},
                                            {"b.geojsonl", "", "\r\n\r\n"},
                                            {"c.geojsons", "\x1e", "\n"},
                                            {"d.json", "\x1e", ""}}) {
    const std::string record = before + wall + after;
    ASSERT_OK_AND_ASSIGN(
        const Map map, LoadMap(folder.Write(name, record + record + kGeoJson)));
    EXPECT_EQ(map.planar->layout().feature_names,
              (std::vector<std::string>{"}", "}", "7", "beam", "", ""}));
    EXPECT_EQ(map.planar->segments()[1], (Segment2{{5, 0}, {5, 10}}));
    EXPECT_EQ(map.planar->owner(1).feature, 1);
  }
  EXPECT_TRUE(FailsWith(ParseGeoJson(wall + "\n" + wall.substr(0, 50)),
                        "line 2: not valid JSON"));
  EXPECT_TRUE(FailsWith(ParseGeoJson(wall + "\r\r{}"), "line 3: type"));
  EXPECT_TRUE(FailsWith(ParseGeoJson(wall + ",\n" + wall), "not valid JSON"));
  EXPECT_TRUE(FailsWith(ParseGeoJson("[" + wall + "]"), "not this array"));
  EXPECT_TRUE(FailsWith(ParseGeoJson("\x1e\n"), "not valid JSON"));
}

TEST(PlanarMaps, TheHashCoversAllOfTheLayout) {
  using bezier::Layout;
  std::set<uint64_t> hashes;
  for (const auto change : std::vector<void (*)(Layout&)>{
           [](Layout&) {},
           [](Layout& layout) { layout.segments.back().b.y += 1; },
           [](Layout& layout) { layout.owners.back().feature = 3; },
           [](Layout& layout) { layout.owners[12].area = 9; },
           [](Layout& layout) { layout.feature_names = {"7", "bean", "", ""}; },
           [](Layout& layout) { layout.feature_names = {"7b", "eam", "", ""}; },
           [](Layout& layout) { layout.feature_names.pop_back(); },
           [](Layout& layout) { layout.unbounded_area = 1; },
           [](Layout& layout) { layout.bounds = {{0, 0}, {99, 99}}; }}) {
    ASSERT_OK_AND_ASSIGN(Layout layout, ParseGeoJson(kGeoJson));
    change(layout);
    EXPECT_TRUE(hashes.insert(MakePlanarMap(layout).value().hash).second)
        << hashes.size();
  }
}

TEST(Ros, PlacesAndClassifiesPixels) {
  const auto load = [](const std::string& yaml, absl::string_view image) {
    return bezier::Make(
        RosLayout(ParseRosMetadata(yaml).value(), image).value());
  };
  const auto with = [](const char* from, const char* to) {
    return absl::StrReplaceAll(kRos, {{from, to}});
  };
  // The four pixels, in reading order.
  const auto picture = [&](const std::string& yaml, absl::string_view image) {
    const bezier::Obstacles map = load(yaml, image);
    std::string text;
    for (const double y : {20.75, 20.25}) {
      for (const double x : {10.25, 10.75}) {
        text += At(map, x, y) == Verdict::kClear ? '.' : '#';
      }
    }
    return text;
  };
  const std::string unknown_free = absl::StrCat(kRos, "unknown: free\n");
  EXPECT_EQ(picture(kRos, kPlainPgm), "#.#.");
  EXPECT_EQ(picture(unknown_free, kPlainPgm), "#...");
  // The savers' grey is unknown, even where the thresholds would make it free.
  const std::string humble = with("0.196", "0.25");
  EXPECT_EQ(picture(humble, "P2 2 2 255 0 206 205 204"), "#.#.");
  EXPECT_EQ(picture(humble, "P2 2 2 65535 0 65535 52685 65535"), "#.#.");
  EXPECT_EQ(picture(humble + "unknown: free", kPlainPgm), "#...");
  EXPECT_EQ(picture(humble + "mode: scale", kPlainPgm), "#...");
  EXPECT_EQ(picture(absl::StrReplaceAll(humble, {{"negate: 0", "negate: 1"}}),
                    "P2 2 2 255 255 1 50 1"),
            "#.#.");
  EXPECT_EQ(picture(with("negate: 0", "negate: true"), kPlainPgm), ".###");
  EXPECT_EQ(picture(with("negate: 0", "mode: raw"), "P2 2 2 255 0 100 255 5"),
            ".##.");
  EXPECT_EQ(picture(kRos, "P5 2 2 15\n\x01\x0f\x0f\x08"), "#..#");
  EXPECT_EQ(picture(kRos, "P5 2 2 65535\n\x01\xff\xff\x01\xff\xff\x01\x01"),
            "#..#");

  const unsigned char rgba[] = {255, 255, 255, 255, 0,   0,   90,  255,
                                255, 255, 255, 0,   250, 255, 240, 255};
  std::string png;
  stbi_write_png_to_func(
      [](void* out, void* data, int size) {
        static_cast<std::string*>(out)->append(static_cast<char*>(data), size);
      },
      &png, 2, 2, 4, rgba, 0);
  EXPECT_EQ(picture(kRos, png), ".##.");
  EXPECT_EQ(picture(unknown_free, png), ".#..");
  EXPECT_TRUE(FailsWith(DarkPixels(png.substr(0, 45)), "PNG is damaged"));

  const std::string with_yaw = with("20, 0]", "20, 1.5708]");
  EXPECT_TRUE(FailsWith(ParseRosMetadata(with_yaw), "add `yaw: apply` or"));
  EXPECT_TRUE(FailsWith(ParseRosMetadata(with_yaw + "yaw: 1"), "or ignore"));
  EXPECT_EQ(picture(with_yaw + "yaw: ignore", kPlainPgm), "#.#.");
  EXPECT_EQ(picture(with("20, 0]", "20, -0.0]"), kPlainPgm), "#.#.");
  const bezier::Obstacles turned = load(with_yaw + "yaw: apply", kPlainPgm);
  EXPECT_EQ(At(turned, 9.25, 20.75), Verdict::kClear);
  EXPECT_EQ(At(turned, 9.25, 20.25), Verdict::kInside);
  EXPECT_EQ(At(turned, 10.75, 20.75), Verdict::kInside);
}

TEST(PlanarMaps, DamageIsNamed) {
  EXPECT_TRUE(FailsWith(ParseWkt("POINT(1 2)\nPOINT(1 x)"), "line 2"));
  EXPECT_TRUE(FailsWith(ParseWkt("LINESTRING(0 0,1 1 2 2)"), "2 numbers"));
  EXPECT_TRUE(FailsWith(ParseWkt("LINESTRING(0 0,1.5.2)"), "a number"));
  EXPECT_TRUE(FailsWith(ParseWkt("LINESTRING(0 0 9 9)"), "commas between"));
  EXPECT_OK(ParseWkt("POINT(0 0 9 9) MULTIPOINT((0 0 9 9))"));
  EXPECT_TRUE(FailsWith(ParseWkt("POINT(nan 1)"), "finite"));
  EXPECT_TRUE(FailsWith(ParseWkt("POINT(1e999 1)"), "finite"));
  EXPECT_TRUE(FailsWith(ParseWkt("POLYGON((0 0,1 1"), "end of the file"));
  EXPECT_TRUE(FailsWith(ParseWkt("CIRCULARSTRING(0 0,1 1,2 0)"), "straight"));
  EXPECT_TRUE(FailsWith(ParseWkt(""), "end of the file"));
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "GEOMETRYCOLLECTION(";
  EXPECT_TRUE(FailsWith(ParseWkt(deep), "limit of 32"));

  EXPECT_TRUE(FailsWith(ParseGeoJson(std::string(100, '[')), "valid JSON"));
  EXPECT_TRUE(FailsWith(
      ParseGeoJson(absl::StrReplaceAll(kGeoJson, {{"[20,20]", "[20]"}})),
      "features[2]: a position"));
  EXPECT_TRUE(FailsWith(
      ParseGeoJson(absl::StrReplaceAll(
          kGeoJson, {{"[20,20]", R"([20,20], "coordinates" : [1,1])"}})),
      "line 7: \"coordinates\" is given twice"));
  EXPECT_TRUE(
      FailsWith(ParseGeoJson(std::string(kGeoJson) + '\0' + kGeoJson), "NUL"));

  const auto grid = [](const char* from, const char* to) {
    return ParseMovingAi(absl::StrReplaceAll(kGrid, {{from, to}}));
  };
  EXPECT_TRUE(FailsWith(grid("S.T", "S."), "line 6: the row has 2 cells"));
  EXPECT_TRUE(FailsWith(grid("S.T", "S?T"), "`?`"));
  EXPECT_TRUE(FailsWith(grid("height 2", "height 3"), "2 of its 3 rows"));
  EXPECT_TRUE(FailsWith(grid("height 2", "height 1"), "more rows"));
  EXPECT_TRUE(FailsWith(grid("height 2", "height 2000000000"), "limit"));

  const auto ros = [](const char* from, const char* to) {
    return ParseRosMetadata(absl::StrReplaceAll(kRos, {{from, to}}));
  };
  EXPECT_TRUE(FailsWith(ros("0.5", "0"), "resolution"));
  EXPECT_TRUE(FailsWith(ros("20, 0]", "20]"), "origin"));
  EXPECT_TRUE(FailsWith(ros("0.65", "65"), "occupied_thresh"));
  EXPECT_TRUE(FailsWith(ros("negate: 0", "mode: [a]"), "mode"));
  EXPECT_TRUE(FailsWith(DarkPixels("P5 2 2 255\nabc"), "3 of its 4 pixels"));
  EXPECT_TRUE(FailsWith(DarkPixels("P5 99999 99999 255\n"), "limit"));
  EXPECT_TRUE(
      FailsWith(DarkPixels("P5 2 1 255\nabcd"), "more than its 2 by 1"));
  EXPECT_TRUE(FailsWith(DarkPixels("P2 1 1 255 0 0"), "more than its 1 by 1"));
  EXPECT_TRUE(FailsWith(DarkPixels("P5 2 1 255\r\na "), "CR LF"));
  EXPECT_TRUE(FailsWith(DarkPixels("P5 2 1 255#\na"), "header is damaged"));
  EXPECT_TRUE(FailsWith(DarkPixels("P2 2 1 255 0 x"), "pixel 1 is not"));
  EXPECT_OK(DarkPixels("P5 2 1 255\nab\n"));
  EXPECT_OK(DarkPixels("\xEF\xBB\xBFP2\r\n1 1\r\n255\r\n0 # end\r\n"));
  EXPECT_TRUE(FailsWith(ros("negate: 0", "negate:"), "has no value"));
  EXPECT_TRUE(FailsWith(ros("negate", "Negate"), "lower case"));
  EXPECT_TRUE(FailsWith(ros("negate: 0", "negate: 0\nnegate: 1"), "twice"));
}

TEST(PlanarMaps, AreTheSameHoweverTheyWereSaved) {
  const test::ScratchFolder folder;
  folder.Write("room.pgm", kPlainPgm);
  for (const auto& [extension, text] :
       {std::pair<const char*, const char*>{".map", kGrid},
        {".wkt", kWkt},
        {".geojson", kGeoJson},
        {".json", kGeoJson},
        {".yaml", kRos}}) {
    ASSERT_OK_AND_ASSIGN(
        const Map clean,
        LoadMap(folder.Write(absl::StrCat("a", extension), text)));
    const std::string saved =
        absl::StrCat("\xEF\xBB\xBF",
                     absl::StrReplaceAll(text, {{"\n", " \r\n"}}), "\r\n\r\n");
    ASSERT_OK_AND_ASSIGN(
        const Map other,
        LoadMap(folder.Write("B" + absl::AsciiStrToUpper(extension), saved)));
    EXPECT_EQ(other.hash, clean.hash) << extension;
    const auto old_mac =
        folder.Write(absl::StrCat("c", extension),
                     absl::StrReplaceAll(text, {{"\n", "\r"}}));
    EXPECT_EQ(LoadMap(old_mac).value().hash, clean.hash) << extension;
    EXPECT_EQ(other.planar->segments(), clean.planar->segments()) << extension;
  }
}

TEST(PlanarMaps, OtherFilesArePassedOverOrNamed) {
  const test::ScratchFolder folder;
  folder.Write("grid.map", kGrid);
  const auto quake =
      folder.Write("dm1.map", "{\n\"classname\" \"worldspawn\"\n}");
  const auto json = folder.Write("notes.json", R"({"coordinates": [1, 2]})");
  const auto yaml = folder.Write("compose.yaml", "image: debian\n");
  folder.Write("list.yml", "- a\n- {{ b\n");
  ASSERT_OK_AND_ASSIGN(const auto found, FindMaps({folder.path()}));
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].name, "grid");
  EXPECT_TRUE(FailsWith(LoadMap(quake), "compile it"));
  EXPECT_TRUE(FailsWith(LoadMap(json), "not GeoJSON"));
  EXPECT_TRUE(FailsWith(LoadMap(yaml), "a ROS map's YAML"));
  EXPECT_TRUE(
      FailsWith(LoadMap(folder.Write("r.yaml", kRos)), "image room.pgm"));
}

TEST(PlanarMaps, TheWarehouseHasAislesAndRacks) {
  ASSERT_OK_AND_ASSIGN(const Map map, MakeWarehouse());
  EXPECT_EQ(At(*map.planar, 10, 15), Verdict::kClear);
  EXPECT_EQ(At(*map.planar, 10, 11), Verdict::kInside);
}

TEST(PlanarMaps, RealOnesAgreeWithTestingEverySegment) {
  const auto folder = test::DataPath("planar");
  HULLCAST_REQUIRE_DATA(folder);
  const std::map<std::string, size_t> counts = {
      {"Berlin_1_256", 3114},          {"Milan_1_1024", 17570},
      {"random512-20-0", 139238},      {"depot", 3308},
      {"floor-plan", 12509},           {"jungfernstieg-obstacles", 2558},
      {"germany-hh-dammtor", 964 + 20}};  // It has 20 points.
  ASSERT_OK_AND_ASSIGN(const auto sources, FindMaps({folder}));
  EXPECT_GE(sources.size(), 8);
  for (const MapSource& source : sources) {
    SCOPED_TRACE(source.name);
    ASSERT_OK_AND_ASSIGN(const Map map, Load(source));
    const bezier::Obstacles& obstacles = *map.planar;
    const auto segments = obstacles.segments();
    if (counts.contains(source.name)) {
      EXPECT_EQ(segments.size(), counts.at(source.name));
    }
    const double spacing =
        obstacles.bounds().LongerSide() / std::sqrt(segments.size());
    auto random = bezier::Seeded(1);
    for (int i = 0; i < 90; ++i) {
      bezier::Points curve = bezier::RandomCurve(
          random, obstacles.bounds().Grown(spacing), spacing * (i % 10 + 1));
      if (i % 9 == 0) {  // From a vertex, straight along the walls of cells.
        const Point2 vertex = segments[random() % segments.size()].a;
        curve = {vertex, vertex + Point2{0, 3 * spacing}};
      }
      ASSERT_TRUE(bezier::AgreesWithEverySegment(obstacles, curve,
                                                 i % 7 == 0 ? spacing : 0));
    }
    std::vector<bezier::Points> cubics(3000);
    for (bezier::Points& cubic : cubics) {
      cubic = bezier::RandomCurve(random, obstacles.bounds().Grown(spacing),
                                  spacing * (1 << random() % 8) / 4);
    }
    for (const double clearance : {0.0, spacing / 4, spacing * 3}) {
      EXPECT_TRUE(bezier::BatchAgrees(
          {&obstacles}, cubics,
          {.report = bezier::Report::kVerdict, .clearance = clearance}));
    }
    cubics.resize(300);
    EXPECT_TRUE(bezier::BatchAgrees({&obstacles}, cubics, {.distance = true}));
  }
}

}  // namespace
}  // namespace hullcast::maps
