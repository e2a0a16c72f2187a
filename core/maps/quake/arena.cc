// The built-in map "arena", from above. The floor is at z = 0, the sky at 768.
//
//    y
//   1024 +-------------------------------+
//        | tower (384)       ramp        |
//        |                 ledge (128)   |
//        |    pad   wall   ledge         |
//      0 |          door 0 ledge         |
//        |          wall   ledge         |
//        |                               |
//        | lava              pillar      |
//  -1024 +-------------------------------+ x
//      -1024               0           1024

#include <iterator>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/maps/quake/formats.h"
#include "core/maps/quake/game.h"
#include "core/maps/quake/patch.h"
#include "core/maps/solid_map.h"

namespace hullcast::maps {
namespace {

using solids::MakeBox;
using solids::SolidKind;
using solids::VolumeKind;

constexpr uint32_t kDoor = 1;
constexpr uint32_t kPad = 2;

constexpr Box3f kBlocks[] = {
    {{-1024, -1024, -64}, {1024, 1024, 0}},     // Floor.
    {{-1088, -1024, -64}, {-1024, 1024, 832}},  // Outer walls.
    {{1024, -1024, -64}, {1088, 1024, 832}},
    {{-1088, -1088, -64}, {1088, -1024, 832}},
    {{-1088, 1024, -64}, {1088, 1088, 832}},
    {{384, -256, 0}, {768, 256, 128}},     // Ledge.
    {{-1024, 640, 0}, {-384, 1024, 384}},  // Tower.
    {{-272, -384, 0}, {-240, -64, 192}},   // The wall around the door.
    {{-272, 64, 0}, {-240, 384, 192}},
    {{-272, -64, 128}, {-240, 64, 192}},
};

class ArenaBuilder {
 public:
  absl::StatusOr<Map> Build() && {
    parts_.rules = quake::RulesOf(quake::Game::kQuake3, quake::kDefaultGravity);
    parts_.spawns = {{{0, 0, 25}, 0, "info_player_deathmatch"},
                     {{576, 0, 153}, 180, "team_ctf_redspawn", "red"},
                     {{-512, 0, 25}, 0, "team_ctf_bluespawn", "blue"}};
    for (const Box3f& block : kBlocks) AddBrush(MakeBox(block), quake::kSolid);
    AddBrush(MakeBox({{-1024, -1024, 768}, {1024, 1024, 832}},
                     quake::kSky | quake::kNoImpact),
             quake::kSolid);
    AddRamp();
    HULLCAST_RETURN_IF_ERROR(AddPillar());

    AddBrush(MakeBox({{-264, -64, 0}, {-248, 64, 128}}), quake::kSolid, kDoor);
    parts_.submodels.push_back(
        {kDoor, "func_door", "gate", {-256, -64, 0}, {0, 0, 120}});

    const solids::Convex lava = MakeBox({{-1024, -1024, 0}, {-512, -512, 16}});
    AddVolume(lava, VolumeKind::kLava, 0);
    AddBrush(lava, quake::kLava);

    const Box3f pad = {{-736, 160, 0}, {-672, 224, 8}};
    AddVolume(MakeBox(pad), VolumeKind::kPush, kPad);
    ++brush_count_;
    parts_.jump_pads.push_back(
        {kPad, pad,
         *quake::PushVelocity(Centre(pad), {-704, 576, 512},
                              quake::kDefaultGravity)});
    return MakeSolidMap(std::move(parts_));
  }

 private:
  void AddBrush(const solids::Convex& brush, uint32_t contents,
                uint32_t submodel = 0) {
    parts_.solids.Add(brush,
                      {SolidKind::kBrush, brush_count_++, submodel, contents});
  }

  void AddVolume(const solids::Convex& brush, VolumeKind kind,
                 uint32_t submodel) {
    parts_.volumes.Add(
        brush, {SolidKind::kBrush, brush_count_, submodel, BitOf(kind)});
  }

  // Slopes down from the ledge's north side, 7 in 24.
  void AddRamp() {
    solids::Convex ramp = MakeBox({{512, 256, 0}, {768, 696, 128}});
    const Vec3f slope = {0, 7.0F / 25, 24.0F / 25};
    ramp.planes.push_back({slope, Dot(slope, {0, 256, 128})});
    AddBrush(ramp, quake::kSolid);
  }

  // A round patch: four quadrants, each a quadratic with its middle control
  // point at the corner of a square.
  absl::Status AddPillar() {
    constexpr Vec3d kCentre = {384, -640, 0};
    constexpr double kRadius = 96;
    constexpr Vec3d kRing[] = {{1, 0},   {1, 1},  {0, 1},  {-1, 1}, {-1, 0},
                               {-1, -1}, {0, -1}, {1, -1}, {1, 0}};
    std::vector<Vec3d> points;
    for (const double z : {0, 384, 768}) {
      for (const Vec3d& spoke : kRing) {
        points.push_back(kCentre + spoke * kRadius + Vec3d{0, 0, z});
      }
    }
    HULLCAST_ASSIGN_OR_RETURN(const auto facets,
                              PatchFacets(points, std::size(kRing), 3));
    for (const solids::Polygon& facet : facets) {
      parts_.solids.Add(*solids::MakeFacet(facet),
                        {SolidKind::kPatch, 0, 0, quake::kSolid});
    }
    return absl::OkStatus();
  }

  solids::World::Parts parts_;
  uint32_t brush_count_ = 0;
};

}  // namespace

absl::StatusOr<Map> MakeArena() { return ArenaBuilder().Build(); }

}  // namespace hullcast::maps
