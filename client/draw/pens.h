// Everything that a picture can show, and how it looks. A legend lists the pens
// that were used. Outcomes differ in shape or dashes as well as in colour.

#ifndef HULLCAST_CLIENT_DRAW_PENS_H_
#define HULLCAST_CLIENT_DRAW_PENS_H_

#include <array>

#include "absl/strings/string_view.h"
#include "hullcast/v1/parabolic_trace.pb.h"

namespace hullcast::draw {

enum class Symbol { kArea, kLine, kDot, kCross, kDiamond };

struct Pen {
  // In the legend, and with hyphens the element's class. May be empty.
  absl::string_view name;
  Symbol symbol;
  absl::string_view fill;
  absl::string_view stroke;
  double width = 1;
  // Any further attributes.
  absl::string_view extra{};
};

namespace pens {

using enum Symbol;

inline constexpr absl::string_view kDashed = R"(stroke-dasharray="5 4")";
inline constexpr absl::string_view kEvenOdd = R"(fill-rule="evenodd")";

// The map.
inline constexpr Pen kSolid{"solid", kArea, "#454c57", "#454c57", 0.6};
inline constexpr Pen kThinWall{"thin wall", kLine, "none", "#252a33", 1.2};
inline constexpr Pen kUpright{"patch or triangle, edge on", kLine, "none",
                              "#454c57", 0.9};
inline constexpr Pen kBlocked{"blocked area", kArea, "#5b6370",
                              "none",         0,     kEvenOdd};
inline constexpr Pen kOutlined{"blocked area", kArea, "#c3c8d0",
                               "#454c57",      0.9,   kEvenOdd};
inline constexpr Pen kClip{"clip brush", kArea, "#d9cfe8", "#a596bf", 0.6};
inline constexpr Pen kSky{"sky", kArea, "#d5e9f7", "#a9c9e0", 0.6};
inline constexpr Pen kDoor{"door or platform", kArea, "#b0824f", "#6b4a23",
                           0.8};
inline constexpr Pen kBody{"body", kArea, "#9a6fc4", "#5b3485", 0.8};
inline constexpr Pen kBeside{"solid within the box's width", kArea, "#a3aab5",
                             "#8d95a1", 0.6};
inline constexpr Pen kBeyond{"further back", kArea, "#eceef1", "#d3d7dd", 0.6};
inline constexpr Pen kPlainFloor{"floor beneath", kArea, "#eeece2", "#d8d5c6",
                                 0.5};
inline constexpr Pen kSpawn{"spawn point", kDot, "#1557d6", "#fff", 1.2};
inline constexpr Pen kFacing{"facing", kLine, "none", "#1557d6", 1.6};
inline constexpr Pen kUnit{"unit", kDot, "#7a45ad", "#fff", 1.2};

// From v1::VOLUME_KIND_LAVA on.
inline constexpr std::array<Pen, v1::VolumeKind_MAX> kVolumes{{
    {"lava", kArea, "#f2906b", "#c9572c", 0.6},
    {"slime", kArea, "#b3d35c", "#7b9a26", 0.6},
    {"water", kArea, "#8cc4f0", "#4f93cc", 0.6},
    {"hurt trigger", kArea, "#f8dcdc", "#dc9c9c", 0.6},
    {"jump pad", kArea, "#ffd93b", "#a88700", 0.6},
    {"teleporter", kArea, "#ee8fdc", "#a93f95", 0.6},
}};

// From the lowest floor to the highest.
inline constexpr std::array<Pen, 10> kFloors{{
    {"", kArea, "#f7f5ec", "#b9b7aa", 0.5},
    {"", kArea, "#ebedd9", "#adb099", 0.5},
    {"", kArea, "#dce5c9", "#9ea98a", 0.5},
    {"", kArea, "#cadcbd", "#8da17f", 0.5},
    {"", kArea, "#b7d2b5", "#7b9778", 0.5},
    {"", kArea, "#a3c7b0", "#688d75", 0.5},
    {"", kArea, "#90bbad", "#578273", 0.5},
    {"", kArea, "#80aeab", "#487572", 0.5},
    {"", kArea, "#74a0a8", "#3e6870", 0.5},
    {"", kArea, "#6d91a3", "#385a6c", 0.5},
}};

// Arcs.
inline constexpr Pen kArc{"arc", kLine, "none", "#1557d6", 2.2};
inline constexpr Pen kBlockedArc{"blocked arc", kLine, "none", "#d1242f", 1.2};
inline constexpr Pen kUnflown{
    "the rest of it", kLine, "none", "#d1242f", 1, R"(stroke-dasharray="1 4")"};
inline constexpr Pen kStart{"start", kDot, "#fff", "#1557d6", 2};
inline constexpr Pen kEnd{"end", kDot, "#1557d6", "#fff", 1.2};
inline constexpr Pen kStartBox{
    "box at the start", kArea, "none",
    "#1557d6",          1,     R"(stroke-dasharray="3 3")"};
inline constexpr Pen kEndBox{"box at the end", kArea, "#1557d626", "#1557d6",
                             1.2};
inline constexpr Pen kStrikeBox{"box at the strike", kArea, "#d1242f2e",
                                "#d1242f", 1.2};
inline constexpr Pen kStrike{"strike", kDot, "#d1242f", "#fff", 1.2};
constexpr Pen Renamed(Pen pen, absl::string_view name) {
  pen.name = name;
  return pen;
}
inline constexpr Pen kPath = Renamed(kArc, "path");
inline constexpr Pen kStartCapsule = Renamed(kStartBox, "capsule at the start");
inline constexpr Pen kEndCapsule = Renamed(kEndBox, "capsule at the end");
inline constexpr Pen kStrikeCapsule =
    Renamed(kStrikeBox, "capsule at the strike");
inline constexpr Pen kNearestBody{"body at the least gap", kArea, "#11111114",
                                  "#111", 1};
inline constexpr Pen kNormal{"normal", kLine, "none", "#111", 1.5};
inline constexpr Pen kStruck{"solid struck", kArea, "#f0a13c", "#c97a12", 0.8};
inline constexpr Pen kStruckBeyond{"solid struck, further back", kArea,
                                   "#fbe3c0", "#f0c486", 0.6};
inline constexpr Pen kStruckOutline{"outline of the solid struck", kArea,
                                    "none", "#f0921c", 2};
inline constexpr Pen kGoal{"target", kDiamond, "#12a150", "#fff", 1.2};
inline constexpr Pen kBend{"the section turns", kLine, "none",
                           "#8d95a1",           1,     kDashed};

// Trajectories.
inline constexpr Pen kCell{"cell searched", kArea, "#ffd93b38", "#c9a50e", 0.6};
inline constexpr Pen kHull{"hull", kArea, "#12a1502e", "#0d8a43", 0.8};
inline constexpr Pen kTrajectory{"trajectory", kLine, "none", "#1557d6", 2};
inline constexpr Pen kGap{"gap", kLine, "none", "#1557d6", 2, kDashed};
inline constexpr Pen kClearance{"clearance", kArea, "#1557d624", "none"};
inline constexpr Pen kControls{
    "control polygon", kLine, "none",
    "#6f8fcc",         1,     R"(stroke-dasharray="2 4")"};
inline constexpr Pen kObstacle{"obstacle", kLine, "none", "#7a45ad", 2};
inline constexpr Pen kLivePolygon{"polygon", kArea, "#7a45ad55",
                                  "#7a45ad", 1.2,   kEvenOdd};
inline constexpr Pen kLiveDisc{"disc", kDot, "#7a45ad55", "#7a45ad", 1.2};
inline constexpr Pen kSweptArea{"swept area", kArea, "#1557d640", "none"};
inline constexpr Pen kFootprint{"footprint at each end", kArea, "none",
                                "#1557d6", 1.2};
inline constexpr Pen kFootprintAtContact{"footprint at the first contact",
                                         kArea, "#d1242f2e", "#d1242f", 1.2};
inline constexpr Pen kFound{"segment found", kLine, "none", "#e08a14", 2};
inline constexpr Pen kTouched{"segment touched", kLine, "none", "#d1242f", 3};
inline constexpr Pen kContact{"contact", kDot, "#d1242f", "#fff", 1.2};
inline constexpr Pen kDoubt{"possible contact", kDiamond, "#fff", "#d1242f",
                            1.5};
inline constexpr Pen kDistance{"",     kLine, "none",
                               "#111", 0.8,   R"(stroke-dasharray="2 3")"};
inline constexpr Pen kNearest{"nearest approach", kDiamond, "#111", "#fff",
                              1.2};

// Scans.
inline constexpr Pen kEye{"observer", kDot, "#1557d6", "#fff", 1.2};
inline constexpr Pen kClearLine{"clear line", kLine, "none", "#0b8a3e", 1.2};
inline constexpr Pen kBlockedLine{"blocked line", kLine, "none",
                                  "#d1242f",      1.2,   kDashed};
inline constexpr Pen kTarget{"target", kArea, "#ffd27a", "#a86a00", 1};
inline constexpr Pen kTargetMark{"target", kDot, "#ffd27a", "#a86a00", 1};
inline constexpr Pen kHiddenTarget{
    "target, out of sight",     kArea, "#ffffff66", "#a86a00", 1,
    R"(stroke-dasharray="3 3")"};
inline constexpr Pen kVisiblePart{"visible part", kArea, "#7fd69f", "#7fd69f",
                                  0.8};
inline constexpr Pen kSmoke{"smoke", kArea, "#6b728066", "#6b7280", 0.8};
inline constexpr Pen kClearProbe{"clear probe", kDot, "#0b8a3e", "#fff", 0.8};
inline constexpr Pen kBlockedProbe{"blocked probe", kCross, "none", "#c4161f",
                                   1.6};
inline constexpr Pen kMissedProbe{"probe that strikes nothing", kDot, "#fff",
                                  "#454c57", 1.2};
inline constexpr Pen kAim{"aim point", kDiamond, "none", "#111", 1.5};
inline constexpr Pen kBackdrop{"behind the target", kArea, "#f4f5f7", "none"};
inline constexpr Pen kGround{"level surface", kArea, "#e6e3d3", "#b9b7aa", 0.6};
// By how far they face east or west, rather than north or south.
inline constexpr std::array<Pen, 3> kFacades{{
    {"wall", kArea, "#c3c8d0", "#8d95a1", 0.6},
    {"", kArea, "#b5bbc5", "#838b98", 0.6},
    {"", kArea, "#a7aeb9", "#79818e", 0.6},
}};

}  // namespace pens

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_PENS_H_
