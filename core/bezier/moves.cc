#include "core/bezier/moves.h"

#include <numbers>

namespace hullcast::bezier {
namespace {

using AnyPiece = Piece<kAnySize>;

// The speeds within one move differ by at most this factor, which keeps the
// rounding error of its heading small.
constexpr double kGreatestSpeedRatio = 1024;
// A turn this small is within every move's heading error.
constexpr double kNegligibleTurn = 0x1p-46;

template <int kSize>
double Magnitude(const Piece<kSize>& piece) {
  double magnitude = 0;
  for (const Point2 point : piece.all()) {
    magnitude = std::max(magnitude, ManhattanLength(point));
  }
  return magnitude;
}

template <int kSize>
void Normalise(Piece<kSize>& piece) {
  const double magnitude = Magnitude(piece);
  for (int i = 0; i < piece.size(); ++i) {
    piece.points[i] = piece.points[i] / magnitude;
  }
}

double Binomial(double n, int k) {
  double product = 1;
  for (; k > 0; --k) product *= (n - k + 1) / k;
  return product;
}

// The derivative of `curve` with its zeros at t = 0 and t = 1 divided out, so
// that a mover that starts or ends at rest has a heading there. It has no
// points if the curve is a point.
AnyPiece ReducedHodograph(Curve curve) {
  const int degree = static_cast<int>(curve.size()) - 2;
  int first = 0;
  int last = degree;
  while (first <= last && curve[first] == curve[first + 1]) ++first;
  while (first <= last && curve[last] == curve[last + 1]) --last;
  AnyPiece hodograph = AnyPiece::Blank(last - first + 1, 0, 1);
  for (int i = first; i <= last; ++i) {
    hodograph.points[i - first] = curve[i + 1] - curve[i];
  }
  Normalise(hodograph);  // First, so that the products cannot underflow.
  for (int i = first; i <= last; ++i) {
    Point2& point = hodograph.points[i - first];
    point = point * (Binomial(degree, i) / Binomial(last - first, i - first));
  }
  Normalise(hodograph);
  return hodograph;
}

template <int kSize>
AnyPiece Generalised(const Piece<kSize>& piece) {
  AnyPiece any = AnyPiece::Blank(piece.size(), piece.start, piece.span);
  std::ranges::copy(piece.all(), any.points.begin());
  return any;
}

AnyPiece Angles(Headings angles, double start = 0, double span = 1) {
  AnyPiece piece =
      AnyPiece::Blank(static_cast<int>(angles.size()), start, span);
  for (size_t i = 0; i < angles.size(); ++i) piece.points[i] = {angles[i], 0};
  return piece;
}

class MoveSplitter {
 public:
  // With no `visitor`, Run() only finds the first heading.
  MoveSplitter(const Motion& motion, double radius, MoveVisitor* visitor,
               Budget& budget)
      : motion_(motion), radius_(radius), visitor_(visitor), budget_(budget) {}

  void Run() {
    ForEachLeg(motion_.curves, [&](const Leg& leg, const auto& curve) {
      source_ = {leg, curve.magnitude};
      state_ = State::kAtCorner;
      return budget_.Spend(curve.whole.cost()) && SplitLeg(leg) &&
             (visitor_ == nullptr || visitor_->EndLeg());
    });
  }

 private:
  enum class State { kAtCorner, kMoving, kStopped };

  struct Heading {
    Point2 forward;
    double error;
  };

  bool SplitLeg(const Leg& leg) {
    const Curve points = leg.points;
    const Headings headings =
        motion_.headings.empty() ? Headings() : motion_.headings[leg.curve];
    if (leg.in_gap && (!headings.empty() || IsRoundingError(points))) {
      return HoldHeading(AnyPiece::Whole(points));
    }
    if (!headings.empty()) {
      const AnyMove move = {AnyPiece::Whole(points), Angles(headings), false};
      return Go(move,
                ErrorBound(move.heading.size(), Magnitude(move.heading) + 4));
    }
    if (points.size() == 4 && points[0] != points[1] &&
        points[2] != points[3]) {
      CubicMove move = {Piece<4>::Whole(points), Piece<3>::Blank(3, 0, 1),
                        true};
      for (int i = 0; i < 3; ++i) {
        move.heading.points[i] = points[i + 1] - points[i];
      }
      Normalise(move.heading);
      return FollowTangent(move, /*error=*/0x1p-51);
    }
    const AnyMove move = {AnyPiece::Whole(points), ReducedHodograph(points),
                          true};
    return move.heading.size() == 0
               ? HoldHeading(move.path)
               : FollowTangent(move, /*error=*/0x1p-50 * move.path.size());
  }

