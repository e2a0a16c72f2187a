// Sweeps a body along a chain of curves through sets of solids, to its first
// strike. It joins the broad phase of chords.h to the narrow phase of
// contact.h, and holds the rules for the skin, resting contact, patches and
// starting in a solid. Callers outside this folder want trace.h or
// bezier_trace.h.

#ifndef HULLCAST_CORE_TRACE_PATH_SWEEP_H_
#define HULLCAST_CORE_TRACE_PATH_SWEEP_H_

#include <cstdint>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/solids/scene.h"
#include "core/solids/traversal.h"
#include "core/trace/body.h"
#include "core/trace/chords.h"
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

class PathSweep final : private solids::Visitor {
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

  // The arguments must outlive it, and `subsets` be in order of their numbers.
  // It serves any number of paths in turn.
  PathSweep(const Mover& mover, absl::Span<const solids::Subset> subsets,
            Budget& budget);

  const Body& body() const { return body_; }

  void Begin(const Path& path);

  // Sweeps along the next curve, which starts where the last one ended. Their
  // numbers rise from 0. A strike may come `tolerance` before the skin, or
  // precision() if that is more. False if the budget stopped it.
  [[nodiscard]] bool Add(const Curve& curve, uint32_t number = 0,
                         double tolerance = 0);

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

  void Rank(const solids::ChildBounds& children,
            solids::ChildKeys& keys) override {
    chords_->Rank(children, keys);
  }
  bool Visit(uint32_t index) override;

  bool SweepStretch(double from, double to);
  bool Passes(const solids::Subset& subset, uint32_t index) const;
  // Each takes a contact with the solid being visited.
  std::optional<Contact> Strike(Encounter& encounter, const Contact& contact);
  std::optional<double> RestingGap(const Contact& contact) const;
  double GapToKeep(double gap) const;
  void Record(uint32_t number, const Contact& contact);

  const Mover& mover_;
  const absl::Span<const solids::Subset> subsets_;
  Budget& budget_;
  const Body body_;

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

  // Of the traversal under way.
  const Curve* curve_ = nullptr;
  uint32_t curve_number_ = 0;
  const Chords* chords_ = nullptr;
  const solids::Subset* subset_ = nullptr;
  double tolerance_ = 0;
  double from_ = 0;
  double to_ = 0;
  bool notes_start_ = false;
  bool must_repeat_ = false;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_PATH_SWEEP_H_
