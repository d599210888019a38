cc_library(
    name = "onnx",
    srcs = glob(["**/*.cc"]),
    hdrs = glob(["**/*.h"]),
    visibility = [
        "//api:__subpackages__",
        "//include:__pkg__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//base",
        "//formats:file_kind",
        "//formats:weights_files",
        "//graph",
        "//graph/reference",
        "//include:formats",
        "//third_party:onnx_proto",
    ],
)
