#include "core/scan/solids/subtraction.h"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/scan/solids/subtraction.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/base/mask_bits-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::scan::HWY_NAMESPACE {
namespace {

constexpr uint32_t kCorners = Piece::kMaxCorners;
constexpr uint32_t kAllCorners = (1U << kCorners) - 1;
constexpr int64_t kStepsPerCorner = 4;

// Each lane is a corner.
namespace hn = hwy::HWY_NAMESPACE;
using hullcast::HWY_NAMESPACE::BitsOfMask;

using D = hn::CappedTag<double, kCorners>;
using V = hn::Vec<D>;

HWY_INLINE V All(double value) { return hn::Set(D(), value); }

// A side of a shadow, in a piece's plane. The gap to it is a·u + b·v - c.
struct Line {
  double a;
  double b;
  double c;
};

// The gap of each corner of a piece to a line.
struct alignas(64) Gaps {
  HWY_INLINE Gaps(const Piece& piece, const Line& line) {
    for (size_t i = 0; i < kCorners; i += hn::Lanes(D())) {
      const V gap = All(line.a) * hn::Load(D(), &piece.u[i]) +
                    All(line.b) * hn::Load(D(), &piece.v[i]) - All(line.c);
      hn::Store(gap, D(), values + i);
      in |= BitsOfMask(D(), gap < All(0)) << i;
      out |= BitsOfMask(D(), gap > All(0)) << i;
    }
  }

