// The fuzz target for WebNN's builder with dynamic shapes. The bytes choose the
// calls that a page makes.

#include "api/dynamic/recipe.h"

#include <fuzzer/FuzzedDataProvider.h>

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/log/check.h"
#include "api/driver/input_sizes.h"
#include "api/dynamic/recorder.h"
#include "base/status.h"
#include "tests/fuzz/check_graph.h"
#include "tests/fuzz/target.h"

namespace weldnn::fuzz {
namespace {

using dynamic::Method;
using dynamic::OperandId;

class Page {
 public:
  explicit Page(std::string_view bytes)
      : bytes_(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()) {}

  // Its outputs are the last few results.
  absl::StatusOr<dynamic::Recipe> Build() {
    constexpr int kMaxCalls = 48;
    constexpr size_t kOutputs = 3;
    AddInput();
    std::vector<std::pair<std::string, OperandId>> outputs;
    for (int i = 0; i < kMaxCalls && bytes_.remaining_bytes() > 0; ++i) {
      if (Below(16) == 0) AddInput();
      const auto results = recorder_.Apply(ChooseCall());
      if (!results.ok()) continue;
      operands_.insert(operands_.end(), {results->front(), results->back()});
      outputs.emplace_back(absl::StrCat("y", i), results->back());
      if (outputs.size() > kOutputs) outputs.erase(outputs.begin());
    }
    return recorder_.Finish(outputs);
  }

  const dynamic::Recorder& recorder() const { return recorder_; }

 private:
  size_t Below(size_t end) {
    return bytes_.ConsumeIntegralInRange<size_t>(0, end - 1);
  }
  template <typename List>
  auto OneOf(const List& list) {
    return list[Below(std::size(list))];
  }

  int64_t Integer() {
    constexpr int64_t kRare[] = {-1, -3, 8, 255, 65536, INT32_MAX, UINT32_MAX};
    return Below(8) == 7 ? OneOf(kRare) : static_cast<int64_t>(Below(4));
  }

  void AddInput() {
    const std::optional<dynamic::Dimension> extents[] = {
        "a", "b", "c", 1, 2, 3, std::nullopt};
    std::vector<std::optional<dynamic::Dimension>> shape(1 + Below(4));
    for (auto& extent : shape) extent = OneOf(extents);
    operands_.push_back(recorder_
                            .Input(absl::StrCat("x", operands_.size()),
                                   DataType::kFloat32, shape)
                            .value());
  }

  // A recent result of a type that fits, or else a new constant.
  OperandId ChooseOperand(TypeSet types) {
    std::vector<OperandId> fitting;
    for (const OperandId id : operands_) {
      if (types.contains(recorder_.DataTypeOf(id))) fitting.push_back(id);
    }
    if (!fitting.empty() && Below(4) != 3)
      return fitting[fitting.size() - 1 - Below(fitting.size())];
    const DataType type = *ParseDataType(OneOf(types.names()));
    const auto count = static_cast<int64_t>(Below(5));
    Tensor constant =
        Tensor::Zeros({type, count > 0 ? Shape{count} : Shape()}).value();
    for (int64_t i = 0; i < constant.type.element_count(); ++i)
      constant.Set(i, static_cast<double>(Integer()) / (IsFloat(type) ? 2 : 1));
    return recorder_.Constant(constant).value();
  }

  Attribute ChooseAttribute(const AttributeInfo& info) {
    using enum AttributeKind;
    if (info.kind == kBool) return bytes_.ConsumeBool();
    if (info.kind == kEnum) return std::string(OneOf(info.choices));
    if (info.kind == kEnumList)
      return std::vector(2, std::string(OneOf(info.choices)));
    if (info.kind == kDouble || info.kind == kNumber) return Number(Integer());
    if (info.kind == kFloatList)
      return std::vector(2, static_cast<double>(Integer()) / 2);
    if (info.kind != kUnsignedList &&
        (info.kind != kUnsignedOrList || bytes_.ConsumeBool()))
      return Integer();
    std::vector<int64_t> list(Below(5));
    for (int64_t& item : list) item = Integer();
    return list;
  }

