#include "core/geometry/integer_polynomial.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace hullcast {
namespace {

using Polynomial = IntegerPolynomial;

double Rounded(const mpq_class& value) {
  // GMP truncates, so add back what it dropped.
  const double truncated = value.get_d();
  return truncated + mpq_class(value - truncated).get_d();
}

// The number numerator / 2^bits.
struct Dyadic {
  mpz_class numerator;
  mp_bitcnt_t bits = 0;
};

// The half-open interval (index / 2^bits, (index + 1) / 2^bits].
struct Interval {
  mpz_class index = 0;
  mp_bitcnt_t bits = 0;

  Dyadic low() const { return {index, bits}; }
  Dyadic high() const { return {index + 1, bits}; }
  Interval LowerHalf() const { return {2 * index, bits + 1}; }
  Interval UpperHalf() const { return {2 * index + 1, bits + 1}; }
};

// Budget steps for one multiplication of numbers of these many machine words.
int64_t WordsCost(int64_t words, int64_t other_words) {
  constexpr int64_t kOverhead = 40;
  return kOverhead + words * other_words;
}

int64_t Words(const mpz_class& value) {
  return static_cast<int64_t>(mpz_size(value.get_mpz_t()));
}

int64_t Words(const Polynomial& p) {
  int64_t words = 1;
  for (const mpz_class& c : p.coefficients()) words = std::max(words, Words(c));
  return words;
}

int SignAt(const Polynomial& p, const Dyadic& t) {
  mpz_class sum = 0;
  mpz_class term;
  for (int i = p.degree(); i >= 0; --i) {
    term = p.coefficients()[i] << (t.bits * (p.degree() - i));
    sum *= t.numerator;
    sum += term;
  }
  return sgn(sum);
}

// The sign that `p` has on some open interval that starts at `t`.
int SignJustAfter(const Polynomial& p, const Dyadic& t) {
  const int sign = SignAt(p, t);
  return sign != 0 || p.is_zero() ? sign : SignJustAfter(p.Derivative(), t);
}

// The remainder of p / q, scaled by a positive number to its lowest terms.
// Zero if `budget` runs out. Numbers can grow so long that each step must ask.
Polynomial Remainder(const Polynomial& p, const Polynomial& q, Budget& budget) {
  const auto afford = [&](const mpz_class& a, const mpz_class& b) {
    return budget.Spend(WordsCost(Words(a), Words(b)));
  };
  std::vector<mpz_class> rest = p.coefficients();
  const mpz_class& lead = q.coefficients().back();
  const mpz_class scale = abs(lead);
  for (int top = p.degree(); top >= q.degree(); --top) {
    const mpz_class factor = rest.back() * sgn(lead);
    rest.pop_back();
    for (mpz_class& c : rest) {
      if (!afford(c, scale)) return {};
      c *= scale;
    }
    for (int i = 0; i < q.degree(); ++i) {
      if (!afford(factor, q.coefficients()[i])) return {};
      rest[top - q.degree() + i] -= factor * q.coefficients()[i];
    }
  }
  mpz_class content = 0;
  for (const mpz_class& c : rest) {
    if (!afford(content, c)) return {};
    content = gcd(content, c);
  }
  if (content > 1) {
    for (mpz_class& c : rest) {
      if (!afford(content, c)) return {};
      c /= content;
    }
  }
  return Polynomial(std::move(rest));
}

// The signed remainders of p and p'q. By the Sturm-Tarski theorem they give the
// sum of the signs of q at the distinct roots of p in any interval. With q = 1
// that counts the roots. Multiple roots need no special care.
class SturmChain {
 public:
  SturmChain(const Polynomial& p, const Polynomial& q, Budget& budget)
      : budget_(budget), chain_{p} {
    if (!budget.Spend(ProductCost(p, q))) return;
    Polynomial next = p.Derivative() * q;
    while (!next.is_zero()) {
      Polynomial rest = -Remainder(chain_.back(), next, budget);
      chain_.push_back(std::exchange(next, std::move(rest)));
    }
  }

  int SumOfSigns(const Interval& interval) {
    return SignChanges(interval.low()) - SignChanges(interval.high());
  }

  int SignChanges(const Dyadic& t) {
    const auto t_words = static_cast<int64_t>(t.bits / GMP_LIMB_BITS + 1);
    int changes = 0;
    int previous = 0;
    for (const Polynomial& p : chain_) {
      const int64_t cost = WordsCost(Words(p) + p.degree() * t_words, t_words);
      if (!budget_.Spend((p.degree() + 1) * cost)) return 0;
      const int sign = SignJustAfter(p, t);
      if (sign == -previous) ++changes;
      previous = sign;
    }
    return changes;
  }

 private:
  Budget& budget_;
  std::vector<Polynomial> chain_;
};

// Searches the roots of one condition for the first that meets all the others.
class RootSearch {
 public:
  RootSearch(const Polynomial& p, absl::Span<const Polynomial> conditions,
             Budget& budget)
      : p_(p),
        conditions_(conditions),
        budget_(budget),
        roots_(p, Polynomial::Constant(1), budget),
        signs_(conditions.size()) {}