  double values[kCorners];
  // A bit for each corner that is strictly on that side.
  uint32_t in = 0;
  uint32_t out = 0;
};

// Sets `to` to `count` of the `size` values in `from`, starting at `first` and
// wrapping round. Then come `next` once, and `last` in every lane that is left.
// `to` may be the same array as `from`.
HWY_INLINE void TakeRun(const Piece::Coordinates& from, uint32_t size,
                        uint32_t first, uint32_t count, double next,
                        double last, Piece::Coordinates& to) {
  const D d;
  const auto close = [&](V run, size_t lane) HWY_ATTR {
    const V place = hn::Iota(d, 0) + All(static_cast<int>(lane - count));
    hn::Store(
        hn::IfThenElse(place < All(0), run,
                       hn::IfThenElse(place > All(0), All(last), All(next))),
        d, &to[lane]);
  };
  if constexpr (hn::MaxLanes(d) == kCorners) {
    const hn::RebindToSigned<D> di;
    const auto ahead = hn::Iota(di, 0) + hn::Set(di, first);
    const auto wrapped = hn::IfThenElse(ahead < hn::Set(di, size), ahead,
                                        ahead - hn::Set(di, size));
    close(
        hn::TableLookupLanes(
            hn::Load(d, from.data()),
            hn::IndicesFromVec(d, hn::And(wrapped, hn::Set(di, kCorners - 1)))),
        0);
  } else {
    double ring[2 * kCorners];
    std::ranges::copy(from, ring);
    std::ranges::copy(from, ring + size);
    for (size_t i = 0; i < kCorners; i += hn::Lanes(d)) {
      close(hn::LoadU(d, ring + first + i), i);
    }
  }
}

// Moves the part of `piece` that is outside a line to `outside`. There must be
// corners on both sides. False, with nothing done, if a part would have too
// many corners or if rounding makes a sliver cross the line more than twice.
HWY_INLINE bool Cut(const Gaps& gaps, Piece& piece, Piece& outside) {
  const uint32_t size = piece.size;
  const uint32_t all = (1U << size) - 1;
  const uint32_t out = gaps.out & all;
  const uint32_t after_out = (out << 1 | out >> (size - 1)) & all;
  const uint32_t leaves = out & ~after_out;
  const auto out_count = static_cast<uint32_t>(std::popcount(out));
  const uint32_t in_count = size - out_count;
  if (HWY_UNLIKELY(std::max(out_count, in_count) + 2 > kCorners ||
                   (leaves & (leaves - 1)) != 0)) {
    return false;
  }
  const auto crossing_before = [&](uint32_t to) {
    // Before the first corner comes the last spare one.
    const uint32_t from = (to - 1) % kCorners;
    const double share =
        gaps.values[from] / (gaps.values[from] - gaps.values[to]);
    return std::array{piece.u[from] + (piece.u[to] - piece.u[from]) * share,
                      piece.v[from] + (piece.v[to] - piece.v[from]) * share};
  };
  const uint32_t first_out = std::countr_zero(leaves);
  const uint32_t first_in = std::countr_zero(after_out & ~out);
  const auto [exit_u, exit_v] = crossing_before(first_out);
  const auto [entry_u, entry_v] = crossing_before(first_in);
  // One triangle of the part estimates its ApparentSize() in far less time.
  uint32_t middle = first_out + out_count / 2;
  middle -= size * uint32_t{middle >= size};
  outside.priority =
      std::abs(((entry_u - exit_u) * (piece.v[middle] - exit_v) -
                (entry_v - exit_v) * (piece.u[middle] - exit_u)) *
               piece.depth);
  TakeRun(piece.u, size, first_out, out_count, entry_u, exit_u, outside.u);
  TakeRun(piece.v, size, first_out, out_count, entry_v, exit_v, outside.v);
  TakeRun(piece.u, size, first_in, in_count, exit_u, entry_u, piece.u);
  TakeRun(piece.v, size, first_in, in_count, exit_v, entry_v, piece.v);
  piece.size = in_count + 2;
  outside.size = out_count + 2;
  outside.axis = piece.axis;
  outside.depth = piece.depth;
  return true;
}

// Two pieces with fewer corners, for one that Cut() refuses.
std::array<Piece, 2> Halves(const Piece& piece) {
  const uint32_t middle = piece.size / 2;
  std::array halves = {piece, piece};
  auto& [first, second] = halves;
  for (uint32_t i = 1; i < kCorners; ++i) {
    first.u[i] = piece.u[std::min(i, middle)];
    first.v[i] = piece.v[std::min(i, middle)];
    second.u[i] = piece.u[std::min(middle + i - 1, kCorners - 1)];
    second.v[i] = piece.v[std::min(middle + i - 1, kCorners - 1)];
  }
  first.size = middle + 1;
  second.size = piece.size - middle + 1;
  for (Piece& half : halves) half.priority = half.ApparentSize();
  return halves;
}

// Subtracts from one piece at a time, since cutting it may add sides.
class ShadowSubtractor {
 public:
  ShadowSubtractor(Shadow& shadow, size_t max_sides, PieceList& pieces)
      : shadow_(shadow), max_sides_(max_sides), pieces_(pieces) {}

  // Adds the parts of `whole` that are outside the shadow, given that it is
  // inside the sides before `side`. False if that is all of it, and then it is
  // better left whole and nothing is added.
  bool Split(const Piece& whole, size_t side) {
    const size_t old_size = pieces_.size();
    Piece piece = whole;
    for (;; ++side) {
      if (side == shadow_.sides().size() && !AddSide(piece)) return true;
      steps_ += kStepsPerCorner * piece.size;
      const auto [normal, offset] = shadow_.sides()[side];
      const auto [along, a, b] = Rotated(normal, piece.axis);
      const Gaps gaps(piece, {a, b, offset - along * piece.depth});
      if (gaps.out == 0) continue;
      if (gaps.in == 0) break;
      if (Cut(gaps, piece, pieces_.Next())) {
        pieces_.Add();
        continue;
      }
      if (SplitHalves(piece, side)) return true;
      break;
    }
    pieces_.Resize(old_size);
    return false;
  }

  int64_t steps() const { return steps_; }