  // Most are the proposal's methods, or what computes sizes.
  const Method& ChooseMethod() {
    constexpr std::string_view kLikely[] = {
        "shape", "shape", "shape", "gather", "slice", "concat", "cast",
        "add",   "sub",   "mul",   "div",    "max",   "where",  "lesser"};
    const absl::Span<const Method> all = dynamic::Methods();
    const Method* first = dynamic::FindMethod("shape").value();
    const size_t family = Below(4);
    if (family == 0) return all[Below(all.size())];
    if (family == 1) return first[Below(all.end() - first)];
    return *dynamic::FindMethod(OneOf(kLikely)).value();
  }

  dynamic::MethodCall ChooseCall() {
    const Method& method = ChooseMethod();
    dynamic::MethodCall call = {&method};
    const size_t count =
        method.takes_list() ? 1 + Below(4) : method.operands.size();
    for (size_t i = 0; i < count; ++i) {
      const TensorInfo& info = method.operand(i);
      std::optional<OperandId>& operand = call.operands.emplace_back();
      if (info.passing == Passing::kOption && Below(4) != 3) continue;
      const size_t like =
          method.takes_list()
              ? 0
              : method.FindOperand(info.same_type_as).value_or(i);
      const std::optional<OperandId> twin =
          like < i ? call.operands[like] : std::nullopt;
      operand = ChooseOperand(twin ? TypeSet{recorder_.DataTypeOf(*twin)}
                              : info.types.names().empty()
                                  ? TypeSet{DataType::kFloat32}
                                  : info.types);
    }
    for (const AttributeInfo& info : method.attributes) {
      if (info.passing != Passing::kOption || Below(4) == 3)
        call.attributes.Set(info.name, ChooseAttribute(info));
    }
    return call;
  }

  FuzzedDataProvider bytes_;
  dynamic::Recorder recorder_{INT32_MAX};
  std::vector<OperandId> operands_;
};

// What the builder has told the page of an operand must hold in each call.
void CheckPromise(const dynamic::Recorder::Shape& promised,
                  const Shape& shape) {
  if (!promised) return;
  CHECK_EQ(promised->size(), shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (const auto* extent = std::get_if<int64_t>(&(*promised)[axis]))
      CHECK_EQ(*extent, shape[axis]);
  }
}

}  // namespace

absl::Status Read(std::string_view bytes) {
  Page page(bytes);
  WELDNN_ASSIGN_OR_RETURN(const dynamic::Recipe recipe, page.Build());
  const PortTypes inputs = recipe.Inputs();
  Draw draw(bytes);
  Sizes sizes;
  Sizes hints;
  for (const auto& [name, options] : SymbolsOf(inputs)) {
    sizes[name] = draw.Between(1, 4);
    hints[name] = draw.OneIn(2) ? sizes[name] : draw.Size(options);
  }
  const Shapes shapes = ShapesAt(inputs, sizes);
  Feed feed;
  for (size_t i = 0; i < inputs.size(); ++i)
    feed[inputs[i].first] = draw.Tame({DataType::kFloat32, shapes[i]});
  const auto follow =
      [&](const PortTypes& types) -> absl::StatusOr<std::vector<Tensor>> {
    WELDNN_ASSIGN_OR_RETURN(const Graph graph, Follow(recipe, types));
    return VerifyAndEvaluate(graph, sizes, feed);
  };
  const auto open = follow(Hinted(inputs, ShapesAt(inputs, hints)));
  WELDNN_ASSIGN_OR_RETURN(const std::vector<Tensor> fixed,
                          follow(Fixed(inputs, shapes)));
  for (size_t i = 0; i < fixed.size(); ++i) {
    CheckPromise(page.recorder().ShapeOf(recipe.outputs[i].second),
                 fixed[i].type.shape);
    if (open.ok()) CheckAgree((*open)[i], fixed[i]);
  }
  return absl::OkStatus();
}

}  // namespace weldnn::fuzz
