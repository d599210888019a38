cc_library(
    name = "codegen",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "codegen.h",
            "peak_loops.*",
        ],
    ),
    hdrs = ["codegen.h"],
    visibility = [
        "//api/driver:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//codegen/backend",
        "//codegen/kernels",
        "//graph/prim",
        "//runtime:program",
    ],
)

cc_library(
    name = "peak_loops",
    srcs = ["peak_loops.cc"],
    hdrs = ["peak_loops.h"],
    visibility = [
        "//api/driver:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//codegen/backend",
        "//graph/prim",
    ],
)