 private:
  // False if no new side is to cut `piece`.
  bool AddSide(const Piece& piece) {
    if (shadow_.has_all_sides()) return false;
    if (shadow_.sides().size() >= max_sides_) {
      // What is left is nearly all in shadow, so it is the last to try.
      (pieces_.Add() = piece).priority = 0;
      return false;
    }
    steps_ += piece.size * shadow_.steps_to_refine();
    Shadow::Points points;
    points[piece.axis].fill(piece.depth);
    points[(piece.axis + 1) % 3] = piece.u;
    points[(piece.axis + 2) % 3] = piece.v;
    return shadow_.Refine(points, piece.size);
  }

  HWY_NOINLINE bool SplitHalves(const Piece& piece, size_t side) {
    bool is_shaded = false;
    for (const Piece& half : Halves(piece)) {
      if (Split(half, side)) {
        is_shaded = true;
      } else {
        pieces_.Add() = half;
      }
    }
    return is_shaded;
  }

  Shadow& shadow_;
  size_t max_sides_;
  PieceList& pieces_;
  int64_t steps_ = 0;
};

// First sorts the pieces into those that a shadow misses, hides and crosses.
// Then cuts each of the last kind by one side in each round.
class QuadSubtractor {
 public:
  HWY_INLINE void Run(const QuadShadows& shadows,
                      absl::Span<const QuadSubtraction> subtractions) {
    task_count_ = 0;
    for (const QuadSubtraction& subtraction : subtractions) {
      Sort(shadows, subtraction);
    }
    CutAll();
  }

 private:
  // Few shadows have more sides that cut the box.
  static constexpr int kUsualSides = 4;

  struct Task {
    PieceList* list;
    const Line* lines;
    // In `crossed_`.
    uint32_t piece;
    // A bit for each line that may yet cut it.
    uint32_t sides;
  };

  HWY_INLINE void Sort(const QuadShadows& shadows,
                       const QuadSubtraction& subtraction) {
    PieceList& pieces = *subtraction.pieces;
    Line* const lines = lines_[subtraction.shadow];
    const int count = ListLines(shadows, subtraction.shadow,
                                pieces[subtraction.first], lines);
    // The lines after those that are tested here may cut any piece.
    const uint32_t unsorted = ((1U << count) - 1) & -(1U << kUsualSides);
    const size_t end = pieces.size();
    MakeRoom(end - subtraction.first);
    size_t kept = subtraction.first;
    size_t added = task_count_;
    for (size_t i = subtraction.first; i < end; ++i) {
      const Piece& piece = pieces[i];
      uint32_t cutting = unsorted;
      uint32_t is_missed = 0;
#pragma GCC unroll 4
      for (int side = 0; side < kUsualSides; ++side) {
        // These sums carry if any corner is outside, and if all are.
        const uint32_t out = Gaps(piece, lines[side]).out;
        cutting |= (out + kAllCorners) >> kCorners << side;
        is_missed |= (out + 1) >> kCorners;
      }
      // It is written to both places and kept in at most one, without a branch.
      Copy(piece, crossed_[added]);
      tasks_[added] = {&pieces, lines, static_cast<uint32_t>(added), cutting};
      added += ~is_missed & uint32_t{cutting != 0};
      Copy(piece, pieces[kept]);
      kept += is_missed;
    }
    pieces.Resize(kept);
    task_count_ = added;
  }

  HWY_INLINE void CutAll() {
    while (task_count_ > 0) {
      size_t left = 0;
      for (size_t i = 0; i < task_count_; ++i) {
        Task task = tasks_[i];
        Advance(task);
        tasks_[left] = task;
        left += size_t{task.sides != 0};
      }
      task_count_ = left;
    }
  }

  // Assignment would copy the padding too, and `to` may be `from`.
  static HWY_INLINE void Copy(const Piece& from, Piece& to) {
    for (size_t i = 0; i < kCorners; i += hn::Lanes(D())) {
      hn::Store(hn::Load(D(), &from.u[i]), D(), &to.u[i]);
      hn::Store(hn::Load(D(), &from.v[i]), D(), &to.v[i]);
    }
    to.size = from.size;
    to.axis = from.axis;
    to.depth = from.depth;
    to.priority = from.priority;
  }

