#include "core/trace/path_sweep.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace hullcast::trace {
namespace {

// Rounding a position to float moves it along a unit normal by less than
// √3·2⁻²⁴ of its largest coordinate.
constexpr double kRoundingPerUnit = 0x1p-22;
// Well above the error of a gap, which is found in double precision.
constexpr double kTouchingPerUnit = 0x1p-44;
// The least skin and the least tolerance, in units of the rounding.
constexpr double kLeastSkin = 2;
constexpr double kLeastTolerance = 1.0 / 64;
// A contact is behind a patch if its normal turns this far past the rim.
constexpr double kBehind = -0x1p-10;

constexpr int kMaxNudges = 4;
constexpr int64_t kStepsPerStretch = 100;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool IsPatch(const solids::SolidSet& set, uint32_t index) {
  return !set.is_triangle(index) &&
         set.label(index).kind == solids::SolidKind::kPatch;
}

}  // namespace

PathSweep::PathSweep(const Mover& mover,
                     absl::Span<const solids::Subset> subsets, Budget& budget)
    : mover_(mover), subsets_(subsets), budget_(budget), body_(mover.body()) {}

void PathSweep::Begin(const Path& path) {
  path_ = path;
  const double size = MaxNorm(mover_.box);
  const double reach = std::max<double>(path.reach, kLeastReach);
  touching_ = kTouchingPerUnit * (reach + size) + path.error;
  rounding_ =
      kRoundingPerUnit * (std::min<double>(reach, mover_.scene_reach) + size) +
      16 * touching_;
  precision_ = kLeastTolerance * rounding_;
  least_gap_ = skin_ = std::max<double>(mover_.skin, kLeastSkin * rounding_);
  starts_in_ = solids::kNoSolid;
  strike_ = {};
  rests_.clear();
  holders_.clear();
  budget_.StartQuery();
}

bool PathSweep::Add(const Curve& curve, uint32_t number, double tolerance) {
  curve_number_ = number;
  curve_ = &curve;
  tolerance_ = std::max(tolerance, precision_);
  const auto lets_go = [&](const Holder& holder) {
    Pair pair(body_, holder.subset->set, holder.index);
    return Encounter(pair, curve, budget_)
        .FirstBeyond({touching_, precision_}, 0)
        .has_value();
  };
  holders_.erase(std::remove_if(holders_.begin(), holders_.end(), lets_go),
                 holders_.end());

  const int count = Chords::Needed(curve, body_);
  for (int i = 0; i < count; ++i) {
    const double from = curve.end() * i / count;
    if (strike_.solid != solids::kNoSolid &&
        (strike_.curve < curve_number_ || strike_.contact.t < from)) {
      break;
    }
    notes_start_ = curve_number_ == 0 && i == 0;
    if (!SweepStretch(from, i + 1 == count ? curve.end()
                                           : curve.end() * (i + 1) / count)) {
      return false;
    }
  }
  return budget_.status().ok();
}

bool PathSweep::SweepStretch(double from, double to) {
  if (!budget_.Spend(kStepsPerStretch)) return false;
  const Chords chords(*curve_, body_, skin_ + tolerance_ + 2 * rounding_, from,
                      to);
  chords_ = &chords;
  from_ = from;
  to_ = to;
  do {
    must_repeat_ = false;
    cutoff = Chords::kCount;
    for (const solids::Subset& subset : subsets_) {
      subset_ = &subset;
      if (!Traverse(subset, *this, budget_)) return false;
    }
    // A strike that was judged before all the rests were known may be excused.
    if (must_repeat_) strike_ = {};
    notes_start_ = false;
  } while (must_repeat_);
  return true;
}

bool PathSweep::Passes(const solids::Subset& subset, uint32_t index) const {
  return IsLeftOut(subset.set.label(index), mover_, subset, path_.ignoring);
}

