#include "web/addon/session_calls.h"

#include <algorithm>
#include <climits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/cache/cache.h"
#include "api/session/queued.h"
#include "base/recycler.h"
#include "base/room.h"
#include "web/addon/exported.h"

namespace weldnn::web {
namespace {

using Value = QueuedSession::Value;

// For a session's thread and code, so that few are left uncollected.
constexpr int64_t kSessionBytes = 2 << 20;

struct OpenSession {
  QueuedSession queued;
  // For the copies of inputs.
  std::shared_ptr<Recycler> recycler = std::make_shared<Recycler>();
};

// Scripts may change or detach their arrays as soon as a call has returned.
absl::StatusOr<Buffer> CopyOf(const Realm& realm, napi_value array) {
  WELDNN_ASSIGN_OR_RETURN(const auto bytes, realm.js.As<Bytes>(array));
  return Buffer::CopyOf(bytes.data(), std::ssize(bytes));
}

absl::StatusOr<Buffer> DenseElements(const Tensor& tensor) {
  const Contents elements = Contents::Of(tensor);
  return Room::Of(elements) ? DenseCopy(elements) : tensor.data;
}

std::string_view TypeName(DataType type, bool is_bool) {
  return is_bool ? "bool" : Name(type);
}

napi_value MakePorts(const Values& js, const std::vector<DeclaredPort>& ports) {
  std::vector<napi_value> made;
  for (const auto& [name, type, is_bool, sizes] : ports) {
    std::vector<napi_value> shape;
    for (const DeclaredSize& size : sizes.value_or(std::vector<DeclaredSize>()))
      shape.push_back(size.size ? js.Make(*size.size) : js.Make(size.name));
    made.push_back(
        js.MakeObject({{"name", js.Make(name)},
                       {"type", js.Make(type ? TypeName(*type, is_bool) : "")},
                       {"shape", js.Make(shape)}}));
  }
  return js.Make(made);
}

// `model` is a path or bytes.
absl::StatusOr<std::function<absl::StatusOr<Source>()>> ReaderOf(
    const Realm& realm, napi_value model,
    const std::vector<std::pair<std::string, napi_value>>& files) {
  onnx::ExternalData external;
  for (const auto& [location, bytes] : files) {
    WELDNN_ASSIGN_OR_RETURN(external[location], CopyOf(realm, bytes));
  }
  if (realm.js.TypeOf(model) != napi_string) {
    WELDNN_ASSIGN_OR_RETURN(const Buffer bytes, CopyOf(realm, model));
    return [=] { return SourceOfOnnx(bytes, {}, external); };
  }
  WELDNN_ASSIGN_OR_RETURN(const auto path, realm.js.As<std::string>(model));
  if (path.find('\0') != std::string::npos)
    return Invalid("the model's path has a null character in it");
  return [=] { return ReadSource(path, external); };
}

absl::StatusOr<napi_value> Open(
    Realm& realm, napi_value model,
    const std::vector<std::pair<std::string, napi_value>>& files,
    int64_t threads) {
  WELDNN_ASSIGN_OR_RETURN(const auto read, ReaderOf(realm, model, files));
  WELDNN_ASSIGN_OR_RETURN(const auto context,
                          realm.holdings.ContextFor(static_cast<int>(
                              std::clamp<int64_t>(threads, 0, INT_MAX))));
  const absl::StatusOr<CacheOptions> cache = UsersCache();
  const SessionOptions options = {
      .compile = {.cache = cache.value_or(CacheOptions()),
                  .cancellation = realm.holdings.ended()},
      .grows_caches = true};
  const auto session = std::make_shared<OpenSession>();
  const auto describe = [&realm, session,
                         cache](const QueuedSession::Opened& opened) {
    const Values& js = realm.js;
    const auto& [signature, bytes] = opened;
    return js.MakeObject(
        {{"handle",
          realm.holdings.Hold(session, {session.get(), bytes + kSessionBytes})},
         {"inputs", MakePorts(js, signature.inputs)},
         {"optionalInputs", MakePorts(js, signature.optional_inputs)},
         {"outputs", MakePorts(js, signature.outputs)},
         {"whyNoCache", js.Make(cache.status().message())}});
  };
  return realm.promises.Start([&](const Promises::Resolve& resolve) {
    return session->queued.Open(
        context, read, options, [&realm, resolve, describe](auto opened) {
          resolve([&realm, describe, opened = std::move(opened)] {
            return opened.ok() ? describe(*opened)
                               : realm.js.Make(opened.status());
          });
        });
  });
}

// `elements` are bytes, or the handle of an output, which is then not copied.
absl::StatusOr<Value> ReadValue(const Realm& realm, napi_value type_name,
                                napi_value shape, napi_value elements) {
  WELDNN_ASSIGN_OR_RETURN(const auto name, realm.js.As<std::string>(type_name));
  Value value = {.is_bool = name == "bool"};
  auto& [type, data] = value.tensor;
  const auto data_type = value.is_bool ? DataType::kUint8 : ParseDataType(name);
  if (!data_type) return Invalid("tensors of ", name, " are not supported");
  type.data_type = *data_type;
  WELDNN_RETURN_IF_ERROR(realm.js.Read(shape, type.shape));
  if (realm.js.TypeOf(elements) == napi_external) {
    WELDNN_ASSIGN_OR_RETURN(const auto held,
                            realm.holdings.Find<Tensor>(elements));
    // A script may have given it other dims.
    WELDNN_ASSIGN_OR_RETURN(
        data, held->type == type ? held->data : DenseElements(*held));
    return value;
  }
  WELDNN_ASSIGN_OR_RETURN(data, CopyOf(realm, elements));
  if (value.is_bool) {
    for (std::byte& truth : absl::MakeSpan(data.mutable_data(), data.size()))
      truth = std::min(truth, std::byte{1});
  }
  return value;
}

// Three items for each: its type, its dims and a handle.
napi_value MakeOutputs(const Realm& realm, const std::vector<Value>& outputs,
                       const std::vector<int64_t>& wanted) {
  std::vector<napi_value> items;
  for (const int64_t number : wanted) {
    if (number < 0 || number >= std::ssize(outputs))
      return realm.js.Make(Invalid("the model has no output number ", number));
    const auto& [tensor, is_bool] = outputs[number];
    items.push_back(realm.js.Make(TypeName(tensor.type.data_type, is_bool)));
    items.push_back(realm.js.Make(tensor.type.shape));
    items.push_back(
        realm.holdings.Hold(std::make_shared<Tensor>(tensor),
                            {tensor.data.data(), tensor.data.size()}));
  }
  return realm.js.Make(items);
}

// `feed` has four items for each input: its number, and what ReadValue takes.
absl::StatusOr<napi_value> Run(Realm& realm, napi_value handle,
                               const std::vector<napi_value>& feed,
                               const std::vector<int64_t>& wanted) {
  WELDNN_ASSIGN_OR_RETURN(const auto session,
                          realm.holdings.Find<OpenSession>(handle));
  session->recycler->StartCall();
  const Recycler::Scope recycling(session->recycler.get());
  std::vector<QueuedSession::Input> inputs;
  for (size_t i = 0; i + 3 < feed.size(); i += 4) {
    auto& [number, value] = inputs.emplace_back();
    WELDNN_ASSIGN_OR_RETURN(number, realm.js.As<int64_t>(feed[i]));
    WELDNN_ASSIGN_OR_RETURN(
        value, ReadValue(realm, feed[i + 1], feed[i + 2], feed[i + 3]));
  }
  return realm.promises.Start([&](const Promises::Resolve& resolve) {
    return session->queued.Run(
        std::move(inputs), [&realm, resolve, wanted](auto outputs) {
          resolve([&realm, wanted, outputs = std::move(outputs)] {
            return outputs.ok() ? MakeOutputs(realm, *outputs, wanted)
                                : realm.js.Make(outputs.status());
          });
        });
  });
}

absl::StatusOr<napi_value> Close(Realm& realm, napi_value handle) {
  WELDNN_ASSIGN_OR_RETURN(const auto session,
                          realm.holdings.Find<OpenSession>(handle));
  realm.holdings.Release(handle);
  return realm.promises.Start([&](const Promises::Resolve& resolve) {
    return session->queued.Close([&realm, resolve] {
      resolve([&realm] { return realm.js.Make(absl::OkStatus()); });
    });
  });
}

absl::StatusOr<Buffer> ReadOutput(Realm& realm, napi_value handle) {
  WELDNN_ASSIGN_OR_RETURN(const auto tensor,
                          realm.holdings.Find<Tensor>(handle));
  return DenseElements(*tensor);
}

absl::Status ReleaseOutput(Realm& realm, napi_value handle) {
  realm.holdings.Release(handle);
  return absl::OkStatus();
}

}  // namespace

void ExportSessionCalls(napi_env env, napi_value exports) {
  const std::array functions = {
      Exported<Open>("open"),
      Exported<Run>("run"),
      Exported<Close>("close"),
      Exported<ReadOutput>("readOutput"),
      Exported<ReleaseOutput>("releaseOutput"),
  };
  const napi_property_descriptor sessions = {
      .utf8name = "sessions", .value = Values(env).MakeObject({})};
  napi_define_properties(env, sessions.value, functions.size(),
                         functions.data());
  napi_define_properties(env, exports, 1, &sessions);
}

}  // namespace weldnn::web
