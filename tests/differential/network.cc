#include "tests/differential/network.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "api/compiler.h"
#include "base/arithmetic.h"
#include "codegen/backend/backend.h"
#include "graph/printer.h"
#include "graph/reference/evaluate.h"
#include "gtest/gtest.h"
#include "runtime/executable.h"

namespace weldnn::test {
namespace {

// Filled with ones, which is NaN, and followed by a page that faults.
Buffer Guarded(int64_t bytes) {
  const int64_t page = sysconf(_SC_PAGESIZE);
  const int64_t usable = RoundUp(bytes, page);
  auto* pages = static_cast<char*>(mmap(nullptr, usable + 2 * page, PROT_NONE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + page, usable, PROT_READ | PROT_WRITE);
  std::memset(pages + page, 0xff, usable);
  const std::shared_ptr<void> owner(
      pages, [=](void* start) { munmap(start, usable + 2 * page); });
  return {owner, pages + page + usable - bytes, bytes};
}

absl::StatusOr<std::vector<Tensor>> CompileAndRun(
    const Graph& graph, const std::vector<Tensor>& values,
    const CompilerOptions& options) {
  WELDNN_ASSIGN_OR_RETURN(Program program, CompileProgram(graph, options));
  WELDNN_ASSIGN_OR_RETURN(std::shared_ptr<ThreadPool> pool,
                          ThreadPool::Create(options.threads));
  WELDNN_ASSIGN_OR_RETURN(const auto executable,
                          Executable::Load(std::move(program), pool));
  std::vector<Buffer> copies;
  std::vector<InputBuffer> inputs;
  for (size_t i = 0; i < values.size(); ++i) {
    Buffer& copy = copies.emplace_back(Guarded(values[i].data.size()));
    std::memcpy(copy.mutable_data(), values[i].data.data(), copy.size());
    inputs.emplace_back(graph.inputs[i].name, copy.data(), copy.size());
  }
  std::vector<Tensor> results;
  std::vector<OutputBuffer> outputs;
  for (const Port& port : executable->program().outputs) {
    Buffer& data =
        results.emplace_back(port.type, Guarded(port.type.byte_size())).data;
    outputs.emplace_back(port.name, data.mutable_data(), data.size());
  }
  Buffer workspace = Guarded(executable->workspace_bytes());
  WELDNN_RETURN_IF_ERROR(executable->Run(
      inputs, outputs,
      {workspace.mutable_data(), static_cast<size_t>(workspace.size())}));
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::memcmp(copies[i].data(), values[i].data.data(),
                    copies[i].size()) != 0)
      return absl::InternalError("an input was written");
  }
  return results;
}

// Floats may be off by a fraction of the largest one; integers must be equal.
testing::AssertionResult IsClose(const Tensor& actual, const Tensor& expected) {
  const int64_t count = expected.type.element_count();
  double largest = 0;
  for (int64_t i = 0; i < count; ++i) {
    if (const auto x = expected.Get(i).As<double>(); std::isfinite(x))
      largest = std::max(largest, std::abs(x));
  }
  const DataType type = expected.type.data_type;
  const double allowed = (type == DataType::kFloat16 ? 4e-3 : 1e-4) * largest;
  for (int64_t i = 0; i < count; ++i) {
    const auto a = actual.Get(i).As<double>();
    const auto e = expected.Get(i).As<double>();
    const bool close = IsFloat(type) ? a == e || std::abs(a - e) <= allowed ||
                                           (std::isnan(a) && std::isnan(e))
                                     : actual.Get(i).As<uint64_t>() ==
                                           expected.Get(i).As<uint64_t>();
    if (!close)
      return testing::AssertionFailure()
             << "element " << i << " of " << ToString(expected.type) << " is "
             << a << ", not " << e;
  }
  return testing::AssertionSuccess();
}

// LLVM splits vectors that the host lacks, so these run anywhere.
CompilerOptions Variant(uint32_t number) {
  Target target = codegen::HostTarget();
  if (number % 3 == 0) return {.fuse = false, .threads = 2};
  if (number % 3 == 1) {
    target.lanes = 16;
    target.vector_registers = 32;
  } else {
    target = {target.triple, target.cpu, target.features};
    target.l1_bytes = 4 << 10;
    target.l2_bytes = 32 << 10;
  }
  return {.threads = 2, .target = target};
}

}  // namespace

Tensor Network::Fill(const TensorType& type, Range range) {
  Tensor tensor = Tensor::Zeros(type).value();
  for (int64_t i = 0; i < type.element_count(); ++i)
    tensor.Set(i, range.low + (range.high - range.low) * random_() * 0x1p-32);
  return tensor;
}

Operand Network::In(const Shape& shape, DataType type, Range range) {
  return In(Fill({type, shape}, range));
}

Operand Network::In(const Tensor& values) {
  inputs_.push_back(values);
  return Input(absl::StrCat("x", inputs_.size() - 1), values.type);
}

Operand Network::Weights(const Shape& shape, DataType type, Range range) {
  return Constant(Fill({type, shape}, range));
}

Operand Network::Norm(Operand x, int64_t axis) {
  const auto channels = [&](Range range) {
    return Weights({ShapeOf(x)[axis]}, TypeOf(x).data_type, range);
  };
  const Operand mean = channels({});
  const Operand variance = channels({0.5, 2});
  return BatchNormalization(
      x, mean, variance,
      {.scale = channels({}), .bias = channels({}), .axis = axis});
}

int64_t Network::Draw(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(random_() % (high - low + 1));
}

Graph Network::Finish(const std::vector<Operand>& outputs) const {
  NamedOperands named;
  for (const Operand& output : outputs)
    named.emplace_back(absl::StrCat("y", named.size()), output);
  return Build(named).value();
}

void Network::Check(const std::vector<Operand>& outputs) const {
  ASSERT_TRUE(status().ok()) << status();
  const Graph graph = Finish(outputs);
  SCOPED_TRACE(absl::StrCat("seed ", variant_, "\n", ToString(graph)));
  const std::vector<Tensor> expected =
      EvaluateReference(graph, inputs_).value();

  std::vector<std::vector<Tensor>> runs;
  for (const CompilerOptions& options :
       {CompilerOptions{}, CompilerOptions{.threads = 3}, Variant(variant_)}) {
    const auto actual = CompileAndRun(graph, inputs_, options);
    ASSERT_TRUE(actual.ok()) << actual.status();
    for (size_t i = 0; i < expected.size(); ++i) {
      ASSERT_TRUE(IsClose((*actual)[i], expected[i]))
          << "output " << i << " in run " << runs.size() << " of\n"
          << CompileToText(graph, options, Stage::kGraph).value();
    }
    runs.push_back(*actual);
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    ASSERT_EQ(std::memcmp(runs[0][i].data.data(), runs[1][i].data.data(),
                          expected[i].data.size()),
              0)
        << "the threads change output " << i;
  }
}

}  // namespace weldnn::test
