#include "core/bezier/prefilter.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/bezier/prefilter.cc"
#include "hwy/foreach_target.h"  // Must come before highway.h.
#include "hwy/highway.h"

// For each instruction set, so after foreach_target.h.
#include "core/base/keep_lanes-inl.h"
#include "core/bezier/prefilter_pieces-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::bezier::HWY_NAMESPACE {
namespace {

using hullcast::HWY_NAMESPACE::KeepLanes;

// A piece's cost is its borders, and this much more for each band. Measured.
constexpr int kBandCost = 4;
// Pieces are sized to cost about this much, and tested if they cost no more
// than kFairCost. One too small to shrink is tested up to kGreatestCost.
constexpr float kIdealCost = 20;
constexpr int kFairCost = 40;
constexpr int kGreatestCost = 256;
constexpr float kLeastSpan = 0x1p-12;
constexpr int kMaxRounds = 128;

// The curves that are still undecided, as a structure of arrays.
class CurveBatch {
 public:
  CurveBatch(const CellTables& tables, float clearance,
             PrefilterResult* findings, PrefilterResult on_touch)
      : tables_(tables),
        findings_(findings),
        on_touch_(on_touch),
        pieces_(clearance) {}

  int64_t Run(const Cubic* cubics, size_t count) {
    Load(cubics, count);
    for (int round = 0; round < kMaxRounds && size_ > 0; ++round) {
      chosen_count_ = 0;
      for (size_t i = 0; i < size_; i += hn::Lanes(kFloats)) ChoosePieces(i);
      for (size_t i = 0; i < chosen_count_; ++i) ListRuns(chosen_[i]);
      TestRuns();
      Advance();
    }
    for (size_t i = 0; i < size_; ++i) {
      Report(number_[i], PrefilterResult::kUnsure);
    }
    return tested_;
  }

 private:
  // Runs are tested when this many are waiting.
  static constexpr size_t kRunsPerTest = 256;

  void Report(int32_t number, PrefilterResult finding) {
    findings_[number] = std::max(findings_[number], finding);
  }

  void Load(const Cubic* cubics, size_t count) {
    size_ = count;
    for (size_t i = 0; i < count; ++i) {
      for (int k = 0; k < 4; ++k) {
        const Point2 unit = tables_.ToUnit(cubics[i][k]);
        pieces_.x.curve[k][i] = static_cast<float>(unit.x);
        pieces_.y.curve[k][i] = static_cast<float>(unit.y);
      }
    }
    // A curve out of range, and an unused SIMD lane, becomes a point with no
    // span.
    for (size_t i = 0; i < count; i += hn::Lanes(kFloats)) {
      auto in_range = hn::FirstN(kFloats, count - i);
      for (Axis* axis : {&pieces_.x, &pieces_.y}) {
        for (float* values : axis->curve) {
          const Vector value = Get(values + i);
          const auto fits =
              hn::Lt(hn::AbsDiff(value, Splat(0.5)), Splat(kRange));
          in_range = hn::And(in_range, fits);
          Put(hn::IfThenElseZero(in_range, value), values + i);
        }
      }
      Put(Splat(0), start_ + i);
      Put(hn::IfThenElseZero(in_range, Splat(1)), span_ + i);
      hn::StoreU(hn::Iota(kInts, static_cast<int32_t>(i)), kInts, number_ + i);
    }
  }

  HWY_INLINE hn::Vec<Ints> TileIndex(const float* unit,
                                     double Point2::* axis) const {
    const Vector index = hn::Mul(
        Get(unit), Splat(static_cast<float>(tables_.tiles_per_unit.*axis)));
    return hn::ConvertTo(
        kInts, hn::Clamp(index, Splat(0),
                         Splat(static_cast<float>(tables_.last_tile.*axis))));
  }