  bool IsRoundingError(Curve gap) const {
    return ManhattanLength(gap[1] - gap[0]) <=
           kStandstill * radius_ + 0x1p-48 * ManhattanLength(gap[0]);
  }

  // Subdivides until each piece is provably moving, or at a standstill. `error`
  // bounds that of the hodograph's control points.
  template <int kSize, int kHeadingSize>
  bool FollowTangent(const Move<kSize, kHeadingSize>& move, double error) {
    if (!budget_.Spend(3 * move.path.cost())) return false;
    const Piece<kHeadingSize>& tangent = move.heading;
    const Point2 axis = tangent.front() + tangent.back();
    double least_speed = Rect::kInfinity;
    for (const Point2 point : tangent.all()) {
      least_speed = std::min(least_speed, Dot(axis, point));
    }
    least_speed /= Length(axis) + kLeastError;
    const double top_speed = Magnitude(tangent);
    if (least_speed > std::max(kStandstill, top_speed / kGreatestSpeedRatio)) {
      return Go(move, 4 * (error + ErrorBound(tangent.size(), top_speed)) /
                          least_speed);
    }
    if (top_speed <= 2 * kStandstill || !tangent.CanHalve()) {
      if (state_ == State::kMoving) state_ = State::kStopped;
      return HoldHeading(Generalised(move.path));
    }
    error += 0x1p-53 * tangent.size() * top_speed;
    const auto halves = move.Halves();
    return FollowTangent(halves[0], error) && FollowTangent(halves[1], error);
  }

  // Turns to the heading that `move` starts with, and makes the move.
  template <int kSize, int kHeadingSize>
  bool Go(const Move<kSize, kHeadingSize>& move, double error) {
    if (visitor_ == nullptr) {
      heading_ = {move.front().forward, error};
      return false;
    }
    if (heading_ && state_ != State::kMoving &&
        !Turn(move.front(), move.path.start, error)) {
      return false;
    }
    state_ = State::kMoving;
    heading_ = {move.back().forward, error};
    source_.heading_error = error;
    return visitor_->Visit(source_, move);
  }

  bool Turn(const Pose& to, double t, double error) {
    constexpr double kPi = std::numbers::pi;
    const double turn = AngleOf(RotateInto(heading_->forward, to.forward));
    if (std::abs(turn) <= kNegligibleTurn) return true;
    MoveSource source = source_;
    source.turn_t = t;
    source.heading_error =
        std::max(error, heading_->error) + ErrorBound(2, 3 * kPi);
    AnyPiece spot = AnyPiece::Blank(1, 0, 1);
    spot.points[0] = to.position;
    const double from = AngleOf(heading_->forward);
    const auto turn_by = [&](double angle) {
      return visitor_->Visit(
          source, AnyMove{spot, Angles({from, from + angle}), false});
    };
    // The headings on either side of a cusp are only roughly opposite, as they
    // are taken where the standstill starts and ends.
    const double half_turn =
        state_ == State::kStopped ? kPi / 2 : kPi - kHalfTurnTolerance;
    return turn_by(turn) && (std::abs(turn) < half_turn ||
                             turn_by(turn - std::copysign(2 * kPi, turn)));
  }

  bool HoldHeading(const AnyPiece& path) {
    if (visitor_ == nullptr) return true;
    if (!heading_) {
      MoveSplitter ahead(motion_, radius_, nullptr, budget_);
      ahead.Run();
      heading_ = ahead.heading_.value_or(Heading{{1, 0}, 0});
    }
    source_.heading_error = heading_->error + ErrorBound(1, 4);
    const AnyPiece angle =
        Angles({AngleOf(heading_->forward)}, path.start, path.span);
    return visitor_->Visit(source_, AnyMove{path, angle, false});
  }

  const Motion& motion_;
  const double radius_;
  MoveVisitor* const visitor_;
  Budget& budget_;

  MoveSource source_{};
  State state_ = State::kAtCorner;
  // At the end of the last move.
  std::optional<Heading> heading_;
};

}  // namespace

void ForEachMove(const Motion& motion, double radius, MoveVisitor& visitor,
                 Budget& budget) {
  MoveSplitter(motion, radius, &visitor, budget).Run();
}

}  // namespace hullcast::bezier
