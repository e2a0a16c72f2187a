#include "core/trace/slide.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/solids/limits.h"
#include "core/trace/touch.h"

namespace hullcast::trace {
namespace {

constexpr double kNoTimeLimit = std::numeric_limits<double>::infinity();

// A skin pokes at most √3 times its thickness past a corner, so a body at one
// skin from a surface clears its crests with a quarter of that.
constexpr float kThinning = 0.25F;
constexpr int kMaxThinnings = 2;
// After so many strikes in a row at one place, the surfaces hold the body.
constexpr int kMaxStalls = 32;
// Normals this close, within about a degree, belong to one flat surface. That
// covers the tilt of a capsule's normal at a seam between rounded facets.
constexpr float kSameSurface = 1 - 0x1p-13F;
// The share of its speed that a body may lose on such a surface.
constexpr float kSoftImpact = 0x1p-6F;
// A surface that leans less than this from level is a ceiling, not a ledge.
constexpr float kLeastLedgeNormal = 0.1F;

float SlideSkin(const Mover& mover, const Arc& arc) {
  const float speed =
      MaxNorm(arc.velocity) + MaxNorm(mover.acceleration) * arc.duration / 2;
  const float reach = std::clamp(MaxNorm(arc.start) + speed * arc.duration,
                                 kLeastReach, mover.scene_reach);
  const float least = kLeastSlideSkin * reach;
  if (mover.skin >= least) return mover.skin;
  // Flights with equal skins share a batch.
  return std::ldexp(2.0F, std::ilogb(least));
}

}  // namespace

void Slider::Start() {
  skin_ = move_.skin = SlideSkin(scene_.mover(), move_.arc);
}

bool Slider::Advance(const Result& result) {
  ++move_count_;
  return phase_ == Phase::kFly ? EndLeg(result) : GoOnStepping(result);
}

bool Slider::EndLeg(const Result& result) {
  const bool was_last = move_.arc.duration >= duration_ - time_;
  const Result end = FinishLeg(result);
  if (end.outcome == Outcome::kAllSolid) {
    return Finish(EndState::kStopped, end.position, end.velocity);
  }
  stalls_ = end.position == move_.arc.start ? stalls_ + 1 : 0;
  if (leaving_ && !end.has_strike()) contacts_.Remove(*leaving_);
  contacts_.MoveTo(end.position, skin_);
  if (end.has_strike()) return Meet(end);
  if (was_last) return Finish(EndState::kFlying, end.position, end.velocity);
  thinnings_ = 0;
  return Fly(end.position, end.velocity, kNoTimeLimit);
}

bool Slider::Meet(const Result& strike) {
  if (thinnings_ > 0 && Dot(strike.normal, held_.normal) >= kSameSurface) {
    // It was no ghost, but a seam. Go back to a whole skin from the surface.
    while (!flight_.legs.empty() && flight_.legs.back().time >= held_.time &&
           flight_.legs.size() > 1) {
      flight_.legs.pop_back();
    }
    time_ = held_.time;
  } else {
    const auto passing = thinnings_ < kMaxThinnings
                             ? TimeToPassGhost(scene_, move_, strike)
                             : std::nullopt;
    if (thinnings_ == 0 || !passing) held_ = strike;
    if (passing) {
      if (leg_count_ == 1) List(strike);
      ++thinnings_;
      return Fly(strike.position, strike.velocity, *passing);
    }
  }
  thinnings_ = 0;
  List(held_);
  if (held_.walkable) {
    return Finish(EndState::kLanded, held_.position, held_.velocity);
  }
  return StartStep() || SlideOn();
}

bool Slider::SlideOn() {
  contacts_.Add(held_);
  return Fly(held_.position, held_.velocity, kNoTimeLimit);
}

bool Slider::Fly(Vec3f position, Vec3f velocity, double time_limit) {
  phase_ = Phase::kFly;
  move_.arc.start = position;
  move_.skin = skin_;
  while (true) {
    move_.arc.velocity = velocity;
    move_.arc.duration =
        static_cast<float>(std::min<double>(time_limit, duration_ - time_));
    move_.acceleration = scene_.acceleration();
    contacts_.Constrain(move_);
    leaving_.reset();
    const auto surfaces = contacts_.surfaces();
    for (size_t i = 0; i < surfaces.size(); ++i) {
      if (!surfaces[i].bears) continue;
      const auto time = static_cast<float>(
          TimeToSlideOff(scene_, surfaces[i].solid, move_, budget_));
      if (time < move_.arc.duration) {
        move_.arc.duration = time;
        leaving_ = i;
      }
    }
    if (!leaving_ || move_.arc.duration > 0) break;
    contacts_.Remove(*leaving_);
  }
  for (int i = 0; i < thinnings_; ++i) move_.skin *= kThinning;

  const Vec3d left = move_.arc.velocity.As<double>();
  if (move_.acceleration == Vec3f{} &&
      Dot(left, left) <=
          2 * kLeastHop * skin_ * Length(scene_.acceleration().As<double>())) {
    return Finish(EndState::kAtRest, position, {});
  }
  if (time_ >= duration_) {
    return Finish(EndState::kFlying, position, move_.arc.velocity);
  }
  if (stalls_ >= kMaxStalls || move_count_ >= solids::kMaxSlideLegs) {
    return Finish(EndState::kStopped, position, move_.arc.velocity);
  }
  return true;
}

// Passing from facet to facet of one flat surface is not a new strike.
void Slider::List(const Result& strike) {
  std::vector<Result>& strikes = flight_.strikes;
  const float impact = strike.impact_speed;
  const bool is_soft =
      impact * impact <= 2 * skin_ * MaxNorm(scene_.acceleration()) ||
      impact <= kSoftImpact * Length(strike.velocity);
  // A crease has two surfaces.
  for (size_t back = 1; back <= std::min<size_t>(strikes.size(), 2); ++back) {
    const Result& listed = strikes[strikes.size() - back];
    if ((is_soft || listed.time == strike.time) &&
        Dot(listed.normal, strike.normal) >= kSameSurface &&
        (!strike.walkable || listed == strike)) {
      return;
    }
  }
  if (strikes.size() == solids::kMaxSlideStrikes) strikes.pop_back();
  strikes.push_back(strike);
}

// A step goes up by the step height, across the edge of the ledge, and down
// again. It counts only if that ends on walkable ground. As in Quake, a body
// that is rising may step only within a step's height of the ground.

float Slider::step_height() const {
  return options_.step_height.value_or(scene_.world().rules().step_height);
}

// Far enough to put a box just over the edge, or a capsule's axis above it.
// Zero if the body is not moving across towards the surface.
Vec3f Slider::StepAcross() const {
  const Vec3f up = scene_.up();
  const Vec3f inward = up * Dot(held_.normal, up) - held_.normal;
  const float lean = Length(inward);
  if (lean < kLeastLedgeNormal || Dot(inward, held_.velocity) <= 0) return {};
  const float radius = scene_.mover().capsule.value_or(Capsule{}).radius;
  return inward * (radius + 2 * skin_ / (lean * lean));
}

bool Slider::StartStep() {
  if (step_height() == 0) return false;
  const Vec3f across = StepAcross();
  const Vec3f rise = scene_.up() * step_height();
  // Most walls are plainly too high, which takes no trace to see.
  if (across == Vec3f{} ||
      Overlaps(scene_, held_.solid_number,
               held_.position.As<double>() + (rise + across).As<double>())) {
    return false;
  }
  move_.skin = skin_;
  const bool is_rising = Dot(held_.velocity, scene_.up()) > 0;
  phase_ = is_rising ? Phase::kFindGround : Phase::kRaise;
  Shift(held_.position, is_rising ? -rise : rise);
  return true;
}

bool Slider::GoOnStepping(const Result& result) {
  if (result.outcome != Outcome::kClear && result.outcome != Outcome::kHit) {
    return SlideOn();
  }
  const Vec3f up = scene_.up();
  const float risen = Dot(result.position - held_.position, up);
  if (phase_ == Phase::kFindGround) {
    if (!result.walkable) return SlideOn();
    phase_ = Phase::kRaise;
    Shift(held_.position, up * step_height());
    return true;
  }
  if (phase_ == Phase::kRaise) {
    phase_ = Phase::kCross;
    Shift(result.position, StepAcross());
    return true;
  }
  if (phase_ == Phase::kCross) {
    // A stair's next riser may stop a capsule short, but not this short.
    if (result.fraction < 0.25F) return SlideOn();
    phase_ = Phase::kLower;
    Shift(result.position, up * -risen);
    return true;
  }
  // A capsule that rests on an edge touches it above its own lowest point.
  const float radius = scene_.mover().capsule.value_or(Capsule{}).radius;
  const float ledge = risen + radius * (1 - Dot(result.normal, up));
  if (!result.walkable || ledge > step_height() + skin_) return SlideOn();

  Result landing = result;
  landing.time = held_.time;
  landing.fraction = held_.fraction;
  landing.velocity = held_.velocity;
  landing.impact_speed = std::max(0.0F, -Dot(held_.velocity, result.normal));
  List(landing);
  NoteLeg(
      {time_, 0, landing.position, landing.velocity, scene_.acceleration()});
  return Finish(EndState::kLanded, landing.position, landing.velocity);
}

}  // namespace hullcast::trace
