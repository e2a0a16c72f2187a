#include "core/bezier/exact_contact.h"

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "core/geometry/integer_polynomial.h"

namespace hullcast::bezier {
namespace {

using Polynomial = IntegerPolynomial;

// Enough for a double's 53 bits of any t above 1/2048.
constexpr int kTimeBits = 64;
constexpr int kSetUpSteps = 5000;

// Turns doubles into integers, by scaling them all by one power of two.
class CommonScale {
 public:
  void Admit(double value) {
    const mpq_class fraction = value;
    bits_ = std::max(bits_, mpz_sizeinbase(fraction.get_den_mpz_t(), 2) - 1);
  }
  void Admit(Point2 point) {
    Admit(point.x);
    Admit(point.y);
  }

  mpz_class Integer(double value) const {
    return mpq_class(mpq_class(value) << bits_).get_num();
  }
  Polynomial Constant(double value) const {
    return Polynomial::Constant(Integer(value));
  }
  Polynomial Coordinate(absl::Span<const Point2> curve,
                        double Point2::* axis) const {
    std::vector<mpz_class> values;
    for (const Point2& point : curve) values.push_back(Integer(point.*axis));
    return Polynomial::FromBernstein(std::move(values));
  }

 private:
  size_t bits_ = 0;
};

}  // namespace

std::optional<double> ExactFirstContact(absl::Span<const Point2> curve,
                                        const Segment2& segment,
                                        double clearance, bool wants_time,
                                        Budget& budget, double radius) {
  if (!budget.Spend(kSetUpSteps * std::ssize(curve))) return std::nullopt;
  CommonScale scale;
  for (const Point2 point : curve) scale.Admit(point);
  scale.Admit(segment.a);
  scale.Admit(segment.b);
  scale.Admit(clearance);
  scale.Admit(radius);

  // The curve and the segment's far end, relative to its near end.
  const Polynomial ax = scale.Constant(segment.a.x);
  const Polynomial ay = scale.Constant(segment.a.y);
  const Polynomial x = scale.Coordinate(curve, &Point2::x) - ax;
  const Polynomial y = scale.Coordinate(curve, &Point2::y) - ay;
  const Polynomial dx = scale.Constant(segment.b.x) - ax;
  const Polynomial dy = scale.Constant(segment.b.y) - ay;
  const Polynomial reach = scale.Constant(clearance) + scale.Constant(radius);

  // The products below cost about as much as squaring the curve this often.
  constexpr int kSquares = 4;
  if (!budget.Spend(kSquares * (ProductCost(x, x) + ProductCost(y, y)))) {
    return std::nullopt;
  }

  // The points within the clearance make up a rectangle and two discs.
  std::optional<double> first;
  const auto enter = [&](std::initializer_list<Polynomial> shape) {
    if (first && (!wants_time || *first == 0)) return;
    const std::optional<double> t =
        FirstTimeNoneIsNegative(shape, wants_time ? kTimeBits : 0, budget);
    if (t && (!first || *t < *first)) first = t;
  };
  if (segment.a != segment.b) {
    const Polynomial across = dx * y - dy * x;
    const Polynomial along = dx * x + dy * y;
    const Polynomial end = dx * dx + dy * dy;
    if (clearance + radius == 0) {
      enter({across, -across, along, end - along});
      return first;
    }
    enter({reach * reach * end - across * across, along, end - along});
    enter({reach * reach - (x - dx) * (x - dx) - (y - dy) * (y - dy)});
  }
  enter({reach * reach - x * x - y * y});
  return first;
}

}  // namespace hullcast::bezier
