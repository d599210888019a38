// oneDNN's side, through version 3 of its C API. The numbers and signatures are
// those of its dnnl.h and dnnl_types.h. Its objects last until the process
// ends.

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>
#include <vector>

#include "base/status.h"
#include "tools/benchmark/primitives/problem.h"

namespace weldnn::benchmark {
namespace {

using Handle = void*;
constexpr Handle kNone = nullptr;

constexpr int kCpu = 1;
constexpr unsigned kInOrder = 1;
constexpr int kF32 = 3;
constexpr int kAbcd = 5;
constexpr int kAcdb = 22;
constexpr int kForwardTraining = 64;
constexpr int kForwardInference = 96;
constexpr int kBackward = 128;
constexpr int kAcrossChannels = 0xaff;
constexpr unsigned kUseGlobalStats = 1;
constexpr unsigned kUseScaleAndShift = 2 | 4;
constexpr int kQueryImplementation = 8;
constexpr int kQueryArgument = 255;
constexpr int kWorkspace = 64;
constexpr std::array<std::pair<const char*, int>, 10> kArguments = {{
    {"src", 1},
    {"dst", 17},
    {"mean", 49},
    {"variance", 50},
    {"scale", 51},
    {"shift", 52},
    {"diff_src", 129},
    {"diff_dst", 145},
    {"diff_scale", 255},
    {"diff_shift", 256},
}};

struct Argument {
  int number;
  Handle memory;
};

// Calls take their signatures from their arguments, which must therefore have
// exactly the parameters' types. After the first error they do nothing.
class Library {
 public:
  explicit Library(const std::string& path)
      : handle_(dlopen(path.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) status_ = absl::NotFoundError(dlerror());
  }

  const absl::Status& status() const { return status_; }

  template <typename Function>
  Function* Find(const char* name) {
    if (!status_.ok()) return nullptr;
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) status_ = absl::NotFoundError(dlerror());
    return reinterpret_cast<Function*>(symbol);
  }

  template <typename Result, typename... Parameters>
  Result Get(const char* name, Parameters... arguments) {
    auto* function = Find<Result(Parameters...)>(name);
    return function == nullptr ? Result() : function(arguments...);
  }

  // For a function that returns a status.
  template <typename... Parameters>
  void Call(const char* name, Parameters... arguments) {
    if (const int code = Get<int>(name, arguments...); code != 0) {
      status_ = absl::InternalError(absl::StrCat(name, " returned ", code));
    }
  }

  template <typename... Parameters>
  Handle Create(const char* name, Parameters... arguments) {
    Handle object = nullptr;
    Call(name, &object, arguments...);
    return object;
  }

 private:
  Handle handle_;
  absl::Status status_;
};

class Preparer {
 public:
  Preparer(const Problem& problem, const std::string& library)
      : problem_(problem), dnnl_(library) {
    std::array<int64_t, 12> dimensions = {};
    std::ranges::copy(problem.nchw, dimensions.begin());
    engine_ = dnnl_.Create("dnnl_engine_create", kCpu, size_t{0});
    stream_ = dnnl_.Create("dnnl_stream_create", engine_, kInOrder);
    image_ =
        dnnl_.Create("dnnl_memory_desc_create_with_tag", 4, dimensions.data(),
                     kF32, problem.channels_last ? kAcdb : kAbcd);
  }

  absl::StatusOr<Prepared> Prepare(NamedTensors& arguments) {
    Handle forward = DescribeForward();
    WELDNN_ASSIGN_OR_RETURN(
        workspace_, Buffer::Allocate(SizeOf(LayoutOf(forward, kWorkspace))));
    WELDNN_ASSIGN_OR_RETURN(Prepared prepared, Bind(forward, arguments));
    if (problem_.pass != Problem::Pass::kBackward) return prepared;
    WELDNN_RETURN_IF_ERROR(prepared.run());
    return Bind(DescribeBackward(forward), arguments);
  }

 private:
  static constexpr float kEpsilon = Problem::kEpsilon;
  static constexpr float kAlpha = Problem::kAlpha;
  static constexpr float kBeta = Problem::kBeta;
  static constexpr float kK = Problem::kK;