  // Cuts the next piece from a vector of curves, counts the borders of its
  // cells, and chooses whether to pass, test or shorten it.
  HWY_INLINE void ChoosePieces(size_t i) {
    const Vector start = Get(start_ + i);
    const Vector end = hn::Min(hn::Add(start, Get(span_ + i)), Splat(1));
    pieces_.Cut(i, start, end);
    Put(end, end_ + i);

    const auto stride = hn::Set(kInts, tables_.bands + 1);
    const auto low_band = TileIndex(pieces_.y.low + i, &Point2::y);
    const auto bands =
        hn::Add(hn::Sub(TileIndex(pieces_.y.high + i, &Point2::y), low_band),
                hn::Set(kInts, 1));
    const auto left = hn::Add(
        hn::Mul(TileIndex(pieces_.x.low + i, &Point2::x), stride), low_band);
    const auto right = hn::Add(
        hn::Mul(TileIndex(pieces_.x.high + i, &Point2::x), stride), low_band);
    hn::StoreU(left, kInts, left_ + i);
    hn::StoreU(right, kInts, right_ + i);
    hn::StoreU(bands, kInts, bands_ + i);
    const auto borders =
        hn::Sub(SumOver(tables_.end_sums.data(), right, bands),
                SumOver(tables_.first_sums.data(), left, bands));

    const auto any = hn::RebindMask(kFloats, hn::Gt(borders, hn::Zero(kInts)));
    const Vector cost = hn::IfThenElseZero(
        any, hn::MulAdd(hn::ConvertTo(kFloats, bands), Splat(kBandCost),
                        hn::ConvertTo(kFloats, borders)));
    Put(cost, cost_ + i);
    const Vector side =
        hn::Max(hn::Sub(Get(pieces_.x.high + i), Get(pieces_.x.low + i)),
                hn::Sub(Get(pieces_.y.high + i), Get(pieces_.y.low + i)));
    const auto is_small =
        hn::Le(side, Splat(static_cast<float>(tables_.grain * tables_.scale) +
                           3 * pieces_.clearance()));
    const auto too_costly = hn::Gt(
        cost, hn::IfThenElse(is_small, Splat(kGreatestCost), Splat(kFairCost)));
    const auto undecidable = hn::Or(hn::And(too_costly, is_small),
                                    hn::Lt(Get(span_ + i), Splat(kLeastSpan)));
    hn::StoreU(
        hn::Or(FlagIf(too_costly, kTooLong), FlagIf(undecidable, kUndecidable)),
        kInts, flags_ + i);

    const auto chosen = hn::RebindMask(
        kInts, hn::AndNot(hn::Or(too_costly, undecidable),
                          hn::And(any, hn::FirstN(kFloats, size_ - i))));
    hn::StoreU(KeepLanes(hn::Iota(kInts, static_cast<int32_t>(i)), chosen),
               kInts, chosen_ + chosen_count_);
    chosen_count_ += hn::CountTrue(kInts, chosen);
  }

  static HWY_INLINE hn::Vec<Ints> SumOver(const int32_t* sums,
                                          hn::Vec<Ints> from,
                                          hn::Vec<Ints> count) {
    return hn::Sub(hn::GatherIndex(kInts, sums, hn::Add(from, count)),
                   hn::GatherIndex(kInts, sums, from));
  }

  // Lists a piece's borders: one run of them for each band that has any.
  HWY_INLINE void ListRuns(int32_t piece) {
    const int32_t* firsts = &tables_.first_sums[left_[piece]];
    const int32_t* ends = &tables_.end_sums[right_[piece]];
    for (int band = 0; band < bands_[piece];
         band += static_cast<int>(hn::Lanes(kInts))) {
      if (run_count_ >= kRunsPerTest) TestRuns();
      const auto first = hn::Sub(hn::LoadU(kInts, firsts + band + 1),
                                 hn::LoadU(kInts, firsts + band));
      const auto end = hn::Sub(hn::LoadU(kInts, ends + band + 1),
                               hn::LoadU(kInts, ends + band));
      const auto any =
          hn::And(hn::Lt(first, end), hn::FirstN(kInts, bands_[piece] - band));
      hn::StoreU(KeepLanes(first, any), kInts, run_first_ + run_count_);
      hn::StoreU(KeepLanes(end, any), kInts, run_end_ + run_count_);
      hn::StoreU(hn::Set(kInts, piece), kInts, run_piece_ + run_count_);
      run_count_ += hn::CountTrue(kInts, any);
    }
  }

  void TestRuns() {
    for (size_t run = 0; run < run_count_; ++run) {
      const int32_t piece = run_piece_[run];
      tested_ += run_end_[run] - run_first_[run];
      // Lanes past the run's end hold other segments, which do no harm.
      for (int32_t border = run_first_[run]; border < run_end_[run];
           border += static_cast<int>(hn::Lanes(kFloats))) {
        flags_[piece] |= pieces_.Test(piece, tables_, border);
      }
    }
    run_count_ = 0;
  }