bool PathSweep::Visit(uint32_t index) {
  const solids::SolidSet& set = subset_->set;
  if (!set.is_triangle(index) && Passes(*subset_, index)) return true;
  const uint32_t number = subset_->first_number + index;
  const bool is_patch = IsPatch(set, index);
  const auto is_behind = [&](const Contact& contact) {
    return is_patch &&
           Dot(contact.normal,
               set.plane(index, solids::kFrontPlane).normal.As<double>()) <
               kBehind;
  };
  const Level at_skin = {skin_, tolerance_};
  const double resting = skin_ + tolerance_ + 2 * rounding_;
  const double to = strike_.solid == solids::kNoSolid
                        ? to_
                        : std::min(to_, strike_.contact.t);

  Pair pair(body_, set, index);
  Encounter encounter(pair, *curve_, budget_);
  Contact start = encounter.At(from_, resting);
  const bool is_start = curve_number_ == 0 && from_ == 0;
  if (start.gap <= (is_start ? touching_ : 0) &&
      (is_start || is_patch || starts_in_ != solids::kNoSolid)) {
    const std::optional<double> exit =
        encounter.FirstBeyond({touching_, precision_}, from_);
    const bool is_point = body_.reach() == Vec3d{};
    if (notes_start_ && (!is_patch || (path_.stands_still && !is_point))) {
      starts_in_ = std::min(starts_in_, number);
      if (!exit) holders_.push_back({subset_, index});
    }
    if (!exit || *exit > to) return budget_.status().ok();
    start = encounter.At(*exit, resting);
  } else if (notes_start_ && start.gap <= resting && !is_behind(start)) {
    rests_.push_back({start.normal, GapToKeep(start.gap)});
    must_repeat_ |= strike_.solid != solids::kNoSolid;
  }

  std::optional<Contact> contact = encounter.FirstWithin(at_skin, start, to);
  while (contact && is_behind(*contact)) {
    const std::optional<double> exit =
        encounter.FirstBeyond({skin_ + tolerance_, precision_}, contact->t);
    if (!exit || *exit > to) return budget_.status().ok();
    contact = encounter.FirstWithin(at_skin, *exit, to);
  }
  if (contact) contact = Strike(encounter, *contact);
  if (contact) Record(number, *contact);
  return budget_.status().ok();
}

// A body within the skin is struck only if it goes on to come nearer than it
// may. The strike is then where that approach began, or entered the skin.
std::optional<Contact> PathSweep::Strike(Encounter& encounter,
                                         const Contact& contact) {
  if (!budget_.Spend(std::ssize(rests_))) return std::nullopt;
  std::optional<double> gap = RestingGap(contact);
  if (!gap) {
    if (contact.gap <= 0 ||
        Dot(contact.normal, curve_->VelocityAt(contact.t)) < 0) {
      return contact;
    }
    gap = GapToKeep(contact.gap);
  }
  least_gap_ = std::min(least_gap_, *gap);
  const std::optional<Contact> too_near = encounter.FirstWithin(
      {*gap, std::min(precision_, *gap / 4)}, contact, curve_->end());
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
    const double depth =
        (contact.gap + body_.radius) * Dot(contact.normal, rest.normal) -
        body_.radius;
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
    cutoff = static_cast<float>(Chords::kCount * (contact.t - from_) /
                                (to_ - from_));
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
  if (least_gap_ >= rounding_ || starts_in_ != solids::kNoSolid)
    return position;

  const Vec3d reach = body_.reach() + Vec3d{1, 1, 1} * (kMaxNudges * rounding_);
  const Box3f near = {(end + body_.centre - reach).As<float>(),
                      (end + body_.centre + reach).As<float>()};
  Finding in_the_way;
  Vec3d nudged = end;
  for (int nudges = 0; nudges <= kMaxNudges; ++nudges) {
    const Vec3d shift = position.As<double>() - end;
    if (shift == Vec3d{}) return position;
    in_the_way = {};
    for (const solids::Subset& subset : subsets_) {
      subset.set.ForEachNear(near, subset.mask, [&](uint32_t index) {
        const uint32_t number = subset.first_number + index;
        if (number > in_the_way.solid || Passes(subset, index)) return;
        Pair pair(body_, subset.set, index);
        const Separation apart = pair.At(end, kInfinity);
        if (budget_.Spend(pair.TakeSteps()) && apart.gap > 0 &&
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
  const solids::Subset* subset = &subsets_.back();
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