  Handle DescribeForward() {
    const int kind = problem_.pass == Problem::Pass::kInference
                         ? kForwardInference
                         : kForwardTraining;
    const unsigned flags = kUseScaleAndShift |
                           (problem_.uses_global_stats() ? kUseGlobalStats : 0);
    if (problem_.norm == Problem::Norm::kBatch) {
      return dnnl_.Create(
          "dnnl_batch_normalization_forward_primitive_desc_create", engine_,
          kind, image_, image_, kEpsilon, flags, kNone);
    }
    if (problem_.norm == Problem::Norm::kGroup) {
      return dnnl_.Create(
          "dnnl_group_normalization_forward_primitive_desc_create", engine_,
          kind, image_, image_, Problem::kGroups, kEpsilon, flags, kNone);
    }
    return dnnl_.Create("dnnl_lrn_forward_primitive_desc_create", engine_, kind,
                        kAcrossChannels, image_, image_, Problem::kSize, kAlpha,
                        kBeta, kK, kNone);
  }

  Handle DescribeBackward(Handle hint) {
    if (problem_.norm == Problem::Norm::kBatch) {
      return dnnl_.Create(
          "dnnl_batch_normalization_backward_primitive_desc_create", engine_,
          kBackward, image_, image_, image_, kEpsilon, kUseScaleAndShift, hint,
          kNone);
    }
    if (problem_.norm == Problem::Norm::kGroup) {
      return dnnl_.Create(
          "dnnl_group_normalization_backward_primitive_desc_create", engine_,
          kBackward, image_, image_, image_, Problem::kGroups, kEpsilon,
          kUseScaleAndShift, hint, kNone);
    }
    return dnnl_.Create("dnnl_lrn_backward_primitive_desc_create", engine_,
                        kAcrossChannels, image_, image_, image_, Problem::kSize,
                        kAlpha, kBeta, kK, hint, kNone);
  }

  // Its size is 0 if the primitive has no such argument.
  Handle LayoutOf(Handle descriptor, int argument) {
    return dnnl_.Get<Handle>("dnnl_primitive_desc_query_md", descriptor,
                             kQueryArgument, argument);
  }
  int64_t SizeOf(Handle layout) {
    if (layout == nullptr) return 0;
    return dnnl_.Get<size_t>("dnnl_memory_desc_get_size", layout);
  }

  absl::StatusOr<Prepared> Bind(Handle descriptor, NamedTensors& arguments) {
    std::vector<std::pair<int, Buffer>> buffers = {{kWorkspace, workspace_}};
    for (const auto& [name, number] : kArguments) {
      if (!arguments.contains(name)) continue;
      buffers.emplace_back(number, arguments[name].data);
    }
    std::vector<Argument> bound;
    for (auto& [number, buffer] : buffers) {
      Handle layout = LayoutOf(descriptor, number);
      if (SizeOf(layout) == 0) continue;
      if (SizeOf(layout) != buffer.size()) {
        return Invalid("oneDNN wants ", SizeOf(layout), " bytes for argument ",
                       number, ", which has ", buffer.size());
      }
      Handle data = buffer.mutable_data();
      bound.push_back(
          {number, dnnl_.Create("dnnl_memory_create", layout, engine_, data)});
    }
    const char* implementation = "";
    dnnl_.Call("dnnl_primitive_desc_query", descriptor, kQueryImplementation, 0,
               static_cast<void*>(&implementation));
    Handle primitive = dnnl_.Create("dnnl_primitive_create", descriptor);
    // Looked up here, so that a run pays for nothing but oneDNN.
    auto* execute = dnnl_.Find<int(Handle, Handle, int, const Argument*)>(
        "dnnl_primitive_execute");
    auto* wait = dnnl_.Find<int(Handle)>("dnnl_stream_wait");
    WELDNN_RETURN_IF_ERROR(dnnl_.status());
    const auto run = [=, stream = stream_, owned = workspace_] {
      const int count = static_cast<int>(bound.size());
      if (execute(primitive, stream, count, bound.data()) == 0 &&
          wait(stream) == 0) {
        return absl::OkStatus();
      }
      return absl::InternalError("oneDNN failed to execute");
    };
    return Prepared{run, implementation};
  }

  const Problem& problem_;
  Library dnnl_;
  Handle engine_;
  Handle stream_;
  Handle image_;
  Buffer workspace_;
};

}  // namespace

absl::StatusOr<Prepared> PrepareOnednn(const Problem& problem, int threads,
                                       NamedTensors& arguments,
                                       const std::string& library) {
  // It runs on OpenMP, which is loaded with it.
  setenv("OMP_NUM_THREADS", absl::StrCat(threads).c_str(), /*overwrite=*/1);
  return Preparer(problem, library).Prepare(arguments);
}

}  // namespace weldnn::benchmark
