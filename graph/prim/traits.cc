#include "graph/prim/traits.h"

#include <array>
#include <tuple>
#include <type_traits>
#include <variant>

#pragma clang diagnostic error "-Wmissing-field-initializers"

namespace weldnn::prim {
namespace {

using enum Form;
using enum Holds;
using enum Layout;
using enum Reads;
using enum Work;

template <typename>
struct Row {
  Traits traits;
};

// Scores and Softmax lie within the loops of their Attention.
// clang-format off
constexpr std::tuple kRows = {
    //                operands      work       form        reads     layout        holds        multiplies slow   folds
    Row<Input>      {{0,            kNone,     kMap,       kNothing, kAsGiven,     kNoOperand,  false,     false, false}},
    Row<Constant>   {{0,            kNone,     kMap,       kNothing, kAsGiven,     kNoOperand,  false,     false, true}},
    Row<Splat>      {{0,            kMovement, kMap,       kNothing, kAsGiven,     kNoOperand,  false,     false, true}},
    Row<Size>       {{0,            kMovement, kMap,       kNothing, kAsGiven,     kNoOperand,  false,     false, false}},
    Row<Iota>       {{0,            kMovement, kMap,       kNothing, kAsGiven,     kNoOperand,  false,     false, false}},
    Row<Elementwise>{{kAnyOperands, kInline,   kMap,       kInOrder, kAny,         kNoOperand,  false,     false, true}},
    Row<View>       {{1,            kMovement, kMap,       kMapped,  kAsGiven,     kNoOperand,  false,     false, true}},
    Row<Reshape>    {{1,            kMovement, kMap,       kInOrder, kAsGiven,     kNoOperand,  false,     false, true}},
    Row<Pad>        {{1,            kInline,   kMap,       kGuarded, kAny,         kNoOperand,  false,     false, true}},
    Row<Concat>     {{kAnyOperands, kNone,     kMap,       kNothing, kAny,         kSlices,     false,     false, false}},
    Row<FromFields> {{1,            kInline,   kMap,       kMapped,  kAsGiven,     kNoOperand,  false,     false, true}},
    Row<ToFields>   {{1,            kInline,   kMap,       kMapped,  kAsGiven,     kNoOperand,  false,     false, true}},
    Row<Gather>     {{2,            kInline,   kMap,       kIndexed, kAny,         kNoOperand,  false,     true,  true}},
    Row<Scatter>    {{3,            kAnchor,   kScatter,   kSweep,   kAsGiven,     kOldValue,   false,     false, false}},
    Row<Reduce>     {{1,            kAnchor,   kReduce,    kSweep,   kAny,         kNoOperand,  false,     false, true}},
    Row<Scan>       {{1,            kAnchor,   kScan,      kSweep,   kAsGiven,     kNoOperand,  false,     false, false}},
    Row<Pool>       {{1,            kAnchor,   kWindow,    kWindows, kChannelLast, kNoOperand,  false,     true,  false}},
    Row<Conv>       {{2,            kAnchor,   kTiled,     kWindows, kChannelLast, kNoOperand,  true,      true,  false}},
    Row<MatMul>     {{kAnyOperands, kAnchor,   kTiled,     kWindows, kAsGiven,     kNoOperand,  true,      false, true}},
    Row<Scores>     {{2,            kInline,   kMap,       kStaged,  kAsGiven,     kNoOperand,  true,      false, false}},
    Row<Softmax>    {{1,            kInline,   kMap,       kSweep,   kAsGiven,     kNoOperand,  false,     true,  false}},
    Row<Attention>  {{2,            kAnchor,   kAttention, kStaged,  kAsGiven,     kNoOperand,  true,      false, false}},
    Row<Loop>       {{kAnyOperands, kSteps,    kMap,       kSweep,   kAsGiven,     kFirstEntry, false,     false, false}},
};
// clang-format on

template <typename... Primitives>
constexpr auto InOrderOf(std::type_identity<std::variant<Primitives...>>) {
  return std::array{std::get<Row<Primitives>>(kRows).traits...};
}

constexpr auto kTraits = InOrderOf(std::type_identity<Primitive>());

}  // namespace

const Traits& TraitsOf(const Node& node) {
  return kTraits[node.primitive.index()];
}

}  // namespace weldnn::prim
