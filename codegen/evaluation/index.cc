#include "codegen/evaluation/index.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace weldnn::codegen {

Index::Index(std::vector<Term> terms, int64_t constant,
             std::vector<int64_t> offsets)
    : terms_(std::move(terms)),
      constant_(constant),
      offsets_(std::move(offsets)) {
  std::erase_if(terms_, [](const Term& term) { return term.factor == 0; });
  const int64_t first = offset(0);
  constant_ += first;
  for (int64_t& offset : offsets_) offset -= first;
  if (std::ranges::count(offsets_, 0) == std::ssize(offsets_)) offsets_.clear();

  low_ = constant_ + (offsets_.empty() ? 0 : std::ranges::min(offsets_));
  high_ = constant_ + (offsets_.empty() ? 0 : std::ranges::max(offsets_));
  for (const auto& [variable, factor] : terms_) {
    low_ += factor * (factor > 0 ? variable.low : variable.high);
    high_ += factor * (factor > 0 ? variable.high : variable.low);
  }
}

Index Index::Lanes(int64_t count) {
  std::vector<int64_t> offsets(count);
  std::iota(offsets.begin(), offsets.end(), 0);
  return {{}, 0, std::move(offsets)};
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
  if (IsIrregular()) return std::nullopt;
  for (int lane = 2; lane < std::ssize(offsets_); ++lane) {
    if (offset(lane) != lane * offset(1)) return std::nullopt;
  }
  return offset(1);
}

std::optional<int64_t> Index::AsConstant() const {
  return terms_.empty() && offsets_.empty() ? std::optional(constant_)
                                            : std::nullopt;
}

Index Index::Within(int64_t low, int64_t high) const {
  Index narrowed = *this;
  narrowed.low_ = std::max(low_, low);
  narrowed.high_ = std::min(high_, high);
  // An empty range belongs to code that never runs.
  return narrowed.low_ <= narrowed.high_ ? narrowed : Index(low);
}

Index operator+(const Index& a, const Index& b) {
  std::vector<Index::Term> terms = a.terms_;
  for (const Index::Term& term : b.terms_) {
    const auto place = std::ranges::lower_bound(terms, term.variable, {},
                                                &Index::Term::variable);
    if (place != terms.end() && place->variable == term.variable) {
      place->factor += term.factor;
    } else {
      terms.insert(place, term);
    }
  }
  std::vector<int64_t> offsets(std::max(a.offsets_.size(), b.offsets_.size()));
  for (int lane = 0; lane < std::ssize(offsets); ++lane)
    offsets[lane] = a.offset(lane) + b.offset(lane);
  return Index(std::move(terms), a.constant_ + b.constant_, std::move(offsets))
      .Within(a.low_ + b.low_, a.high_ + b.high_);
}

Index operator*(const Index& a, int64_t factor) {
  if (factor == 0) return 0;
  Index product = a;
  for (Index::Term& term : product.terms_) term.factor *= factor;
  for (int64_t& offset : product.offsets_) offset *= factor;
  product.constant_ *= factor;
  product.low_ = factor * (factor > 0 ? a.low_ : a.high_);
  product.high_ = factor * (factor > 0 ? a.high_ : a.low_);
  return product;
}

int LanesOf(const Position& position) {
  int lanes = 1;
  for (const Index& index : position) lanes = std::max(lanes, index.lanes());
  return lanes;
}

Position Inside(Position position, const Shape& shape) {
  for (size_t axis = 0; axis < shape.size(); ++axis)
    position[axis] = position[axis].Within(0, shape[axis] - 1);
  return position;
}

}  // namespace weldnn::codegen
