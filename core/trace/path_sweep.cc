#include "core/trace/path_sweep.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "core/geometry/tolerances.h"

namespace hullcast::trace {
namespace {

// The least skin and the least tolerance, in units of the rounding.
constexpr double kLeastSkin = 2;
constexpr double kLeastTolerance = 1.0 / 64;
// A contact is behind a patch if its normal turns this far past the rim.
constexpr double kBehind = -0x1p-10;

// A stretch may stray from a parabola by these shares of the curve and the
// body.
constexpr double kStrayPerCurve = 1.0 / 64;
constexpr double kStrayPerBody = 1.0 / 2;

constexpr int kMaxNudges = 4;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool IsPatch(const solids::SolidSet& set, uint32_t index) {
  return !set.is_triangle(index) &&
         set.label(index).kind == solids::SolidKind::kPatch;
}

}  // namespace

void PathSweep::Begin(const SweepContext& context, const Path& path) {
  context_ = &context;
  path_ = path;
  const double size = MaxNorm(context_->mover.box);
  const double reach = std::max<double>(path.reach, kLeastReach);
  touching_ = kClippingError * (reach + size) + path.error;
  rounding_ =
      kFloatRounding *
          (std::min<double>(reach, context_->mover.scene_reach) + size) +
      16 * touching_;
  precision_ = kLeastTolerance * rounding_;
  least_gap_ = skin_ =
      std::max<double>(context_->mover.skin, kLeastSkin * rounding_);
  starts_in_ = solids::kNoSolid;
  strike_ = {};
  rests_.clear();
  holders_.clear();
  stretch_count_ = 0;
}

void PathSweep::StartCurve(uint32_t number, double tolerance) {
  curve_number_ = number;
  tolerance_ = std::max(tolerance, precision_);
  const auto lets_go = [&](const Holder& holder) {
    context_->budget.StartQuery();
    Pair pair(context_->body, holder.subset->set, holder.index);
    return Encounter(pair, curve_, context_->budget)
        .FirstBeyond({touching_, precision_}, 0)
        .has_value();
  };
  if (!holders_.empty()) {
    holders_.erase(std::remove_if(holders_.begin(), holders_.end(), lets_go),
                   holders_.end());
  }
  stretch_ = 0;
  stretch_count_ = curve_.PiecesWithin(kStrayPerCurve * curve_.size() +
                                       kStrayPerBody * context_->body.radius);
  notes_start_ = number == 0;
  must_repeat_ = false;
  to_ = 0;
  StartStretch();
}

void PathSweep::StartStretch() {
  from_ = to_;
  to_ = stretch_ + 1 == stretch_count_
            ? curve_.end()
            : curve_.end() * (stretch_ + 1) / stretch_count_;
  cutoff_ = 1;
  if (strike_.solid != solids::kNoSolid &&
      (strike_.curve < curve_number_ || strike_.contact.t < from_)) {
    stretch_count_ = 0;
  }
}

void PathSweep::FinishStretch() {
  notes_start_ = false;
  // A strike that was judged before all the rests were known may be excused.
  if (std::exchange(must_repeat_, false)) {
    strike_ = {};
    cutoff_ = 1;
  } else if (++stretch_ < stretch_count_) {
    StartStretch();
  }
}

bool PathSweep::Passes(const solids::Subset& subset, uint32_t index) const {
  const solids::Label label = subset.set.label(index);
  return (label.contents & subset.mask) == 0 ||
         IsLeftOut(label, context_->mover, subset, path_.ignoring);
}

// Most visits are to a solid that the body is clear of, and simply runs into or
// misses. This part is all inlined for them.
[[gnu::flatten]] void PathSweep::Visit(const solids::Subset& subset,
                                       uint32_t index, Pair& pair,
                                       float not_before) {
  if (!subset.set.is_triangle(index) || subset.NeedsLabels()) {
    if (Passes(subset, index)) return;
  }
  context_->budget.StartQuery();
  const double from = from_ + (to_ - from_) * not_before;
  const double to = strike_.solid == solids::kNoSolid
                        ? to_
                        : std::min(to_, strike_.contact.t);
  // The broad phase has shown that the gap at any later `from` is wide.
  if (not_before > 0 && rests_.empty() && starts_in_ == solids::kNoSolid) {
    const std::optional<Contact> contact =
        Encounter(pair, curve_, context_->budget)
            .FirstWithin({skin_, tolerance_}, from, to);
    if (!contact) return;
    if (IsApproaching(*contact)) {
      return Record(subset.first_number + index, *contact);
    }
  }
  VisitByAllRules(subset, index, pair, from, to);
}

bool PathSweep::IsApproaching(const Contact& contact) const {
  return Dot(contact.normal, curve_.VelocityAt(contact.t)) < 0;
}

[[gnu::noinline]] void PathSweep::VisitByAllRules(const solids::Subset& subset,
                                                  uint32_t index, Pair& pair,
                                                  double from, double to) {
  const solids::SolidSet& set = subset.set;
  const uint32_t number = subset.first_number + index;
  const bool is_patch = IsPatch(set, index);
  const auto is_behind = [&](const Contact& contact) {
    return is_patch &&
           Dot(contact.normal,
               set.plane(index, solids::kFrontPlane).normal.As<double>()) <
               kBehind;
  };
  const Level at_skin = {skin_, tolerance_};
  const double resting = margin();

  Encounter encounter(pair, curve_, context_->budget);
  Contact start = encounter.At(from, resting);
  const bool is_start = curve_number_ == 0 && from == 0;
  if (start.gap <= (is_start ? touching_ : 0) &&
      (is_start || is_patch || starts_in_ != solids::kNoSolid)) {
    const std::optional<double> exit =
        encounter.FirstBeyond({touching_, precision_}, from);
    const bool is_point = context_->body.reach() == Vec3d{};
    if (notes_start_ && is_start &&
        (!is_patch || (path_.stands_still && !is_point))) {
      starts_in_ = std::min(starts_in_, number);
      if (!exit) holders_.push_back({&subset, index});
    }
    if (!exit || *exit > to) return;
    start = encounter.At(*exit, resting);
  } else if (notes_start_ && is_start && start.gap <= resting &&
             !is_behind(start)) {
    rests_.push_back({start.normal, GapToKeep(start.gap)});
    must_repeat_ |= strike_.solid != solids::kNoSolid;
  }

  std::optional<Contact> contact = encounter.FirstWithin(at_skin, start, to);
  while (contact && is_behind(*contact)) {
    const std::optional<double> exit =
        encounter.FirstBeyond({skin_ + tolerance_, precision_}, contact->t);
    if (!exit || *exit > to) return;
    contact = encounter.FirstWithin(at_skin, *exit, to);
  }
  if (contact) contact = Strike(encounter, *contact);
  if (contact) Record(number, *contact);
}

// A body within the skin is struck only if it goes on to come nearer than it
// may. The strike is then where that approach began, or entered the skin.
std::optional<Contact> PathSweep::Strike(Encounter& encounter,
                                         const Contact& contact) {
  if (!context_->budget.Spend(std::ssize(rests_))) return std::nullopt;
  std::optional<double> gap = RestingGap(contact);
  if (!gap) {
    if (contact.gap <= 0 || IsApproaching(contact)) {
      return contact;
    }
    gap = GapToKeep(contact.gap);
  }
  least_gap_ = std::min(least_gap_, *gap);
  const std::optional<Contact> too_near = encounter.FirstWithin(
      {*gap, std::min(precision_, *gap / 4)}, contact, curve_.end());
  if (!too_near) return std::nullopt;
  const double began = encounter.StartOfApproach(*too_near, skin_, contact.t);
  return encounter.FirstWithin({skin_, tolerance_}, began, too_near->t)
      .value_or(*too_near);
}

// A contact continues a surface that the body started on if it lies no nearer,
// along that surface's normal, than the body may come to it. So the next
// triangle of a floor does, even by its edge, and a wall does not.
std::optional<double> PathSweep::RestingGap(const Contact& contact) const {
  std::optional<double> least;
  for (const Rest& rest : rests_) {
    const double depth = (contact.gap + context_->body.radius) *
                             Dot(contact.normal, rest.normal) -
                         context_->body.radius;
    if (depth >= rest.gap) least = std::min(least.value_or(rest.gap), rest.gap);
  }
  return least;
}

// Rounding may turn a velocity slightly inward, and make a floor uneven.
double PathSweep::GapToKeep(double gap) const {
  return std::min(gap, skin_) - std::min(gap / 2, rounding_);
}

void PathSweep::Record(uint32_t number, const Contact& contact) {
  if (strike_.solid != solids::kNoSolid &&
      std::pair(contact.t, number) >
          std::pair(strike_.contact.t, strike_.solid)) {
    return;
  }
  strike_ = {number, curve_number_, contact};
  if (to_ > from_) {
    cutoff_ =
        static_cast<float>(std::min((contact.t - from_) / (to_ - from_), 1.0));
  }
}

uint32_t PathSweep::stays_in() const {
  uint32_t lowest = solids::kNoSolid;
  for (const auto& [subset, index] : holders_) {
    lowest = std::min(lowest, subset->first_number + index);
  }
  return lowest;
}

Vec3f PathSweep::Settle(Vec3d end, Vec3f start) {
  Vec3f position = end.As<float>();
  if (least_gap_ >= rounding_ || starts_in_ != solids::kNoSolid) {
    return position;
  }

  const Vec3d reach =
      context_->body.reach() + Vec3d{1, 1, 1} * (kMaxNudges * rounding_);
  const Box3f near = {(end + context_->body.centre - reach).As<float>(),
                      (end + context_->body.centre + reach).As<float>()};
  Finding in_the_way;
  Vec3d nudged = end;
  for (int nudges = 0; nudges <= kMaxNudges; ++nudges) {
    const Vec3d shift = position.As<double>() - end;
    if (shift == Vec3d{}) return position;
    in_the_way = {};
    for (const solids::Subset& subset : context_->subsets) {
      subset.set.ForEachNear(near, subset.mask, [&](uint32_t index) {
        const uint32_t number = subset.first_number + index;
        if (number > in_the_way.solid || Passes(subset, index)) return;
        Pair pair(context_->body, subset.set, index);
        const Separation apart = pair.At(end, kInfinity);
        if (context_->budget.Spend(pair.TakeSteps()) && apart.gap > 0 &&
            apart.gap + Dot(apart.normal, shift) <= 16 * touching_) {
          in_the_way = {number, 0, {apart}};
        }
      });
    }
    if (in_the_way.solid == solids::kNoSolid) return position;
    nudged = nudged + in_the_way.contact.normal * (rounding_ / 2);
    position = nudged.As<float>();
  }
  strike_ = in_the_way;
  return start;
}

uint32_t PathSweep::SurfaceFlagsStruck() const {
  const solids::Subset* subset = &context_->subsets.back();
  while (subset->first_number > strike_.solid) --subset;
  const uint32_t index = strike_.solid - subset->first_number;
  if (subset->set.is_triangle(index)) return 0;
  const auto side = [&](size_t i) { return subset->set.plane(index, i); };
  const auto alignment = [&](size_t i) {
    return Dot(side(i).normal.As<double>(), strike_.contact.normal);
  };
  const auto sides =
      std::views::iota(size_t{0}, subset->set.plane_count(index));
  return side(std::ranges::max(sides, {}, alignment)).surface_flags;
}

}  // namespace hullcast::trace
