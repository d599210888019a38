cc_library(
    name = "math",
    srcs = glob(["*.cc"]) + ["building_blocks.h"],
    hdrs = [
        "float64.h",
        "math.h",
    ],
    visibility = [
        "//codegen:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//codegen/backend",
        "@toolchain//:absl",
    ],
)
