// The floating-point stage of the exact method. It settles nearly every pair,
// and knows when it cannot.

#ifndef HULLCAST_CORE_BEZIER_CONTACT_FILTER_H_
#define HULLCAST_CORE_BEZIER_CONTACT_FILTER_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/pair.h"
#include "core/bezier/piece.h"

namespace hullcast::bezier {

struct Finding {
  enum Kind { kMiss, kContact, kUnsure };

  Kind kind;
  double t = 0;
};

template <int kSize>
class ContactFilter {
 public:
  // Contacts after `horizon` may be passed over as misses.
  ContactFilter(const Pair<kSize>& pair, bool wants_time, double horizon,
                Budget& budget)
      : pair_(pair),
        wants_time_(wants_time),
        horizon_(horizon),
        budget_(budget) {}

  // kMiss and kContact are proven. If the time is wanted, it is that of the
  // first contact in `piece`, to within kTimeTolerance.
  Finding Test(const Piece<kSize>& piece) const {
    const Rect box = piece.Bounds();
    if (pair_.Gap(box) > pair_.reach()) return {Finding::kMiss};
    if (!wants_time_ && pair_.IsAlongside(box) && pair_.Straddles(piece)) {
      return {Finding::kContact};
    }
    return TestClosely(piece, box);
  }

 private:
  Finding TestClosely(const Piece<kSize>& piece, const Rect& box) const {
    if (!budget_.Spend(2 * piece.cost())) return {Finding::kUnsure};
    if (pair_.IsSurelyWithinClearance(piece.front())) {
      return {Finding::kContact, piece.start};
    }
    if (wants_time_ && pair_.IsAlongside(box)) {
      if (const auto t = SteadyEntry(piece)) return {Finding::kContact, *t};
    }
    if (pair_.clearance() > 0) {
      if (pair_.TightGap(piece) > pair_.reach()) return {Finding::kMiss};
      if (pair_.IsSurelyWithinClearance(piece.back())) {
        if (!wants_time_) return {Finding::kContact};
        if (piece.span <= kTimeTolerance) {
          return {Finding::kContact, EntryOfChord(piece)};
        }
      }
    }
    if (!piece.CanHalve() || IsLostInRounding(piece, box)) {
      return {Finding::kUnsure};
    }
    const auto halves = piece.Halves();
    const Finding first = Test(halves[0]);
    if (first.kind != Finding::kMiss || halves[1].start > horizon_) {
      return first;
    }
    return Test(halves[1]);
  }

  // Whether `piece` runs along the very edge of the clearance, so that no
  // amount of halving can tell on which side.
  bool IsLostInRounding(const Piece<kSize>& piece, const Rect& box) const {
    const double doubt = 2 * pair_.error();
    if (pair_.clearance() == 0) {
      // A piece in line with the segment may still turn out to stop short.
      return std::max(-box.low.y, box.high.y) <= doubt &&
             (pair_.Distance(piece.front()) <= doubt || pair_.IsAlongside(box));
    }
    return std::abs(pair_.Distance(piece.front()) - pair_.clearance()) <= doubt;
  }

  // For a piece alongside the segment: the time when it comes within the
  // clearance, if it surely does, and heads across too steadily to do so twice
  // or for rounding to blur the time.
  std::optional<double> SteadyEntry(const Piece<kSize>& piece) const {
    const double side = std::copysign(1.0, piece.front().y);
    const int degree = piece.size() - 1;
    // How far each control point is outside the clearance.
    std::array<double, Piece<kSize>::kCapacity> heights{};
    double least_drop = Rect::kInfinity;
    for (int i = 0; i <= degree; ++i) {
      heights[i] = side * piece.points[i].y - pair_.clearance();
      if (i > 0) {
        least_drop = std::min(least_drop, heights[i - 1] - heights[i]);
      }
    }
    const double error = pair_.error();
    const double least_speed = degree * (least_drop - 2 * error);
    if (heights[0] <= error || heights[degree] >= -error ||
        least_speed * kTimeTolerance <= 2 * error * piece.span) {
      return std::nullopt;
    }

    // Newton's method. If it strays, halving will straighten the piece.
    constexpr int kMaxRounds = 8;
    double s = heights[0] / (heights[0] - heights[degree]);
    for (int round = 0; round < kMaxRounds && s >= 0 && s <= 1; ++round) {
      auto row = heights;
      for (int count = degree; count > 1; --count) {
        for (int i = 0; i < count; ++i) {
          row[i] += (row[i + 1] - row[i]) * s;
        }
      }
      const double height = row[0] + (row[1] - row[0]) * s;
      s -= height / (degree * (row[1] - row[0]));
      if (std::abs(height) <= error / 2) {
        return piece.start + piece.span * std::clamp(s, 0.0, 1.0);
      }
    }
    return std::nullopt;
  }

  // For a tiny piece that ends within the clearance: about when it enters.
  double EntryOfChord(const Piece<kSize>& piece) const {
    const double outside =
        std::max(pair_.Distance(piece.front()) - pair_.clearance(), 0.0);
    const double inside = pair_.clearance() - pair_.Distance(piece.back());
    return piece.start + piece.span * (outside / (outside + inside));
  }

  const Pair<kSize>& pair_;
  bool wants_time_;
  double horizon_;
  Budget& budget_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_CONTACT_FILTER_H_
