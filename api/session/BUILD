cc_library(
    name = "session",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//api:__subpackages__",
        "//include:__pkg__",
        "//python:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//api/cpp",
        "//api/driver",
        "//api/driver:shared_parts",
        "//base",
        "//formats:graph_json",
        "//formats/onnx",
        "//ops",
        "//runtime",
        "//runtime/weld",
    ],
)
