#include "tests/api/normalization/harness.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "graph/reference/evaluate.h"
#include "tests/conformance/compare.h"
#include "weldnn/builder.h"

namespace weldnn::test {
namespace {

using enum PropagationKind;

// None is a default, so that a descriptor that dropped one would show.
constexpr double kEpsilon = 0.125;
constexpr double kAlpha = 0.5;
constexpr double kK = 1.5;

// Builds on constants, under the names that descriptors use.
class Oracle {
 public:
  Oracle(const Problem& problem, const NormalizationFlags& flags,
         const NamedTensors& data)
      : p_(problem), flags_(flags), data_(data) {}

  NamedOperands Forward() {
    const Operand src = Get("src");
    if (p_.size > 0) {
      return {{"dst", b_.LocalResponseNormalization(src, p_.size, Window())}};
    }
    const BatchNormalizationOptions options = {GetIf(flags_.use_scale, "scale"),
                                               GetIf(flags_.use_shift, "shift"),
                                               p_.axis, kEpsilon};
    std::vector<Operand> results =
        p_.groups > 0 ? b_.GroupNormalizationTraining(src, p_.groups, options)
                      : b_.BatchNormalizationTraining(src, options);
    if (flags_.use_global_stats && p_.groups > 0) {
      results[0] =
          b_.GroupNormalization(src, p_.groups,
                                {options.scale, options.bias, Get("mean"),
                                 Get("variance"), p_.axis, kEpsilon});
    } else if (flags_.use_global_stats) {
      results[0] =
          b_.BatchNormalization(src, Get("mean"), Get("variance"), options);
    }
    return {{"dst", flags_.fuse_norm_relu ? b_.Relu(results[0]) : results[0]},
            {"mean", results[1]},
            {"variance", results[2]}};
  }

  NamedOperands Backward(const Binding& binding) {
    Operand dy = Get("diff_dst");
    const Operand src = Get("src");
    if (p_.size > 0) {
      return {{"diff_src", b_.LocalResponseNormalizationBackward(
                               dy, src, p_.size, Window())}};
    }
    if (flags_.fuse_norm_relu) dy = b_.ReluBackward(dy, Get("dst"));
    BatchNormalizationBackwardOptions options = {
        .scale = GetIf(flags_.use_scale, "scale"),
        .axis = p_.axis,
        .epsilon = kEpsilon,
        .use_global_stats = flags_.use_global_stats};
    const auto batch = [&] {
      return b_.BatchNormalizationBackward(dy, src, Get("mean"),
                                           Get("variance"), options);
    };
    std::vector<Operand> results =
        p_.groups == 0
            ? batch()
            : b_.GroupNormalizationBackward(
                  dy, src, Get("mean"), Get("variance"), p_.groups,
                  {options.scale, p_.axis, kEpsilon, flags_.use_global_stats});
    options.grad_scale =
        GetIf(binding.optional.contains("diff_scale"), "diff_scale");
    options.grad_bias =
        GetIf(binding.optional.contains("diff_shift"), "diff_shift");
    options.propagation = Gradients::kData;
    if (options.grad_scale || options.grad_bias) results[0] = batch()[0];
    return {{"diff_src", results[0]},
            {"diff_scale", results[1]},
            {"diff_shift", results[2]}};
  }

  NamedTensors Evaluate(const NamedOperands& outputs) const {
    const std::vector<Tensor> results =
        EvaluateReference(b_.Build(outputs).value(), {}).value();
    NamedTensors named;
    for (size_t i = 0; i < results.size(); ++i) {
      named[outputs[i].first] = results[i];
    }
    return named;
  }

 private:
  Operand Get(const std::string& name) { return b_.Constant(data_.at(name)); }
  std::optional<Operand> GetIf(bool present, const std::string& name) {
    return present ? std::optional(Get(name)) : std::nullopt;
  }
  LocalResponseNormalizationOptions Window() const {
    return {.alpha = kAlpha, .k = kK, .region = p_.region, .axis = p_.axis};
  }

