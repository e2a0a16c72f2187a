// The prefilter's geometry: pieces of cubics in single precision, and their
// test against segments. Highway compiles this once for each instruction set.

#if defined(HULLCAST_CORE_BEZIER_PREFILTER_PIECES_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_BEZIER_PREFILTER_PIECES_INL_H_
#undef HULLCAST_CORE_BEZIER_PREFILTER_PIECES_INL_H_
#else
#define HULLCAST_CORE_BEZIER_PREFILTER_PIECES_INL_H_
#endif

#include <cstddef>
#include <cstdint>
#include <limits>

#include "core/bezier/cell_tables.h"
#include "core/bezier/prefilter.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::bezier::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, CellTables::kPadding>;
using Ints = hn::RebindToSigned<Floats>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr Ints kInts;

// Only curves whose unit coordinates are within this of 0.5 are prefiltered.
constexpr float kRange = 1.5;
// How far any such coordinate can be off. In units of 2^-24: 2 for rounding the
// curve and the segment, 15 for a piece's three levels of interpolation, and 22
// for two cross products. This allows 64.
constexpr float kError = 0x1p-18;

// What a round finds out about a piece. With none of these it touches nothing.
enum Flag : int32_t { kTouches = 1, kTooLong = 2, kUndecidable = 4 };

template <typename T>
using PerCurve = T[kPrefilterBatch + CellTables::kPadding];

HWY_INLINE Vector Splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vector Get(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void Put(Vector v, float* to) { hn::StoreU(v, kFloats, to); }
HWY_INLINE Vector Lerp(Vector a, Vector b, Vector t) {
  return hn::MulAdd(hn::Sub(b, a), t, a);
}
HWY_INLINE Vector Least(Vector a, Vector b, Vector c, Vector d) {
  return hn::Min(hn::Min(a, b), hn::Min(c, d));
}
HWY_INLINE Vector Greatest(Vector a, Vector b, Vector c, Vector d) {
  return hn::Max(hn::Max(a, b), hn::Max(c, d));
}
// How far (x, y) is left of the line through (x0, y0) along (dx, dy), times the
// length of that.
HWY_INLINE Vector Side(Vector x0, Vector y0, Vector dx, Vector dy, Vector x,
                       Vector y) {
  return hn::NegMulAdd(dy, hn::Sub(x, x0), hn::Mul(dx, hn::Sub(y, y0)));
}
HWY_INLINE Vector SideError(Vector dx, Vector dy) {
  return hn::MulAdd(hn::Add(hn::Abs(dx), hn::Abs(dy)), Splat(kError),
                    Splat(std::numeric_limits<float>::min()));
}
// The square of the distance from (x, y) to the segment from (x0, y0) along
// (dx, dy).
HWY_INLINE Vector SquaredDistance(Vector x0, Vector y0, Vector dx, Vector dy,
                                  Vector x, Vector y) {
  const Vector to_x = hn::Sub(x, x0), to_y = hn::Sub(y, y0);
  // On a segment as short as kTiny's root, any point will do as the nearest.
  constexpr float kTiny = 1e-30;
  const Vector scale =
      hn::Div(Splat(1), hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, Splat(kTiny))));
  const Vector t =
      hn::Clamp(hn::Mul(hn::MulAdd(to_x, dx, hn::Mul(to_y, dy)), scale),
                Splat(0), Splat(1));
  const Vector off_x = hn::NegMulAdd(t, dx, to_x),
               off_y = hn::NegMulAdd(t, dy, to_y);
  return hn::MulAdd(off_x, off_x, hn::Mul(off_y, off_y));
}
template <class Mask>
HWY_INLINE hn::Vec<Ints> FlagIf(Mask mask, Flag flag) {
  return hn::IfThenElseZero(hn::RebindMask(kInts, mask), hn::Set(kInts, flag));
}

// One coordinate of each curve, and of its current piece.
struct Axis {
  // Cuts out the piece from t = `a` to `b`, by blossoming.
  HWY_INLINE void CutPiece(size_t i, Vector a, Vector b, Vector reach) {
    const Vector c0 = Get(curve[0] + i), c1 = Get(curve[1] + i);
    const Vector c2 = Get(curve[2] + i), c3 = Get(curve[3] + i);
    const Vector a1 = Lerp(c1, c2, a), b1 = Lerp(c1, c2, b);
    const Vector aa0 = Lerp(Lerp(c0, c1, a), a1, a);
    const Vector aa1 = Lerp(a1, Lerp(c2, c3, a), a);
    const Vector bb0 = Lerp(Lerp(c0, c1, b), b1, b);
    const Vector bb1 = Lerp(b1, Lerp(c2, c3, b), b);
    const Vector p0 = Lerp(aa0, aa1, a), p1 = Lerp(aa0, aa1, b);
    const Vector p2 = Lerp(bb0, bb1, a), p3 = Lerp(bb0, bb1, b);
    Put(p0, piece[0] + i);
    Put(p1, piece[1] + i);
    Put(p2, piece[2] + i);
    Put(p3, piece[3] + i);
    Put(hn::Sub(Least(p0, p1, p2, p3), reach), low + i);
    Put(hn::Add(Greatest(p0, p1, p2, p3), reach), high + i);
    Put(hn::Sub(p3, p0), chord + i);
  }

  PerCurve<float> curve[4];
  PerCurve<float> piece[4];
  PerCurve<float> low, high, chord;
};

// The current piece of each curve, in unit coordinates.
class Pieces {
 public:
  explicit Pieces(float clearance) : clearance_(clearance) {}

  float clearance() const { return clearance_; }

