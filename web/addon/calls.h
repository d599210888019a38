// The functions that the addon exports. lib/backend.js gives their JavaScript
// types. Bytes must be a function's last parameter, so that no script can run
// between reading them and using them.

#ifndef WELDNN_WEB_ADDON_CALLS_H_
#define WELDNN_WEB_ADDON_CALLS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "web/addon/realm.h"

namespace weldnn::web {

// describe.cc: the builder's operators and the limits, as plain data.
absl::StatusOr<napi_value> Describe(Realm& realm);

// context_calls.cc. A limit of 0 is none. With limits for a helper, in bytes
// and milliseconds and 0 for the default, the context compiles in one.
using HelperLimits = std::optional<std::pair<int64_t, int64_t>>;
absl::StatusOr<Id> CreateContext(Realm& realm, int64_t threads,
                                 int64_t max_bytes, int64_t max_contexts,
                                 const HelperLimits& helper);
// Starts the context's helper, and waits until it is ready.
absl::Status StartHelper(Realm& realm, Id context);
absl::Status Release(Realm& realm, Id object);
absl::StatusOr<Id> CreateTensor(Realm& realm, Id context,
                                const TensorType& type, bool readable,
                                bool writable);
absl::StatusOr<Id> CreateConstantTensor(Realm& realm, Id context,
                                        const TensorType& type, Bytes bytes);
absl::Status Write(Realm& realm, Id context, Id tensor, Bytes bytes);
absl::Status Dispatch(Realm& realm, Id context, Id graph,
                      const NamedIds& inputs, const NamedIds& outputs);
using NamedShapes = std::vector<std::pair<std::string, Shape>>;
absl::StatusOr<NamedShapes> ComputeShapes(Realm& realm, Id graph,
                                          const NamedShapes& inputs);
// Gives a promise of an ArrayBuffer.
absl::StatusOr<napi_value> Read(Realm& realm, Id context, Id tensor);

// builder_calls.cc. An operand goes out as {index, dataType, shape}, and comes
// back as its index. It has no shape if its rank depends on sizes.
absl::StatusOr<Id> CreateBuilder(Realm& realm, Id context);
absl::StatusOr<napi_value> Input(Realm& realm, Id builder,
                                 const std::string& name,
                                 const InputType& type);
absl::StatusOr<napi_value> Constant(Realm& realm, Id builder,
                                    const TensorType& type, Bytes bytes);
absl::StatusOr<napi_value> ScalarConstant(Realm& realm, Id builder,
                                          DataType data_type, Number value);
absl::StatusOr<napi_value> TensorConstant(Realm& realm, Id builder, Id tensor);
// Operands and attributes are in the order that Describe gives.
absl::StatusOr<std::vector<napi_value>> Apply(
    Realm& realm, Id builder, const std::string& name,
    const std::vector<std::optional<int64_t>>& operands,
    const std::vector<std::optional<napi_value>>& attributes,
    const std::string& label);
// Releases the builder, and gives a promise of a graph.
absl::StatusOr<napi_value> Build(Realm& realm, Id builder,
                                 const NamedIds& outputs);

}  // namespace weldnn::web

#endif  // WELDNN_WEB_ADDON_CALLS_H_
