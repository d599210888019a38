// Makes the variables of a kernel's indices, and turns indices into code. A
// quotient or a clamp is emitted only if an index still holds it when it is
// used.

#ifndef WELDNN_CODEGEN_EVALUATION_INDEXER_H_
#define WELDNN_CODEGEN_EVALUATION_INDEXER_H_

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "codegen/backend/emitter.h"
#include "codegen/evaluation/index.h"
#include "weldnn/tensor_type.h"

namespace weldnn::codegen {

class Indexer {
 public:
  explicit Indexer(Emitter& emitter) : emitter_(emitter) {}

  // An integer in [low, high] that the code has computed.
  Index Of(Value value, int64_t low, int64_t high);
  // A variable in [0, extent) for asking "what if"; it cannot be emitted.
  Index Unknown(int64_t extent, int lanes = 1);
  // `table[index]`.
  Index Lookup(const std::vector<int64_t>& table, const Index& index);

  // Quotient, rounded down, and remainder.
  std::pair<Index, Index> DivMod(const Index& index, int64_t divisor);
  Index Div(const Index& index, int64_t divisor);
  Index Clamp(const Index& index, int64_t low, int64_t high);
  Index Min(const Index& index, int64_t limit) {
    return Clamp(index, std::min(index.low(), limit), limit);
  }
  // index·factor and Σ position·strides. Unlike Index's own product, these
  // never overflow, however many reshapes the index has come through.
  Index Scale(const Index& index, int64_t factor);
  Index Dot(const Position& position, const std::vector<int64_t>& strides);
  // Where row-major element number `flat` lies.
  Position Locate(Index flat, const Shape& shape);

  // One lane, as an int64.
  Value Emit(const Index& index, int lane = 0);
  Value EmitLanes(const Index& index, Scalar scalar);
  // `base` moved on by one lane of `index`.
  Value Address(Value base, Scalar element, const Index& index, int lane = 0);

  // Loops from `begin` up to `end`. A loop of one turn is just its body.
  Values For(const Index& begin, const Index& end, const Values& initial,
             absl::FunctionRef<Values(const Index&, const Values&)> body);
  void For(const Index& begin, const Index& end,
           absl::FunctionRef<void(const Index&)> body);
  // Runs one or the other. What the ranges decide costs no branch.
  void IfLess(const Index& a, const Index& b, absl::FunctionRef<void()> then);
  void IfLess(const Index& a, const Index& b, absl::FunctionRef<void()> then,
              absl::FunctionRef<void()> otherwise);

 private:
  // clamp(operand, low, high) if `divisor` is 0, and operand / divisor if not.
  // With a divisor of 1 it only stands for an operand that lies in [low, high].
  struct Formula {
    Index operand;
    int64_t divisor = 0;
    int64_t low = 0;
    int64_t high = 0;
    friend auto operator<=>(const Formula&, const Formula&) = default;
  };
  struct Definition {
    Value value;
    const Formula* formula = nullptr;
  };

  Index Define(Definition definition, int64_t low, int64_t high, int lanes);
  Index Derive(const Formula& formula);
  Index DivRest(const Index& rest, int64_t divisor);
  Value EmitTerms(std::vector<Index::Term> terms, int lane);
  Value EmitVariable(const Variable& variable, int lane);

  Emitter& emitter_;
  std::vector<Definition> definitions_;  // By variable.
  std::map<Formula, Index> derived_;
  std::map<std::pair<std::vector<Index::Term>, int>, Value> emitted_;
};

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_INDEXER_H_
