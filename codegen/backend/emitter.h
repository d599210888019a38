// The vocabulary that kernels are written in: typed values with operators,
// loads and stores, loops and branches. It builds MLIR, and hides it, so that
// kernels read like the maths and do not pay for MLIR's headers.

#ifndef WELDNN_CODEGEN_BACKEND_EMITTER_H_
#define WELDNN_CODEGEN_BACKEND_EMITTER_H_

#include <concepts>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "graph/prim/target.h"
#include "weldnn/number.h"

namespace mlir {
class OpBuilder;
}

namespace weldnn::codegen {

// float16 and bfloat16 are held as their bits, in kU16.
enum class Scalar : uint8_t {
  kBool,
  kI8,
  kU8,
  kI16,
  kU16,
  kI32,
  kU32,
  kI64,
  kU64,
  kF32,
  kF64,
  kPointer
};

Scalar ScalarOf(DataType type);
int ByteSize(Scalar scalar);
bool IsFloat(Scalar scalar);
bool IsSigned(Scalar scalar);

class Emitter;

// A scalar (one lane) or a vector in the code being built.
class Value {
 public:
  Value() = default;

  Emitter& emitter() const { return *emitter_; }
  Scalar scalar() const { return scalar_; }
  int lanes() const { return lanes_; }
  // Whether code emitted now may use it: it was set, and not in a loop or
  // branch that has ended.
  bool visible() const;

 private:
  friend struct Ir;
  Emitter* emitter_ = nullptr;
  const void* ir_ = nullptr;
  Scalar scalar_ = Scalar::kBool;
  int lanes_ = 1;
  int scope_ = 0;
};

using Values = std::vector<Value>;

// Builds the body of one KernelFunction.
class Emitter {
 public:
  // The builder stands at the start of the function's block.
  Emitter(mlir::OpBuilder& builder, const Target& target);

  const Target& target() const { return target_; }

  // The function's parameters; see runtime/kernel_abi.h.
  Value Argument(int index);
  Value scratch() const { return parameters_[1]; }
  Value begin() const { return parameters_[2]; }
  Value end() const { return parameters_[3]; }

  // An integer constant keeps the low bits of `value`.
  Value Constant(Scalar scalar, Number value, int lanes = 1);
  Value Int(int64_t value) { return Constant(Scalar::kI64, value); }
  // A vector with these lanes.
  Value Vector(Scalar scalar, absl::Span<const int64_t> values);
  // A pointer to read-only memory that holds `values`.
  Value Table(Scalar scalar, absl::Span<const int64_t> values);

  // Counts an int64 from `begin` up to `end`, passing values from turn to turn.
  Values For(Value begin, Value end, const Values& initial,
             absl::FunctionRef<Values(Value, const Values&)> body);
  Values If(Value condition, absl::FunctionRef<Values()> then,
            absl::FunctionRef<Values()> otherwise);
  void If(Value condition, absl::FunctionRef<void()> then);
  // Emits `code` ahead of all loops and branches, so that its value is visible
  // everywhere. It may use only the parameters, and other such values.
  Value AtEntry(absl::FunctionRef<Value()> code);
  // Emits `count` pieces of code, with the instructions of a few pieces in
  // turns, so what one stores no other may read, or store with other bits. A
  // core looks too little ahead to overlap long chains, such as exponentials,
  // that follow each other.
  void Interleave(size_t count, absl::FunctionRef<void(size_t)> piece);

 private:
  friend class Value;
  friend struct Ir;
  mlir::OpBuilder& builder_;
  const Target& target_;
  Values parameters_;
  std::vector<int> open_scopes_ = {0};
  int scopes_ = 1;
  int tables_ = 0;
};

// A value or a C++ number. In the operations below a number takes the type of
// the other operands, and a scalar is splat to their lanes.
struct Term {
  // NOLINTBEGIN(google-explicit-constructor)
  Term(Value value) : value(value) {}
  template <std::convertible_to<Number> T>
  Term(T number) : number(number), is_number(true) {}
  // NOLINTEND(google-explicit-constructor)
  Value value;
  Number number;
  bool is_number = false;
};

// Integers wrap. Dividing one by 0, or shifting it by its width, is undefined.
Value operator+(const Term& a, const Term& b);
Value operator-(const Term& a, const Term& b);
Value operator*(const Term& a, const Term& b);
Value operator/(const Term& a, const Term& b);
Value operator&(const Term& a, const Term& b);
Value operator|(const Term& a, const Term& b);
Value operator^(const Term& a, const Term& b);
Value operator<<(const Term& a, const Term& b);
Value operator>>(const Term& a, const Term& b);
Value operator-(Value a);

// These give kBool. With a NaN, only NotEqual holds.
Value operator<(const Term& a, const Term& b);
Value operator<=(const Term& a, const Term& b);
inline Value operator>(const Term& a, const Term& b) { return b < a; }
inline Value operator>=(const Term& a, const Term& b) { return b <= a; }
Value Equal(const Term& a, const Term& b);
Value NotEqual(const Term& a, const Term& b);
// Whether any lane of a kBool is set.
Value Any(Value mask);

// At least one of `a` and `b` must be a value.
Value Select(Value condition, const Term& a, const Term& b);
// One instruction each. If either operand is NaN, the result is `a`.
inline Value Max(const Term& a, const Term& b) { return Select(b > a, b, a); }
inline Value Min(const Term& a, const Term& b) { return Select(b < a, b, a); }

// a·b + c, rounded once if the target has FMA. Nothing else is contracted.
Value Fma(const Term& a, const Term& b, const Term& c);
// `sum`, plus what the instruction makes of the kI32 words `first` and
// `second`.
Value Dot(const DotInstruction& dot, Value first, Value second, Value sum);
// `sum`, plus the two int16 in each of the kI32 `halves`.
Value AddHalves(Value halves, Value sum);
// For floats.
Value Abs(Value a);
Value Sqrt(Value a);
Value Floor(Value a);
Value Ceil(Value a);
Value RoundEven(Value a);

// As C++ converts: a float outside an integer's range is undefined. A kBool
// becomes 0 or 1.
Value Convert(Value a, Scalar to);
// The same bits, as a scalar of the same size.
Value BitCast(Value a, Scalar to);
// Between kF32 and the bits of a float16, if the target converts_float16.
Value ConvertFloat16(Value a);

Value Splat(Value a, int lanes);
// A scalar has the same value in every lane.
Value Extract(Value a, int lane);
Value FromLanes(const Values& lanes);
// Picks lanes of `a` followed by `b`.
Value Shuffle(Value a, Value b, absl::Span<const int64_t> lanes);

// `pointer` moved on by `count` (an int64) elements.
Value Advance(Value pointer, Scalar element, const Term& count);
// These need only the element's alignment. A load is `invariant` if nothing
// writes that memory while the kernel runs; it may then leave loops.
Value Load(Value pointer, Scalar element, int lanes = 1,
           bool invariant = false);
// As kI32, from memory that need not be aligned.
Value LoadWords(Value pointer, int lanes);
void Store(Value pointer, Value value);
// Stores a vector past the caches, if `pointer` is aligned well enough. Other
// threads see such stores only after a Fence.
void Stream(Value pointer, Value value);
void Fence(Emitter& emitter);
// Asks for a cache line. The address need not be valid.
void Prefetch(Value pointer);

}  // namespace weldnn::codegen

#endif  // WELDNN_CODEGEN_BACKEND_EMITTER_H_
