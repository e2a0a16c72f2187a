// The packed records, as the protos lay them out.

#ifndef HULLCAST_SERVER_SERVICE_RECORDS_H_
#define HULLCAST_SERVER_SERVICE_RECORDS_H_

#include <cstddef>
#include <cstdint>
#include <limits>

#include "core/bezier/check.h"
#include "core/scan/scan.h"
#include "core/trace/aim.h"
#include "core/trace/flight.h"

namespace hullcast::server {

struct ArcRecord {
  Vec3f start;
  Vec3f velocity;
  float duration;
};

// The kind and the id identify the solid that an arc starts in.
struct StartRecord {
  solids::SolidKind kind{};
  uint32_t id = 0;
};

// What TraceRecord and FlightRecord begin with.
struct StrikeRecord {
  trace::Outcome outcome;
  float time;
  float fraction;
  Vec3f position;
  Vec3f velocity;
  Vec3f normal;
  uint32_t surface_flags;
  solids::Label solid;
  float impact_speed;
  uint32_t walkable;
};

struct TraceRecord {
  StrikeRecord first;
  StartRecord started_in;
};

struct FlightRecord {
  StrikeRecord first;
  trace::End end;
  uint32_t strike_count;
  uint32_t volume_bits = 0;
  solids::VolumeKind first_volume_kind{};
  float first_volume_time = 0;
  StartRecord started_in{};
};

struct AimRecord {
  Vec3f start;
  Vec3f target;
  float speed;
};

struct AimResultRecord {
  struct Solution {
    Vec3f velocity;
    float time = 0;
  };

  trace::AimOutcome outcome;
  uint32_t solution_count;
  uint32_t blocked_count;
  // One speed and a still target have no more.
  Solution solutions[2]{};
  solids::SolidKind kind{};
  uint32_t id = 0;
  uint32_t submodel = 0;
  StartRecord started_in{};
};

struct CheckRecord {
  bezier::Verdict verdict;
  uint32_t segment = bezier::kNoSegment;
  double t = 0;
  Point2 point{};
  uint32_t feature = 0;
  uint32_t proven = 0;
  double distance = std::numeric_limits<double>::infinity();
  double nearest_t = 0;
  uint32_t nearest_segment = bezier::kNoSegment;
  uint32_t nearest_feature = 0;
  solids::SolidKind kind{};
  uint32_t submodel = 0;
  solids::SolidKind nearest_kind{};
  uint32_t nearest_submodel = 0;
  uint32_t inside = 0;
};

struct ScanRecord {
  uint32_t observer;
  uint32_t target;
};

struct ScanResultRecord {
  uint32_t visibility;
  float exposure;
  Vec3f aim;
  Vec3f origin;
  scan::BlockerKind blocker_kind;
  uint32_t blocker_part;
  uint32_t blocker_unit;
  Vec3i blocker_tile;
  solids::SolidKind solid_kind;
  uint32_t solid_id;
  uint32_t solid_submodel;
};

static_assert(sizeof(ArcRecord) == 28 && sizeof(TraceRecord) == 84 &&
              sizeof(FlightRecord) == 132 && sizeof(AimRecord) == 28 &&
              sizeof(AimResultRecord) == 64 &&
              offsetof(CheckRecord, inside) == 80 &&
              sizeof(ScanResultRecord) == 68);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SERVICE_RECORDS_H_
