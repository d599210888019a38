// Makes the variables of a kernel's indices, and turns indices into code. A
// quotient or a clamp is emitted only if an index still holds it when it is
// used.

#ifndef WELDNN_CODEGEN_EVALUATION_INDEXER_H_
#define WELDNN_CODEGEN_EVALUATION_INDEXER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "codegen/backend/emitter.h"
#include "codegen/evaluation/index.h"
#include "codegen/evaluation/size_values.h"
#include "weldnn/tensor_type.h"

namespace weldnn::codegen {

class Indexer {
 public:
  explicit Indexer(SizeValues& sizes)
      : emitter_(sizes.emitter()), sizes_(sizes) {}

  // An integer in [low, high] that the code has computed.
  Index Of(Value value, const Dim& low, const Dim& high);
  // A variable in [0, extent) for asking "what if"; it cannot be emitted.
  Index Unknown(const Dim& extent, int lanes = 1);
  // `table[index]`.
  Index Lookup(const std::vector<int64_t>& table, const Index& index);

  // Quotient, rounded down, and remainder.
  std::pair<Index, Index> DivMod(const Index& index, const Dim& divisor);
  Index Div(const Index& index, const Dim& divisor);
  // `low` must not be above `high` where the code runs.
  Index Clamp(const Index& index, const Dim& low, const Dim& high);
  Index Min(const Index& index, const Dim& limit);
  // index·factor and Σ position·strides. Unlike Index's own product, these
  // never overflow, however many reshapes the index has come through.
  Index Scale(const Index& index, const Dim& factor);
  Index Dot(const Position& position, const Dims& strides);
  // Where row-major element number `flat` lies.
  Position Locate(Index flat, const Dims& shape);
  // The leading axes of matrix number `matrix`, followed by `rest`.
  Position InMatrix(const Index& matrix, const Dims& shape,
                    const Position& rest);

  // One lane, as an int64. A Dim is an Index too, and is computed only once.
  Value Emit(const Index& index, int lane = 0);
  Value EmitLanes(const Index& index, Scalar scalar);
  // `base` moved on by one lane of `index`.
  Value Address(Value base, Scalar element, const Index& index, int lane = 0);

  // Loops from `begin` up to `end`. A loop of one turn is just its body.
  Values For(const Index& begin, const Index& end, const Values& initial,
             absl::FunctionRef<Values(const Index&, const Values&)> body);
  void For(const Index& begin, const Index& end,
           absl::FunctionRef<void(const Index&)> body);
  // Covers what whole vectors of `lanes` leave of [0, extent), in order: by one
  // narrower vector if that count is a number, and by loops over narrow ones
  // and single lanes if it is open.
  Values ForTail(const Dim& extent, int lanes, const Values& initial,
                 absl::FunctionRef<Values(const Index&, const Values&)> body);
  void ForTail(const Dim& extent, int lanes,
               absl::FunctionRef<void(const Index&)> body);
  // Runs one or the other. What the ranges decide costs no branch.
  void IfLess(const Index& a, const Index& b, absl::FunctionRef<void()> then);
  void IfLess(const Index& a, const Index& b, absl::FunctionRef<void()> then,
              absl::FunctionRef<void()> otherwise);

 private:
  // clamp(operand, low, high) if `divisor` is 0, and operand / divisor if not.
  // A `low` of INT64_MIN is no limit.
  // With a divisor of 1 it only stands for an operand that lies in [low, high].
  struct Formula {
    Index operand;
    Dim divisor = 0;
    Dim low = 0;
    Dim high = 0;
    friend auto operator<=>(const Formula&, const Formula&) = default;
  };
  struct Definition {
    Value value;
    const Formula* formula = nullptr;
  };

  Index Define(Definition definition, const Dim& low, const Dim& high,
               int lanes);
  Index Derive(const Formula& formula);
  Index DivRest(const Index& rest, const Dim& divisor);
  std::optional<Index> DivInTwoSteps(const Index& index, const Dim& divisor);
  Value EmitQuotient(const Variable& variable, int lane);
  Value EmitTerms(std::vector<Index::Term> terms, int lane);
  Value EmitVariable(const Variable& variable, int lane);

  Emitter& emitter_;
  SizeValues& sizes_;
  std::vector<Definition> definitions_;  // By variable.
  std::map<Formula, Index> derived_;
  std::map<std::pair<std::vector<Index::Term>, int>, Value> emitted_;
};

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_EVALUATION_INDEXER_H_