  // Moves each curve past its piece, or shortens that, and drops the curves
  // that are decided.
  void Advance() {
    size_t kept = 0;
    size_t dropped = 0;
    for (size_t i = 0; i < size_; i += hn::Lanes(kFloats)) {
      const auto flags = hn::LoadU(kInts, flags_ + i);
      const auto passed =
          hn::RebindMask(kFloats, hn::Eq(flags, hn::Zero(kInts)));
      const auto again =
          hn::RebindMask(kFloats, hn::Eq(flags, hn::Set(kInts, kTooLong)));
      const Vector start = Get(start_ + i), end = Get(end_ + i);
      // Cost grows about as the square of a piece's length.
      const Vector fit = hn::Sqrt(
          hn::Div(Splat(kIdealCost), hn::Add(Get(cost_ + i), Splat(1))));
      const Vector factor = hn::IfThenElse(
          passed, hn::Clamp(fit, Splat(1), Splat(2)), hn::Min(fit, Splat(0.5)));

      const auto live = hn::FirstN(kFloats, size_ - i);
      const auto keep =
          hn::And(live, hn::Or(again, hn::And(passed, hn::Lt(end, Splat(1)))));
      const auto drop =
          hn::RebindMask(kInts, hn::AndNot(hn::Or(passed, again), live));
      const auto number = hn::LoadU(kInts, number_ + i);
      hn::StoreU(KeepLanes(number, drop), kInts, dropped_ + dropped);
      hn::StoreU(KeepLanes(flags, drop), kInts, flags_ + dropped);
      dropped += hn::CountTrue(kInts, drop);

      hn::StoreU(KeepLanes(number, hn::RebindMask(kInts, keep)), kInts,
                 number_ + kept);
      Put(KeepLanes(hn::IfThenElse(passed, end, start), keep), start_ + kept);
      Put(KeepLanes(hn::Mul(hn::Sub(end, start), factor), keep), span_ + kept);
      for (Axis* axis : {&pieces_.x, &pieces_.y}) {
        for (float* values : axis->curve) {
          Put(KeepLanes(Get(values + i), keep), values + kept);
        }
      }
      kept += hn::CountTrue(kFloats, keep);
    }
    size_ = kept;
    for (size_t i = 0; i < dropped; ++i) {
      Report(dropped_[i], (flags_[i] & kTouches) != 0
                              ? on_touch_
                              : PrefilterResult::kUnsure);
    }
  }

  const CellTables& tables_;
  PrefilterResult* findings_;
  const PrefilterResult on_touch_;
  int64_t tested_ = 0;

  size_t size_ = 0;
  Pieces pieces_;
  PerCurve<int32_t> number_;
  PerCurve<float> start_, span_;

  // This round's pieces.
  PerCurve<float> end_, cost_;
  PerCurve<int32_t> left_, right_, bands_, flags_;
  PerCurve<int32_t> chosen_, dropped_;
  size_t chosen_count_ = 0;

  using PerRun = int32_t[kRunsPerTest + CellTables::kPadding];
  PerRun run_piece_, run_first_, run_end_;
  size_t run_count_ = 0;
};

int64_t RunBatch(const CellTables& tables, float clearance, const Cubic* cubics,
                 size_t count, PrefilterResult* findings,
                 PrefilterResult on_touch) {
  return CurveBatch(tables, clearance, findings, on_touch).Run(cubics, count);
}

}  // namespace
}  // namespace hullcast::bezier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::bezier {

HWY_EXPORT(RunBatch);

int64_t Prefilter(const Decomposition& cells, double clearance,
                  absl::Span<const Cubic> cubics,
                  absl::Span<PrefilterResult> findings,
                  PrefilterResult on_touch) {
  const CellTables& tables = cells.tables();
  const double unit_clearance = clearance * tables.scale;
  // On a map far enough out, a curve could be near and yet not InRange().
  if (unit_clearance > 1 ||
      ManhattanLength(tables.origin) + 2 / tables.scale > kMaxCoordinate) {
    for (PrefilterResult& finding : findings) {
      finding = std::max(finding, PrefilterResult::kUnsure);
    }
    return 0;
  }
  return HWY_DYNAMIC_DISPATCH(RunBatch)(
      tables, static_cast<float>(unit_clearance), cubics.data(), cubics.size(),
      findings.data(), on_touch);
}

}  // namespace hullcast::bezier
#endif  // HWY_ONCE
