// The controller of a flight that slides until it lands, as a player does.
//
// At each strike the velocity and the acceleration lose the parts that go into
// the surfaces in contact. What is left of the acceleration is constant until
// the body slides off one of them, so each leg is still a parabola.

#ifndef HULLCAST_CORE_TRACE_SLIDE_H_
#define HULLCAST_CORE_TRACE_SLIDE_H_

#include <cstddef>
#include <optional>

#include "core/trace/contact_set.h"
#include "core/trace/controller.h"

namespace hullcast::trace {

class Slider : public Controller {
 public:
  using Controller::Controller;

  void Start();
  bool Advance(const Result& result);

 private:
  // What the present move is for. The last four are the parts of a step.
  enum class Phase { kFly, kFindGround, kRaise, kCross, kLower };

  bool EndLeg(const Result& result);
  bool Meet(const Result& strike);
  bool Fly(Vec3f position, Vec3f velocity, double time_limit);
  void List(const Result& strike);

  bool StartStep();
  bool GoOnStepping(const Result& result);
  bool SlideOn();
  float step_height() const;
  Vec3f StepAcross() const;

  Phase phase_ = Phase::kFly;
  float skin_ = 0;
  ContactSet contacts_;
  // The surface that the body slides off at the end of the present leg.
  std::optional<size_t> leaving_;
  // The strike that is being stepped over, or that may be a ghost.
  Result held_;
  // How many times the skin has been thinned to get past a ghost.
  int thinnings_ = 0;
  // Strikes in a row at one place.
  int stalls_ = 0;
  size_t move_count_ = 0;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_SLIDE_H_
