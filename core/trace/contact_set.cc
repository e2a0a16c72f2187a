#include "core/trace/contact_set.h"

#include <algorithm>
#include <cmath>

#include "core/geometry/tolerances.h"

namespace hullcast::trace {
namespace {

// A body is still against a surface within this many skins of where it struck.
constexpr float kSkinsInContact = 2;

using Normals = absl::InlinedVector<Vec3d, 12>;

bool ClearsAll(Vec3d v, const Normals& normals, double slack) {
  return std::ranges::all_of(normals,
                             [&](Vec3d n) { return Dot(n, v) >= -slack; });
}

// The vector nearest to `v` that goes into none of the surfaces: its projection
// on a convex cone. That runs along one surface or along the crease of two, or
// is zero, and the nearest of those is the longest.
Vec3d ProjectOnCone(Vec3d v, const Normals& normals) {
  const double slack = kClippingError * MaxNorm(v);
  if (ClearsAll(v, normals, 0)) return v;
  Vec3d best;
  const auto consider = [&](Vec3d each) {
    if (Dot(each, each) > Dot(best, best) && ClearsAll(each, normals, slack)) {
      best = each;
    }
  };
  for (size_t i = 0; i < normals.size(); ++i) {
    const Vec3d n = normals[i];
    consider(v - n * (Dot(v, n) / Dot(n, n)));
    for (size_t j = 0; j < i; ++j) {
      const Vec3d crease = Normalized(Cross(n, normals[j]));
      consider(crease * Dot(v, crease));
    }
  }
  return best;
}

// Rounds `v` to float so that it still goes into none of the surfaces. If it
// did, however slightly, a long leg would strike that surface at once.
Vec3f RoundOutward(Vec3d v, const Normals& normals) {
  constexpr int kMaxTries = 12;
  Vec3f rounded = v.As<float>();
  if (ClearsAll(rounded.As<double>(), normals, 0)) return rounded;
  Vec3d outward;
  for (const Vec3d n : normals) {
    if (Dot(n, v) <= kFloatVectorError * MaxNorm(v)) outward = outward + n;
  }
  for (int i = 0; i < kMaxTries; ++i) {
    rounded = (v + outward * std::ldexp(MaxNorm(v), i - 24)).As<float>();
    if (ClearsAll(rounded.As<double>(), normals, 0)) return rounded;
  }
  return v.As<float>();
}

}  // namespace

void ContactSet::Add(const Result& strike) {
  const Surface added = {strike.normal.As<double>(), strike.solid_number,
                         strike.position};
  for (size_t i = surfaces_.size(); i-- > 0;) {
    const Surface& old = surfaces_[i];
    if (old.solid == added.solid || old.normal == added.normal) Remove(i);
  }
  if (surfaces_.size() == kMaxSurfaces) Remove(0);
  surfaces_.push_back(added);
}

void ContactSet::MoveTo(Vec3f position, float skin) {
  for (size_t i = surfaces_.size(); i-- > 0;) {
    Surface& surface = surfaces_[i];
    if (surface.bears) surface.position = position;
    if (MaxNorm(surface.position - position) > kSkinsInContact * skin) {
      Remove(i);
    }
  }
}

void ContactSet::Constrain(Move& move) {
  const Vec3d pull = move.acceleration.As<double>();
  Normals all;
  for (const Surface& surface : surfaces_) all.push_back(surface.normal);
  Vec3d velocity = ProjectOnCone(move.arc.velocity.As<double>(), all);

  // The surfaces that the body runs along, rather than away from.
  Normals along;
  const auto is_along = [&](Vec3d n) {
    return std::ranges::count(along, n) > 0;
  };
  for (const Vec3d n : all) {
    if (Dot(n, velocity) <= kFloatVectorError * MaxNorm(move.arc.velocity)) {
      along.push_back(n);
    }
  }
  Vec3d acceleration = ProjectOnCone(pull, along);
  while (along.size() < all.size()) {
    const auto hop = std::ranges::find_if(all, [&](Vec3d n) {
      const double speed = Dot(n, velocity);
      return !is_along(n) &&
             speed * speed <= -2 * Dot(n, acceleration) * kLeastHop * move.skin;
    });
    if (hop == all.end()) break;
    along.push_back(*hop);
    Normals both_ways = all;
    for (const Vec3d n : along) both_ways.push_back(-n);
    velocity = ProjectOnCone(velocity, both_ways);
    acceleration = ProjectOnCone(pull, along);
  }

  for (Surface& surface : surfaces_) {
    surface.bears =
        acceleration != pull && is_along(surface.normal) &&
        Dot(surface.normal, acceleration) <= kFloatVectorError * MaxNorm(pull);
  }
  move.arc.velocity = RoundOutward(velocity, all);
  move.acceleration = RoundOutward(acceleration, along);
}

}  // namespace hullcast::trace
