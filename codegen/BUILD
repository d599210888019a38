cc_library(
    name = "codegen",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["codegen.h"],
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
