// What bouncing and sliding share. A controller is a state machine that steers
// one flight: it asks for a move, is told the result, and asks for the next.
// That lets Follow() trace the moves of many flights as one batch.

#ifndef HULLCAST_CORE_TRACE_CONTROLLER_H_
#define HULLCAST_CORE_TRACE_CONTROLLER_H_

#include <algorithm>

#include "core/base/budget.h"
#include "core/trace/flight.h"

namespace hullcast::trace {

// A trace with its own acceleration and skin.
struct Move {
  Arc arc;
  Vec3f acceleration;
  float skin = 0;
};

// A subclass adds these two:
//
//   void Start();                       // Sets the first move.
//   bool Advance(const Result& result); // Sets the next. False at the end.
class Controller {
 public:
  // All the arguments but `arc` must outlive it.
  Controller(const Scene& scene, const FlightOptions& options, const Arc& arc,
             Flight& flight, Budget& budget)
      : scene_(scene),
        options_(options),
        flight_(flight),
        budget_(budget),
        move_{arc, scene.acceleration(), scene.mover().skin},
        duration_(arc.duration) {}

  const Move& move() const { return move_; }

 protected:
  // Records the present move, which ended in `result`, as a leg. Returns that
  // result with its time counted from the start of the flight.
  Result FinishLeg(Result result) {
    if (leg_count_++ == 0) flight_.first = result;
    NoteLeg({time_, result.time, move_.arc.start, move_.arc.velocity,
             move_.acceleration});
    time_ = std::min(time_ + result.time, duration_);
    result.time = time_;
    result.fraction = duration_ > 0 ? time_ / duration_ : 0;
    return result;
  }

  void NoteLeg(const Leg& leg) {
    if (options_.report_legs || options_.report_volumes) {
      flight_.legs.push_back(leg);
    }
  }

  // Asks for a straight move, which takes none of the flight's time.
  void Shift(Vec3f from, Vec3f offset) {
    move_.arc.start = from;
    move_.arc.velocity = offset;
    move_.arc.duration = 1;
    move_.acceleration = {};
  }

  // Returns false, for Advance() to pass on.
  bool Finish(EndState state, Vec3f position, Vec3f velocity) {
    flight_.end = {state, state == EndState::kFlying ? duration_ : time_,
                   position, velocity};
    return false;
  }

  const Scene& scene_;
  const FlightOptions& options_;
  Flight& flight_;
  Budget& budget_;
  Move move_;
  // Of the whole flight.
  const float duration_;
  // When the present move starts.
  float time_ = 0;
  size_t leg_count_ = 0;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_CONTROLLER_H_
