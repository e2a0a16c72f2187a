// Polynomials with integer coefficients of any size, and exact questions about
// their real roots.

#ifndef HULLCAST_CORE_GEOMETRY_INTEGER_POLYNOMIAL_H_
#define HULLCAST_CORE_GEOMETRY_INTEGER_POLYNOMIAL_H_

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "core/base/budget.h"

namespace hullcast {

class IntegerPolynomial {
 public:
  IntegerPolynomial() = default;
  // The constant term comes first.
  explicit IntegerPolynomial(std::vector<mpz_class> coefficients);

  static IntegerPolynomial Constant(const mpz_class& value) {
    return IntegerPolynomial(std::vector<mpz_class>{value});
  }
  // From coefficients in the Bernstein basis: a Bezier curve's control values.
  static IntegerPolynomial FromBernstein(std::vector<mpz_class> values);

  bool is_zero() const { return coefficients_.empty(); }
  // -1 for the zero polynomial.
  int degree() const { return static_cast<int>(coefficients_.size()) - 1; }
  const std::vector<mpz_class>& coefficients() const { return coefficients_; }

  IntegerPolynomial Derivative() const;

 private:
  std::vector<mpz_class> coefficients_;  // The last is not zero.
};

IntegerPolynomial operator-(const IntegerPolynomial& p);
IntegerPolynomial operator+(const IntegerPolynomial& p,
                            const IntegerPolynomial& q);
IntegerPolynomial operator-(const IntegerPolynomial& p,
                            const IntegerPolynomial& q);
IntegerPolynomial operator*(const IntegerPolynomial& p,
                            const IntegerPolynomial& q);

// The Budget steps that p * q takes.
int64_t ProductCost(const IntegerPolynomial& p, const IntegerPolynomial& q);

// The least t in [0, 1] at which no polynomial of `conditions` is negative.
// Whether there is one is exact. Its value is found to within 2^-`bits`, and
// then rounded. If `budget` runs out, the result means nothing.
std::optional<double> FirstTimeNoneIsNegative(
    absl::Span<const IntegerPolynomial> conditions, int bits, Budget& budget);

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_INTEGER_POLYNOMIAL_H_