  // For the vector of curves from `i`. The AABBs include the clearance.
  HWY_INLINE void Cut(size_t i, Vector start, Vector end) {
    x.CutPiece(i, start, end, Splat(clearance_ + kError));
    y.CutPiece(i, start, end, Splat(clearance_ + kError));
    FindStrips(i);
  }

  // Tests piece `i` against the segments of a vector of borders.
  HWY_INLINE int32_t Test(int32_t i, const CellTables& tables,
                          int32_t border) const {
    const Vector ax = Get(&tables.a_x[border]), ay = Get(&tables.a_y[border]);
    const Vector bx = Get(&tables.b_x[border]), by = Get(&tables.b_y[border]);
    const Vector x0 = Splat(x.piece[0][i]), y0 = Splat(y.piece[0][i]);

    // The piece's control points, beside each segment's line.
    const Vector dx = hn::Sub(bx, ax), dy = hn::Sub(by, ay);
    const Vector f0 = Side(ax, ay, dx, dy, x0, y0);
    const Vector f1 =
        Side(ax, ay, dx, dy, Splat(x.piece[1][i]), Splat(y.piece[1][i]));
    const Vector f2 =
        Side(ax, ay, dx, dy, Splat(x.piece[2][i]), Splat(y.piece[2][i]));
    const Vector f3 =
        Side(ax, ay, dx, dy, Splat(x.piece[3][i]), Splat(y.piece[3][i]));
    const Vector error = SideError(dx, dy);

    // Each segment's ends, beside the piece's strip.
    const Vector chord_x = Splat(x.chord[i]), chord_y = Splat(y.chord[i]);
    const Vector ga = Side(x0, y0, chord_x, chord_y, ax, ay);
    const Vector gb = Side(x0, y0, chord_x, chord_y, bx, by);
    const Vector g_low = hn::Min(ga, gb), g_high = hn::Max(ga, gb);
    const Vector strip_low = Splat(strip_low_[i]),
                 strip_high = Splat(strip_high_[i]);

    // The piece crosses the line within the strip, all of which the segment
    // spans. No end is near enough to the other shape for kError to undo that.
    const Vector crosses =
        Least(hn::Sub(hn::Max(f0, f3), error),
              hn::Neg(hn::Add(hn::Min(f0, f3), error)),
              hn::Sub(strip_low, g_low), hn::Sub(g_high, strip_high));
    const Vector hull_gap =
        Greatest(hn::Sub(Least(f0, f1, f2, f3), error),
                 hn::Neg(hn::Add(Greatest(f0, f1, f2, f3), error)),
                 hn::Sub(g_low, strip_high), hn::Sub(strip_low, g_high));
    const Vector box_gap = Greatest(hn::Sub(hn::Min(ax, bx), Splat(x.high[i])),
                                    hn::Sub(Splat(x.low[i]), hn::Max(ax, bx)),
                                    hn::Sub(hn::Min(ay, by), Splat(y.high[i])),
                                    hn::Sub(Splat(y.low[i]), hn::Max(ay, by)));
    auto touches = hn::Gt(crosses, Splat(0));
    auto may_touch = hn::Le(hn::Max(hull_gap, box_gap), Splat(0));

    if (clearance_ > 0) {
      // A chord and a segment that do not cross are nearest at an end of one.
      const Vector distance =
          hn::Sqrt(Least(SquaredDistance(ax, ay, dx, dy, x0, y0),
                         SquaredDistance(ax, ay, dx, dy, Splat(x.piece[3][i]),
                                         Splat(y.piece[3][i])),
                         SquaredDistance(x0, y0, chord_x, chord_y, ax, ay),
                         SquaredDistance(x0, y0, chord_x, chord_y, bx, by)));
      // Errors here are along both axes, in both the distance and the bulge.
      const float margin = bulge_[i] + 2 * kError;
      touches = hn::Or(touches, hn::Lt(distance, Splat(clearance_ - margin)));
      may_touch =
          hn::Or(may_touch, hn::Le(distance, Splat(clearance_ + margin)));
    }
    return !hn::AllFalse(kFloats, touches) * kTouches |
           !hn::AllFalse(kFloats, may_touch) * kTooLong;
  }

  Axis x, y;

 private:
  // Finds the fat line of each piece: a strip along its chord that holds it.
  HWY_INLINE void FindStrips(size_t i) {
    const Vector x0 = Get(x.piece[0] + i), y0 = Get(y.piece[0] + i);
    const Vector dx = Get(x.chord + i), dy = Get(y.chord + i);
    const Vector one =
        Side(x0, y0, dx, dy, Get(x.piece[1] + i), Get(y.piece[1] + i));
    const Vector two =
        Side(x0, y0, dx, dy, Get(x.piece[2] + i), Get(y.piece[2] + i));
    // The inner control points together never weigh more than 3/4.
    const Vector weight = Splat(0.75);
    const Vector error = SideError(dx, dy);
    Put(hn::MulSub(hn::Min(hn::Min(one, two), Splat(0)), weight, error),
        strip_low_ + i);
    Put(hn::MulAdd(hn::Max(hn::Max(one, two), Splat(0)), weight, error),
        strip_high_ + i);
    if (clearance_ == 0) return;
    const auto from_chord = [&](int k) HWY_ATTR {
      return SquaredDistance(x0, y0, dx, dy, Get(x.piece[k] + i),
                             Get(y.piece[k] + i));
    };
    Put(hn::Mul(hn::Sqrt(hn::Max(from_chord(1), from_chord(2))), weight),
        bulge_ + i);
  }

  const float clearance_;
  PerCurve<float> strip_low_, strip_high_;
  // With a clearance: how far piece and chord can be from each other.
  PerCurve<float> bulge_;
};

}  // namespace hullcast::bezier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_BEZIER_PREFILTER_PIECES_INL_H_
