// The floating-point filter of the exact narrow phase. It decides nearly every
// pair, and returns kUnsure where its error bound does not allow a decision.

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

struct FilterResult {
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
  FilterResult Test(const Piece<kSize>& piece) const {
    const Rect box = piece.Bounds();
    if (pair_.Gap(box) > pair_.reach()) return {FilterResult::kMiss};
    if (!wants_time_ && pair_.IsAlongside(box) && pair_.Straddles(piece)) {
      return {FilterResult::kContact};
    }
    return Refine(piece, box);
  }

 private:
  FilterResult Refine(const Piece<kSize>& piece, const Rect& box) const {
    if (!budget_.Spend(2 * piece.cost())) return {FilterResult::kUnsure};
    if (pair_.IsSurelyWithinClearance(piece.front())) {
      return {FilterResult::kContact, piece.start};
    }
    if (wants_time_ && pair_.IsAlongside(box)) {
      if (const auto t = MonotoneEntryTime(piece)) {
        return {FilterResult::kContact, *t};
      }
    }
    if (pair_.clearance() > 0) {
      if (pair_.TightGap(piece) > pair_.reach()) return {FilterResult::kMiss};
      if (pair_.IsSurelyWithinClearance(piece.back())) {
        if (!wants_time_) return {FilterResult::kContact};
        if (piece.span <= kTimeTolerance) {
          return {FilterResult::kContact, EntryOfChord(piece)};
        }
      }
    }
    if (!piece.CanHalve() || IsWithinRoundingError(piece, box)) {
      return {FilterResult::kUnsure};
    }
    const auto halves = piece.Halves();
    const FilterResult first = Test(halves[0]);
    if (first.kind != FilterResult::kMiss || halves[1].start > horizon_) {
      return first;
    }
    return Test(halves[1]);
  }

  // Whether `piece` is within rounding error of the clearance's boundary, so
  // that further subdivision cannot decide the pair.
  bool IsWithinRoundingError(const Piece<kSize>& piece, const Rect& box) const {
    const double margin = 2 * pair_.error();
    if (pair_.clearance() == 0) {
      // A piece in line with the segment may still turn out to stop short.
      return std::max(-box.low.y, box.high.y) <= margin &&
             (pair_.Distance(piece.front()) <= margin ||
              pair_.IsAlongside(box));
    }
    return std::abs(pair_.Distance(piece.front()) - pair_.clearance()) <=
           margin;
  }

  // For a piece alongside the segment: the time when it comes within the
  // clearance. Returns nothing unless it provably does, and its distance falls
  // monotonically and fast enough for the root to be well conditioned.
  std::optional<double> MonotoneEntryTime(const Piece<kSize>& piece) const {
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

    // Newton's method. If it diverges, the caller subdivides and tries again.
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
