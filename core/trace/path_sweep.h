// One body's way along a chain of curves, to its first strike. The broad phase
// in path_packet.h shows it solids, which it tests by the narrow phase of
// contact.h. This holds the rules for the skin, resting contact, patches and
// starting in a solid. Callers outside this folder want trace.h or
// bezier_trace.h.
//
//   sweep.Begin(context, path);
//   for each curve, until sweep.is_decided():
//     sweep.curve().SetBezier(control_points);
//     sweep.StartCurve(number, tolerance);
//     if (!FinishCurves(context, {&sweep, 1})) return budget.status();

#ifndef HULLCAST_CORE_TRACE_PATH_SWEEP_H_
#define HULLCAST_CORE_TRACE_PATH_SWEEP_H_

#include <cstdint>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/solids/scene.h"
#include "core/trace/body.h"
#include "core/trace/contact.h"
#include "core/trace/curve.h"
#include "core/trace/scene.h"

namespace hullcast::trace {

// A body's gap to a solid, somewhere along a path.
struct Finding {
  // As numbered in the Scene.
  uint32_t solid = solids::kNoSolid;
  // As numbered by the caller.
  uint32_t curve = 0;
  Contact contact{};
};

// What the paths of a batch share.
struct SweepContext {
  const Mover& mover;
  // In order of their solids' numbers.
  absl::Span<const solids::Subset> subsets;
  // It bounds the work on each pair of a curve and a solid. Once it has
  // stopped, no result means anything.
  Budget& budget;
  Body body = mover.body();
};

class PathSweep {
 public:
  // What must be known of a path before its first curve.
  struct Path {
    // Bounds every coordinate of the moving point.
    double reach = 0;
    // Bounds the error of Curve::At(), where that is more than a few roundings.
    double error = 0;
    bool stands_still = false;
    // Only the obstacles that it ignores are read.
    Arc ignoring{};
  };

  // `context` must outlive the path.
  void Begin(const SweepContext& context, const Path& path);

  Curve& curve() { return curve_; }

  // Starts along curve(), which begins where the last one ended. Their numbers
  // rise from 0. A strike may come `tolerance` before the skin, or precision()
  // if that is more.
  void StartCurve(uint32_t number = 0, double tolerance = 0);

  // For the broad phase, which takes a curve in stretches. Times here are
  // shares of the stretch. It must visit each solid that the body comes within
  // margin() of by cutoff(), in any order, and then finish the stretch.
  bool has_stretch() const { return stretch_ < stretch_count_; }
  Cubic Stretch() const { return curve_.Between(from_, to_); }
  double margin() const { return skin_ + tolerance_ + 2 * rounding_; }
  float cutoff() const { return cutoff_; }
  void Visit(const solids::Subset& subset, uint32_t index, Pair& pair,
             float not_before);
  void FinishStretch();

  // Whether no further curve can change the answer.
  bool is_decided() const {
    return strike_.solid != solids::kNoSolid && holders_.empty();
  }

  // The first strike. Its solid is kNoSolid if there is none.
  const Finding& strike() const { return strike_; }
  // Those of the side that faces the strike most nearly. There must be one.
  uint32_t SurfaceFlagsStruck() const;
  // The lowest solids that hold the body at the start, and throughout.
  uint32_t starts_in() const { return starts_in_; }
  uint32_t stays_in() const;

  // Rounds the place where the sweep ended to a float at which a body that
  // started free is still free. If there is none nearby, the path becomes a
  // strike at its start, and this gives `start`. Check the budget afterwards.
  Vec3f Settle(Vec3d end, Vec3f start);

  // The least tolerance of this path.
  double precision() const { return precision_; }

 private:
  // A surface that the body starts on, and how near it may come to it.
  struct Rest {
    Vec3d normal;
    double gap;
  };
  struct Holder {
    const solids::Subset* subset;
    uint32_t index;
  };

  void StartStretch();
  bool Passes(const solids::Subset& subset, uint32_t index) const;
  void VisitByAllRules(const solids::Subset& subset, uint32_t index, Pair& pair,
                       double from, double to);
  // Each takes a contact with the solid being visited.
  bool IsApproaching(const Contact& contact) const;
  std::optional<Contact> Strike(Encounter& encounter, const Contact& contact);
  std::optional<double> RestingGap(const Contact& contact) const;
  double GapToKeep(double gap) const;
  void Record(uint32_t number, const Contact& contact);

  const SweepContext* context_ = nullptr;

  // Of the path. Three lengths, each far below the next: a gap that counts as
  // touching, the least tolerance, and well above the rounding of a position.
  Path path_;
  double touching_ = 0;
  double precision_ = 0;
  double rounding_ = 0;
  double skin_ = 0;
  // The least gap that anything but a strike or a patch may have come to.
  double least_gap_ = 0;
  uint32_t starts_in_ = solids::kNoSolid;
  Finding strike_;
  absl::InlinedVector<Rest, 8> rests_;
  // The solids that have held the body all the way so far.
  absl::InlinedVector<Holder, 4> holders_;

  // Of the curve and the stretch under way.
  uint32_t curve_number_ = 0;
  int stretch_ = 0;
  int stretch_count_ = 0;
  float cutoff_ = 1;
  double tolerance_ = 0;
  double from_ = 0;
  double to_ = 0;
  // Whether this is the first pass over the path's first stretch.
  bool notes_start_ = false;
  bool must_repeat_ = false;
  Curve curve_;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_PATH_SWEEP_H_