  const Problem& p_;
  const NormalizationFlags& flags_;
  const NamedTensors& data_;
  GraphBuilder b_;
};

}  // namespace

std::string ToString(const Problem& problem) {
  return absl::StrCat(weldnn::ToString(TensorType{problem.type, problem.shape}),
                      " axis=", problem.axis, " groups=", problem.groups,
                      " size=", problem.size);
}

absl::StatusOr<Normalization> Create(const Problem& problem,
                                     PropagationKind kind,
                                     const NormalizationFlags& flags,
                                     const Normalization* hint) {
  const TensorType src = {problem.type, problem.shape};
  NormalizationDescriptor descriptor =
      BatchNormalizationDescriptor{kind, src, problem.axis, kEpsilon, flags};
  if (problem.groups > 0) {
    descriptor = GroupNormalizationDescriptor{
        kind, src, problem.axis, problem.groups, kEpsilon, flags};
  } else if (problem.size > 0) {
    descriptor = LocalResponseNormalizationDescriptor{.kind = kind,
                                                      .src = src,
                                                      .axis = problem.axis,
                                                      .size = problem.size,
                                                      .alpha = kAlpha,
                                                      .k = kK,
                                                      .region = problem.region};
  }
  static const Context* const context =
      new Context(Context::Create({.threads = 3}).value());
  return Normalization::Create(*context, descriptor, hint);
}

NamedTensors Seeded(const Problem& problem) {
  std::mt19937 random(ElementCount(problem.shape));
  const auto fill = [&](const Shape& shape, double low, double high) {
    Tensor tensor = Tensor::Zeros({problem.type, shape}).value();
    for (int64_t i = 0; i < tensor.type.element_count(); ++i) {
      tensor.Set(i, low + (high - low) * random() * 0x1p-32);
    }
    return tensor;
  };
  const Shape channels = {problem.shape[problem.axis]};
  const Shape sets =
      problem.groups > 0 ? Shape{problem.shape[0], problem.groups} : channels;
  return {{"src", fill(problem.shape, -1, 3)},
          {"diff_dst", fill(problem.shape, -1, 2)},
          {"mean", fill(sets, 0.5, 1.5)},
          {"variance", fill(sets, 0.5, 2)},
          {"scale", fill(channels, 0.5, 2)},
          {"shift", fill(channels, -1, 1)},
          {"diff_scale", fill(channels, -20, 20)},
          {"diff_shift", fill(channels, -20, 20)}};
}

Tensor Clone(const Tensor& tensor) {
  return {tensor.type,
          Buffer::CopyOf(tensor.data.data(), tensor.data.size()).value()};
}

bool SameBits(const Tensor& a, const Tensor& b) {
  return a.type == b.type &&
         std::memcmp(a.data.data(), b.data.data(), a.data.size()) == 0;
}

NamedTensors Execute(const Normalization& norm, const NamedTensors& data,
                     const Binding& binding) {
  NamedTensors results;
  std::vector<OutputBuffer> outputs;
  for (const Port& port : norm.outputs()) {
    Tensor& tensor = results[port.name] = Tensor::Zeros(port.type).value();
    std::memset(tensor.data.mutable_data(), 0xff, tensor.data.size());
    outputs.emplace_back(port.name, tensor.data.mutable_data(),
                         tensor.data.size());
  }
  std::vector<InputBuffer> inputs;
  const auto bind = [&](const std::string& name) {
    const Buffer& buffer = data.at(name).data;
    inputs.emplace_back(name, buffer.data(), buffer.size());
  };
  for (const Port& port : norm.inputs()) bind(port.name);
  for (const std::string& name : binding.optional) bind(name);
  if (binding.in_place) {
    inputs[0].data =
        std::memcpy(outputs[0].data, inputs[0].data, inputs[0].bytes);
  }
  EXPECT_EQ(norm.Run(inputs, outputs), absl::OkStatus());
  return results;
}

Trained::Trained(const Problem& problem, const NormalizationFlags& flags)
    : forward(Create(problem, kForwardTraining, flags).value()),
      data(Seeded(problem)) {
  for (const auto& [name, tensor] : Execute(forward, data)) data[name] = tensor;
}

NamedTensors Expected(const Problem& problem, PropagationKind kind,
                      const NormalizationFlags& flags, const NamedTensors& data,
                      const Binding& binding) {
  Oracle oracle(problem, flags, data);
  return oracle.Evaluate(kind == kForwardInference || kind == kForwardTraining
                             ? oracle.Forward()
                             : oracle.Backward(binding));
}

testing::AssertionResult AreClose(const NamedTensors& actual,
                                  const NamedTensors& expected) {
  for (const auto& [name, tensor] : actual) {
    if (name == "workspace") continue;
    const Tensor& wanted = expected.at(name);
    if (tensor.type != wanted.type) {
      return testing::AssertionFailure()
             << name << " is " << weldnn::ToString(tensor.type);
    }
    double largest = 1;
    for (int64_t i = 0; i < wanted.type.element_count(); ++i) {
      const double size = std::abs(wanted.Get(i).As<double>());
      if (std::isfinite(size)) largest = std::max(largest, size);
    }
    const double share =
        wanted.type.data_type == DataType::kFloat16 ? 2e-3 : 2e-5;
    const absl::Status status = conformance::Compare(
        {conformance::Tolerance::Metric::kAbsolute, share * largest}, tensor,
        [&](int64_t i) { return wanted.Get(i); });
    if (!status.ok()) {
      return testing::AssertionFailure() << name << ": " << status.message();
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace weldnn::test