  // Returns how many there are. Lines that cut nothing make up kUsualSides.
  static HWY_INLINE int ListLines(const QuadShadows& shadows, size_t shadow,
                                  const Piece& plane, Line* lines) {
    const int axis = plane.axis;
    const auto line = [&](int side) {
      const auto normal = [&](int n) {
        return shadows.normal(shadow, side, n);
      };
      return Line{normal((axis + 1) % 3), normal((axis + 2) % 3),
                  shadows.offset(shadow, side) - normal(axis) * plane.depth};
    };
    uint32_t rest = shadows.cutting_sides(shadow);
    const int count = std::popcount(rest);
#pragma GCC unroll 4
    for (int i = 0; i < kUsualSides; ++i, rest &= rest - 1) {
      lines[i] = line(std::countr_zero(rest | 1U << QuadShadows::kSides));
    }
    for (int i = kUsualSides; rest != 0; ++i, rest &= rest - 1) {
      lines[i] = line(std::countr_zero(rest));
    }
    return count;
  }

  HWY_INLINE void MakeRoom(size_t more) {
    if (HWY_LIKELY(task_count_ + more <= tasks_.size())) return;
    tasks_.resize(task_count_ + more);
    crossed_.resize(task_count_ + more);
  }

  // Applies the task's next line.
  HWY_INLINE void Advance(Task& task) {
    Piece& piece = crossed_[task.piece];
    const Gaps gaps(piece, task.lines[std::countr_zero(task.sides)]);
    if (gaps.out != 0) {
      if (gaps.in == 0) {
        piece.priority = piece.ApparentSize();
        Copy(piece, task.list->Add());
        task.sides = 0;
      } else if (Cut(gaps, piece, task.list->Next())) {
        task.list->Add();
      } else {
        FinishHalves(task);
        task.sides = 0;
      }
    }
    task.sides &= task.sides - 1;
  }

  HWY_NOINLINE void FinishHalves(Task whole) {
    for (const Piece& half : Halves(crossed_[whole.piece])) {
      crossed_[whole.piece] = half;
      for (Task task = whole; task.sides != 0;) Advance(task);
    }
  }

  Line lines_[QuadShadows::kCapacity][QuadShadows::kSides];
  std::vector<Piece> crossed_;
  std::vector<Task> tasks_;
  size_t task_count_ = 0;
};

}  // namespace

int64_t SubtractOne(Shadow& shadow, size_t max_sides, size_t first,
                    PieceList& pieces) {
  ShadowSubtractor subtractor(shadow, max_sides, pieces);
  for (size_t i = pieces.size(); i-- > first;) {
    if (!subtractor.Split(pieces[i], 0)) continue;
    pieces[i] = pieces[pieces.size() - 1];
    pieces.Resize(pieces.size() - 1);
  }
  return subtractor.steps();
}

void SubtractMany(const QuadShadows& shadows,
                  absl::Span<const QuadSubtraction> subtractions) {
  thread_local const auto subtractor = std::make_unique<QuadSubtractor>();
  subtractor->Run(shadows, subtractions);
}

}  // namespace hullcast::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::scan {

HWY_EXPORT(SubtractOne);
HWY_EXPORT(SubtractMany);

int64_t SubtractShadow(Shadow& shadow, size_t max_sides, size_t first,
                       PieceList& pieces) {
  return HWY_DYNAMIC_DISPATCH(SubtractOne)(shadow, max_sides, first, pieces);
}

void SubtractQuads(const QuadShadows& shadows,
                   absl::Span<const QuadSubtraction> subtractions) {
  HWY_DYNAMIC_DISPATCH(SubtractMany)(shadows, subtractions);
}

}  // namespace hullcast::scan
#endif  // HWY_ONCE
