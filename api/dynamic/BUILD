cc_library(
    name = "dynamic",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tests:__subpackages__",
        "//web:__subpackages__",
    ],
    deps = [
        "//api/cpp",
        "//api/driver",
        "//api/driver:model",
        "//api/driver:shared_parts",
        "//base",
        "//formats/onnx",
        "//graph",
        "//graph/reference",
        "//ops",
        "//ops/reference",
        "//runtime",
        "//runtime:timeline",
    ],
)