  std::optional<double> First(int bits) {
    std::vector<Interval> pending(1);
    while (!pending.empty() && budget_.status().ok()) {
      const Interval interval = std::move(pending.back());
      pending.pop_back();
      const int count = roots_.SumOfSigns(interval);
      if (count > 1) {
        pending.push_back(interval.UpperHalf());
        pending.push_back(interval.LowerHalf());
      } else if (count == 1 && MeetsConditions(interval)) {
        return Narrow(interval, bits);
      }
    }
    return std::nullopt;
  }

 private:
  // `interval` holds exactly one root.
  bool MeetsConditions(const Interval& interval) {
    for (size_t i = 0; i < conditions_.size(); ++i) {
      if (&conditions_[i] == &p_) continue;
      if (!signs_[i]) signs_[i].emplace(p_, conditions_[i], budget_);
      if (signs_[i]->SumOfSigns(interval) < 0) return false;
    }
    return true;
  }

  double Narrow(Interval interval, mp_bitcnt_t bits) {
    if (p_.degree() == 1) {
      return Rounded(-mpq_class(p_.coefficients()[0]) / p_.coefficients()[1]);
    }
    const int changes_before = roots_.SignChanges(interval.low());
    while (interval.bits < bits && SignAt(p_, interval.high()) != 0) {
      const Interval lower = interval.LowerHalf();
      const bool in_lower = roots_.SignChanges(lower.high()) != changes_before;
      interval = in_lower ? lower : interval.UpperHalf();
    }
    return Rounded(mpq_class(interval.high().numerator) >> interval.bits);
  }

  const Polynomial& p_;
  absl::Span<const Polynomial> conditions_;
  Budget& budget_;
  SturmChain roots_;
  std::vector<std::optional<SturmChain>> signs_;
};

}  // namespace

IntegerPolynomial::IntegerPolynomial(std::vector<mpz_class> coefficients)
    : coefficients_(std::move(coefficients)) {
  while (!is_zero() && coefficients_.back() == 0) coefficients_.pop_back();
}

Polynomial IntegerPolynomial::FromBernstein(std::vector<mpz_class> values) {
  // The coefficient of t^k is (n choose k) times the k-th forward difference.
  const int n = static_cast<int>(values.size()) - 1;
  mpz_class binomial = 1;
  for (int k = 1; k <= n; ++k) {
    for (int i = n; i >= k; --i) values[i] -= values[i - 1];
  }
  for (int k = 1; k <= n; ++k) {
    binomial = binomial * (n - k + 1) / k;
    values[k] *= binomial;
  }
  return Polynomial(std::move(values));
}

Polynomial IntegerPolynomial::Derivative() const {
  std::vector<mpz_class> result;
  for (int i = 1; i <= degree(); ++i) result.emplace_back(coefficients_[i] * i);
  return Polynomial(std::move(result));
}

Polynomial operator-(const Polynomial& p) {
  std::vector<mpz_class> result = p.coefficients();
  for (mpz_class& c : result) c = -c;
  return Polynomial(std::move(result));
}

Polynomial operator+(const Polynomial& p, const Polynomial& q) {
  std::vector<mpz_class> sum = p.coefficients();
  sum.resize(std::max(p.degree(), q.degree()) + 1);
  for (int i = 0; i <= q.degree(); ++i) sum[i] += q.coefficients()[i];
  return Polynomial(std::move(sum));
}

Polynomial operator-(const Polynomial& p, const Polynomial& q) {
  return p + -q;
}

Polynomial operator*(const Polynomial& p, const Polynomial& q) {
  if (p.is_zero() || q.is_zero()) return {};
  std::vector<mpz_class> product(p.degree() + q.degree() + 1);
  for (int i = 0; i <= p.degree(); ++i) {
    for (int j = 0; j <= q.degree(); ++j) {
      product[i + j] += p.coefficients()[i] * q.coefficients()[j];
    }
  }
  return Polynomial(std::move(product));
}

int64_t ProductCost(const Polynomial& p, const Polynomial& q) {
  return WordsCost(Words(p), Words(q)) * (p.degree() + 1) * (q.degree() + 1);
}

std::optional<double> FirstTimeNoneIsNegative(
    absl::Span<const Polynomial> conditions, int bits, Budget& budget) {
  // The first such time is 0 or a root of one of the conditions.
  const auto holds_at_start = [](const Polynomial& p) {
    return SignAt(p, Dyadic{}) >= 0;
  };
  if (std::ranges::all_of(conditions, holds_at_start)) return 0;
  std::optional<double> first;
  for (const Polynomial& p : conditions) {
    if (p.degree() < 1) continue;
    const std::optional<double> t =
        RootSearch(p, conditions, budget).First(bits);
    if (t && (!first || *t < *first)) first = t;
    if (first && bits == 0) break;
  }
  return first;
}

}  // namespace hullcast
