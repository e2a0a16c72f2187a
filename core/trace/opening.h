// Looks for a narrow opening among the arcs of a range of speeds.
//
// Arcs between two fixed points are nested: a longer flight is higher all the
// way. So the arcs that meet one convex solid form an interval of flight times,
// and if two arcs strike the same solid, every arc between them is blocked.
// Only between arcs that strike different solids can there be an opening, and
// there this bisects.

#ifndef HULLCAST_CORE_TRACE_OPENING_H_
#define HULLCAST_CORE_TRACE_OPENING_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/trace/launches.h"

namespace hullcast::trace {

// The caller traces the arcs:
//
//   search.Start(...);
//   while (!search.probes().empty()) {
//     for (Probe& probe : search.probes()) ...  // Fill it in, or stop.
//     search.Bisect();
//   }
class OpeningSearch {
 public:
  struct Probe {
    double time = 0;
    // What stopped the arc with that time of flight.
    uint32_t solid = solids::kNoSolid;
    Vec3f normal{};
  };

  // It bisects until arcs are at most `resolution` apart. The first three
  // arguments must outlive the search.
  void Start(const Scene& scene, const Aim& aim, const Launches& launches,
             double resolution);

  absl::Span<Probe> probes() { return absl::MakeSpan(probes_); }

  // Takes in the probes, and makes the next ones.
  void Bisect();

 private:
  struct Interval {
    Probe low;
    Probe high;
    int halvings = 0;
  };

  void Consider(const Interval& interval);

  const Launches* launches_ = nullptr;
  double resolution_ = 0;
  double gravity_ = 0;
  double target_speed_ = 0;
  std::vector<double> times_;
  std::vector<Probe> probes_;
  // The interval around each probe; empty for the first probes.
  std::vector<Interval> halved_;
  std::vector<Interval> pending_;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_OPENING_H_
