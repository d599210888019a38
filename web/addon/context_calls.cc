// What MLContext asks of the addon.

#include <algorithm>
#include <chrono>
#include <climits>
#include <utility>

#include "api/sandbox/compile.h"
#include "ops/spelling.h"
#include "web/addon/calls.h"

namespace weldnn::web {
namespace {

absl::StatusOr<NamedDeviceTensors> FindTensors(Realm& realm,
                                               const NamedIds& ids) {
  NamedDeviceTensors tensors;
  for (const auto& [name, id] : ids) {
    const auto tensor = realm.objects.Find<DeviceTensor>(id);
    if (!tensor.ok()) return At("tensor " + Quoted(name), tensor.status());
    tensors.emplace(name, **tensor);
  }
  return tensors;
}

std::optional<IsolationOptions> IsolationFor(const HelperLimits& helper) {
  if (!helper) return std::nullopt;
  const auto [bytes, milliseconds] = *helper;
  IsolationOptions options;
  if (bytes != 0) options.max_bytes = bytes;
  if (milliseconds != 0)
    options.timeout = std::chrono::milliseconds(milliseconds);
  return options;
}

}  // namespace

absl::StatusOr<Id> CreateContext(Realm& realm, int64_t threads,
                                 int64_t max_bytes, int64_t max_contexts,
                                 const HelperLimits& helper) {
  if (max_contexts > 0 && realm.objects.context_count() >= max_contexts) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the limit of ", max_contexts,
                     " contexts has been reached; destroy one first"));
  }
  WELDNN_ASSIGN_OR_RETURN(
      Context context,
      Context::Create(
          {.threads = static_cast<int>(std::min<int64_t>(threads, INT_MAX)),
           .max_bytes = max_bytes,
           .isolation = IsolationFor(helper)}));
  return realm.objects.AddContext(std::move(context));
}

absl::Status StartHelper(Realm& realm, Id context) {
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(context));
  return sandbox::Prepare(Internals::Site(*owner));
}

absl::Status Release(Realm& realm, Id object) {
  realm.objects.Release(object);
  return absl::OkStatus();
}

absl::StatusOr<Id> CreateTensor(Realm& realm, Id context,
                                const TensorType& type, bool readable,
                                bool writable) {
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(context));
  WELDNN_ASSIGN_OR_RETURN(DeviceTensor tensor,
                          owner->CreateTensor(type, {readable, writable}));
  return realm.objects.Add(context, std::move(tensor));
}

absl::StatusOr<Id> CreateConstantTensor(Realm& realm, Id context,
                                        const TensorType& type, Bytes bytes) {
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(context));
  WELDNN_ASSIGN_OR_RETURN(DeviceTensor tensor,
                          owner->CreateConstantTensor(type, bytes));
  return realm.objects.Add(context, std::move(tensor));
}

absl::Status Write(Realm& realm, Id context, Id tensor, Bytes bytes) {
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(context));
  WELDNN_ASSIGN_OR_RETURN(auto* target,
                          realm.objects.Find<DeviceTensor>(tensor));
  return owner->Write(*target, bytes);
}

absl::Status Dispatch(Realm& realm, Id context, Id graph,
                      const NamedIds& inputs, const NamedIds& outputs) {
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(context));
  WELDNN_ASSIGN_OR_RETURN(auto* built, realm.objects.Find<BuiltGraph>(graph));
  WELDNN_ASSIGN_OR_RETURN(const auto reads, FindTensors(realm, inputs));
  WELDNN_ASSIGN_OR_RETURN(const auto writes, FindTensors(realm, outputs));
  return (*built)->Dispatch(*owner, reads, writes);
}

absl::StatusOr<NamedShapes> ComputeShapes(Realm& realm, Id graph,
                                          const NamedShapes& inputs) {
  WELDNN_ASSIGN_OR_RETURN(auto* built, realm.objects.Find<BuiltGraph>(graph));
  WELDNN_ASSIGN_OR_RETURN(
      const std::vector<Port> ports,
      (*built)->ComputeShapes({inputs.begin(), inputs.end()}));
  NamedShapes outputs;
  for (const auto& [name, type] : ports) outputs.emplace_back(name, type.shape);
  return outputs;
}

absl::StatusOr<napi_value> Read(Realm& realm, Id context, Id tensor) {
  WELDNN_ASSIGN_OR_RETURN(auto* owner, realm.objects.FindContext(context));
  WELDNN_ASSIGN_OR_RETURN(auto* source,
                          realm.objects.Find<DeviceTensor>(tensor));
  return realm.promises.Start([&](const Promises::Resolve& resolve) {
    return owner->Read(
        *source, [&realm, resolve](const absl::StatusOr<Buffer>& bytes) {
          resolve([&realm, bytes] { return realm.js.Make(bytes); });
        });
  });
}

}  // namespace weldnn::web
