# The public headers, which include none but each other and Abseil's.

package(default_visibility = ["//:__subpackages__"])

cc_library(
    name = "cpp",
    hdrs = ["weldnn/weldnn.h"],
    includes = ["."],
    deps = [
        "//api/cpp",
        "//api/normalization",
        "//api/session",
        "//base",
        "//formats:graph_json",
        "//formats:npy",
        "//formats/onnx",
        "//graph",
    ],
)

cc_library(
    name = "c",
    hdrs = ["weldnn/weldnn_c.h"],
    includes = ["."],
)

cc_library(
    name = "runtime",
    hdrs = ["weldnn/runtime.h"],
    includes = ["."],
    deps = [
        "//api/cpp:runtime",
        "//api/session:runtime",
        "//base",
    ],
)

# The rest are grouped by the folder that implements them, so that each folder
# sees only its own and those beneath it.

cc_library(
    name = "base",
    hdrs = [
        "weldnn/buffer.h",
        "weldnn/data_type.h",
        "weldnn/dim.h",
        "weldnn/number.h",
        "weldnn/status.h",
        "weldnn/tensor.h",
        "weldnn/tensor_type.h",
    ],
    includes = ["."],
    deps = ["@toolchain//:absl"],
)

cc_library(
    name = "ops",
    hdrs = [
        "weldnn/attributes.h",
        "weldnn/op.h",
    ],
    includes = ["."],
    deps = [":base"],
)

cc_library(
    name = "graph",
    hdrs = [
        "weldnn/builder.h",
        "weldnn/graph.h",
        "weldnn/operand.h",
        "weldnn/options.h",
    ],
    includes = ["."],
    deps = [":ops"],
)

cc_library(
    name = "running",
    hdrs = [
        "weldnn/cancellation.h",
        "weldnn/device_tensor.h",
        "weldnn/port.h",
    ],
    includes = ["."],
    deps = [":base"],
)

cc_library(
    name = "formats",
    hdrs = [
        "weldnn/graph_json.h",
        "weldnn/npy.h",
        "weldnn/onnx.h",
        "weldnn/signature.h",
    ],
    includes = ["."],
    deps = [":graph"],
)

cc_library(
    name = "api",
    hdrs = [
        "weldnn/context.h",
        "weldnn/normalization.h",
        "weldnn/offline.h",
        "weldnn/session.h",
        "weldnn/support_limits.h",
    ],
    includes = ["."],
    deps = [
        ":formats",
        ":graph",
        ":running",
    ],
)

exports_files(
    ["weldnn/weldnn_c.h"],
    visibility = [
        "//python:__pkg__",
        "//tests/targets:__pkg__",
        "//web:__pkg__",
    ],
)
