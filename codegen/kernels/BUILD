cc_library(
    name = "kernels",
    srcs = glob(
        [
            "**/*.cc",
            "**/*.h",
        ],
        exclude = ["kernels.h"],
    ),
    hdrs = ["kernels.h"],
    visibility = ["//codegen:__pkg__"],
    deps = [
        "//base",
        "//codegen/evaluation",
        "//graph/prim",
    ],
)
