// A banded vertical cell decomposition of the plane by segments.
//
// The map is cut into horizontal bands. Within its band, each end of a segment
// casts a vertical extension up and down. Extensions and segments together cut
// the band into convex cells with nothing inside them:
//
//     ----+-------+----+--------+----   band edge
//         :       : ___o        :
//         :   ____o/   :        o       o  an end
//         o__/    :    :        |       :  an extension
//         :       :    :        o
//     ----+-------+----+--------+----
//
// A shape can touch a segment only where it touches a border between cells, so
// the fragments of segments that are such borders are all that a search
// reports.
//
// Each band is cut recursively, as in Preparata's trapezoid method: by the
// extension at the median end, or along a segment that runs right across what
// is left. The cuts form a search tree, with O(n log n + crossings) nodes.
// Nothing needs general position: a segment that lies along a cut (a vertical
// one, a duplicate, a point) is one more border on it, and one that crosses a
// cut goes on in two parts. Cuts are rounded, so searches look a margin further
// than asked. The cells therefore only cull; they never decide.

#ifndef HULLCAST_CORE_BEZIER_DECOMPOSITION_H_
#define HULLCAST_CORE_BEZIER_DECOMPOSITION_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/bezier/cell_tables.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// Segments that cross each other very often are refused: they may be cut into
// this many borders, and kMaxBordersPerSegment more for each segment.
inline constexpr size_t kMaxBorders = size_t{1} << 21;
inline constexpr size_t kMaxBordersPerSegment = 32;

// Segment numbers that a search found. Reuse one, and it stops allocating.
class Candidates {
 public:
  uint32_t* begin() { return storage_.data(); }
  uint32_t* end() { return storage_.data() + size_; }
  size_t size() const { return size_; }

  // Room for `count` more at end(), which Keep() then counts in.
  uint32_t* Room(size_t count) {
    if (size_ + count > storage_.size()) storage_.resize(2 * (size_ + count));
    return end();
  }
  void Keep(size_t count) { size_ += count; }
  void Clear() {
    size_ = 0;
    steps_ = 0;
  }

  // The Budget steps that the search took, which may be many for few found.
  int64_t steps() const { return steps_; }
  void AddSteps(size_t steps) { steps_ += static_cast<int64_t>(steps); }

  // Sorts, and drops repeats.
  void MakeDistinct() {
    std::sort(begin(), end());
    size_ = std::unique(begin(), end()) - begin();
  }

 private:
  std::vector<uint32_t> storage_;
  size_t size_ = 0;
  int64_t steps_ = 0;
};

class Decomposition {
 public:
  // Requires coordinates within kMaxCoordinate.
  static absl::StatusOr<Decomposition> Build(
      absl::Span<const Segment2> segments, Budget& budget);

  // For about `curve_count` curves. Where cuts would cost more than they save,
  // or the segments cross too often, it makes none, and every search compares
  // with every segment's AABB. Fails only if `budget` stops it.
  static absl::StatusOr<Decomposition> BuildTransient(
      absl::Span<const Segment2> segments, size_t curve_count, Budget& budget);

  // Sets `found` to the segments of the borders that `box` touches. That
  // includes every segment that it touches, some perhaps more than once.
  void Find(const Rect& box, Candidates& found) const;

  // The same, unless `box` spreads over so many cells that the caller had
  // better search smaller boxes. Then it returns false, and only the steps
  // of `found` mean anything.
  bool FindIfFew(const Rect& box, Candidates& found) const;

  // Whether Find() would find anything, without listing it all.
  bool FindsAny(const Rect& box, Candidates& scratch) const;

  // Find(), in squares round `centre` whose radius doubles from `least` up to
  // `most`, until one finds anything.
  void FindAround(Point2 centre, double least, double most,
                  Candidates& found) const {
    found.Clear();
    double radius = least;
    while (radius <= most && found.size() == 0) {
      Find(Rect{centre, centre}.Grown(radius), found);
      radius *= 2;
    }
  }

  // The cells that `box` touches, each as its corners in order. For pictures.
  std::vector<std::vector<Point2>> Cells(const Rect& box) const;

  // The side of a box so small that searching a smaller one saves nothing.
  double grain() const { return tables_.grain; }

  int band_count() const { return tables_.bands; }
  size_t cell_count() const { return tables_.cuts.size() + tables_.bands; }
  size_t border_count() const { return tables_.border_count; }

  int column_count() const { return tables_.columns; }
  // Between map units, and columns and bands from the lower left.
  Point2 ToTiles(Point2 point) const {
    const Point2 unit = tables_.ToUnit(point);
    return {unit.x * tables_.tiles_per_unit.x,
            unit.y * tables_.tiles_per_unit.y};
  }
  Point2 FromTiles(Point2 tiles) const {
    return tables_.origin +
           Point2{tiles.x * tables_.tile_size.x, tiles.y * tables_.tile_size.y};
  }

  const CellTables& tables() const { return tables_; }

 private:
  explicit Decomposition(CellTables tables) : tables_(std::move(tables)) {}

  CellTables tables_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_DECOMPOSITION_H_
