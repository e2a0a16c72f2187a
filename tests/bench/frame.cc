// Times a bot's frame through the embedded engine, sleeping between frames.
//
// Usage: bench-frame MAP ARCS BODIES ARCS_A_FRAME FRAMES_A_SECOND RESULTS
//
// ARCS holds the engine peer's records, and BODIES six floats for each box. A
// frame makes its query anew, as it must when the bodies have moved. This
// prints the microseconds that each took by the clock, and writes to RESULTS
// where each of their arcs ended, and whether on a body.

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "core/engine/engine.h"
#include "core/maps/files.h"

namespace hullcast {
namespace {

using Clock = std::chrono::steady_clock;

// As many as the peer times.
constexpr size_t kFrames = 30;

struct PeerArc {
  Vec3f start;
  Vec3f velocity;
  Vec3f acceleration;
  float duration;
  Box3f box;
  uint32_t mask;
};

struct End {
  Vec3f position;
  uint32_t on_body;
};

template <typename Record>
absl::StatusOr<std::vector<Record>> ReadRecords(const char* path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes, maps::ReadFile(path));
  std::vector<Record> records(bytes.size() / sizeof(Record));
  std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
  return records;
}

absl::Status RunFrame(const LoadedMap& map, const PeerArc& shared,
                      absl::Span<const Box3f> bodies,
                      absl::Span<const trace::Arc> arcs,
                      absl::Span<trace::Result> results) {
  TraceQuery::Settings settings = {.box = shared.box};
  settings.acceleration = shared.acceleration;
  settings.solids = {.mask = shared.mask, .world_only = true};
  settings.solids.obstacles.reserve(bodies.size());
  for (uint32_t id = 0; id < bodies.size(); ++id) {
    settings.solids.obstacles.push_back({id, bodies[id]});
  }
  Budget budget;
  HULLCAST_ASSIGN_OR_RETURN(const TraceQuery query,
                            TraceQuery::Make(map, settings, budget));
  return query.Run(arcs, results, budget);
}

absl::Status Run(absl::Span<char*> arguments) {
  if (arguments.size() != 7) {
    return Invalid(
        "usage: MAP ARCS BODIES ARCS_A_FRAME FRAMES_A_SECOND RESULTS");
  }
  HULLCAST_ASSIGN_OR_RETURN(const Engine engine,
                            Engine::Open({.paths = {arguments[1]}}));
  HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map, engine.Find(""));
  HULLCAST_ASSIGN_OR_RETURN(const auto records,
                            ReadRecords<PeerArc>(arguments[2]));
  HULLCAST_ASSIGN_OR_RETURN(const auto bodies,
                            ReadRecords<Box3f>(arguments[3]));
  const size_t size = std::stoul(arguments[4]);
  const std::chrono::microseconds pause(1'000'000 / std::stoi(arguments[5]));
  if (records.size() < kFrames * size) return Invalid("too few arcs");
  std::vector<trace::Arc> arcs;
  arcs.reserve(records.size());
  for (const PeerArc& arc : records) {
    arcs.push_back({.start = arc.start,
                    .velocity = arc.velocity,
                    .duration = arc.duration});
  }

  // The peer, too, runs all the arcs once before its frames.
  std::vector<trace::Result> results(arcs.size());
  HULLCAST_RETURN_IF_ERROR(
      RunFrame(*map, records[0], bodies, arcs, absl::MakeSpan(results)));
  results.assign(size, {});

  std::ofstream ends(arguments[6], std::ios::binary);
  for (size_t frame = 0; frame < kFrames; ++frame) {
    std::this_thread::sleep_for(pause);
    const Clock::time_point began = Clock::now();
    HULLCAST_RETURN_IF_ERROR(RunFrame(*map, records[0], bodies,
                                      {&arcs[frame * size], size},
                                      absl::MakeSpan(results)));
    const std::chrono::duration<double, std::micro> took = Clock::now() - began;
    std::cout << took.count() << "\n";
    for (const trace::Result& result : results) {
      const End end = {result.position,
                       result.solid.kind == solids::SolidKind::kObstacle};
      ends.write(reinterpret_cast<const char*>(&end), sizeof(end));
    }
  }
  return ends.flush() ? absl::OkStatus() : Invalid("cannot write the results");
}

}  // namespace
}  // namespace hullcast

int main(int argc, char** argv) {
  const absl::Status status = hullcast::Run(absl::MakeSpan(argv, argc));
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
