#include "codegen/evaluation/index.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace weldnn::codegen {

namespace {

// The ends of factor·x, for x in [low, high].
std::pair<Dim, Dim> Scaled(const Dim& low, const Dim& high, const Dim& factor) {
  const Dim a = low * factor;
  const Dim b = high * factor;
  if (Hint(factor) >= 0 && IsAtLeast(factor, 0)) return {a, b};
  if (IsAtMost(factor, 0)) return {b, a};
  return {Min(a, b), Max(a, b)};
}

// Whether to take `b` for `a`, where both are bounds from above. Either is
// right, so open ones are chosen without a proof.
bool IsTighter(const Dim& b, const Dim& a) {
  if (HasNoValue(a) || HasNoValue(b)) return HasNoValue(a);
  return UpperBound(a) > LowerBound(b) && Hint(b) <= Hint(a);
}

bool HasEvenSteps(const Dims& offsets) {
  for (size_t lane = 2; lane < offsets.size(); ++lane) {
    if (offsets[lane] != offsets[1] * lane) return false;
  }
  return true;
}

}  // namespace

Index::Index(std::vector<Term> terms, Dim constant, Dims offsets)
    : terms_(std::move(terms)),
      constant_(std::move(constant)),
      offsets_(std::move(offsets)) {
  std::erase_if(terms_, [](const Term& term) { return term.factor == 0; });
  if (const Dim first = offset(0); first != 0) {
    constant_ += first;
    for (Dim& offset : offsets_) offset -= first;
  }
  if (std::ranges::all_of(offsets_, [](const Dim& x) { return x == 0; }))
    offsets_.clear();
  DeriveRange();
}

void Index::DeriveRange() {
  low_ = high_ = 0;
  const int64_t last = std::ssize(offsets_) - 1;
  if (last > 0 && !offsets_.is_fixed() && HasEvenSteps(offsets_)) {
    std::tie(low_, high_) = Scaled(0, last, offsets_[1]);
  } else {
    for (const Dim& offset : offsets_) {
      low_ = Min(low_, offset);
      high_ = Max(high_, offset);
    }
  }
  low_ += constant_;
  high_ += constant_;
  for (const auto& [variable, factor] : terms_) {
    const auto [low, high] = Scaled(variable.low, variable.high, factor);
    low_ += low;
    high_ += high;
  }
}

Index Index::Lanes(int64_t count) {
  std::vector<int64_t> offsets(count);
  std::iota(offsets.begin(), offsets.end(), 0);
  return {{}, 0, offsets};
}

std::vector<Index> Index::Vectors(int64_t count, int lanes) {
  std::vector<Index> vectors;
  for (int64_t first = 0; first < count; first += lanes) {
    vectors.push_back(first + Lanes(std::min<int64_t>(lanes, count - first)));
  }
  return vectors;
}

int Index::lanes() const {
  int lanes = std::max(1, static_cast<int>(offsets_.size()));
  for (const Term& term : terms_) lanes = std::max(lanes, term.variable.lanes);
  return lanes;
}

bool Index::IsIrregular() const {
  return std::ranges::any_of(
      terms_, [](const Term& term) { return term.variable.lanes > 1; });
}

std::optional<int64_t> Index::LaneStep() const {
  if (IsIrregular() || !offsets_.is_fixed() || !HasEvenSteps(offsets_))
    return std::nullopt;
  return offset(1).number();
}

std::optional<int64_t> Index::AsConstant() const {
  return terms_.empty() && offsets_.empty() && constant_.is_number()
             ? std::optional(constant_.number())
             : std::nullopt;
}

bool Index::IsOpen() const {
  return !constant_.is_number() || !offsets_.is_fixed() ||
         std::ranges::any_of(terms_, [](const Term& term) {
           return !term.factor.is_number() || !term.variable.low.is_number() ||
                  !term.variable.high.is_number();
         });
}

Index Index::Within(const Dim& low, const Dim& high) const {
  Index narrowed = *this;
  if (low != low_ && IsTighter(-low, -low_)) narrowed.low_ = low;
  if (IsTighter(high, high_)) narrowed.high_ = high;
  // An empty range belongs to code that never runs.
  return LowerBound(narrowed.low_) <= UpperBound(narrowed.high_) ? narrowed
                                                                 : Index(low);
}

Index operator+(const Index& a, const Index& b) {
  Index sum = a;
  bool may_cancel = !a.offsets_.empty() && !b.offsets_.empty();
  for (const Index::Term& term : b.terms_) {
    const auto place = std::ranges::lower_bound(sum.terms_, term.variable, {},
                                                &Index::Term::variable);
    if (place != sum.terms_.end() && place->variable == term.variable) {
      place->factor += term.factor;
      may_cancel = true;
    } else {
      sum.terms_.insert(place, term);
    }
  }
  sum.offsets_.resize(std::max(a.offsets_.size(), b.offsets_.size()));
  for (size_t lane = 0; lane < b.offsets_.size(); ++lane)
    sum.offsets_[lane] += b.offsets_[lane];
  sum.constant_ += b.constant_;
  sum.low_ += b.low_;
  sum.high_ += b.high_;
  if (!may_cancel) return sum;
  return Index(std::move(sum.terms_), sum.constant_, std::move(sum.offsets_))
      .Within(sum.low_, sum.high_);
}

Index operator*(const Index& a, const Dim& factor) {
  if (factor == 0) return 0;
  if (factor == 1) return a;
  Index product = a;
  for (Index::Term& term : product.terms_) term.factor *= factor;
  for (Dim& offset : product.offsets_) offset *= factor;
  product.constant_ *= factor;
  std::tie(product.low_, product.high_) = Scaled(a.low_, a.high_, factor);
  return product;
}

std::strong_ordering operator<=>(const Index& a, const Index& b) {
  if (const auto order = a.constant_ <=> b.constant_; order != 0) return order;
  return std::tie(a.terms_, a.offsets_) <=> std::tie(b.terms_, b.offsets_);
}

int LanesOf(const Position& position) {
  int lanes = 1;
  for (const Index& index : position) lanes = std::max(lanes, index.lanes());
  return lanes;
}

Position Join(Position leading, const Position& rest) {
  leading.insert(leading.end(), rest.begin(), rest.end());
  return leading;
}

Position Inside(Position position, const Dims& shape) {
  for (size_t axis = 0; axis < shape.size(); ++axis)
    position[axis] = position[axis].Within(0, shape[axis] - 1);
  return position;
}

}  // namespace weldnn::codegen
