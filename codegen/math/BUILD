cc_library(
    name = "math",
    srcs = glob(["*.cc"]) + ["building_blocks.h"],
    hdrs = ["math.h"],
    visibility = [
        "//codegen:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//codegen/backend",
        "@toolchain//:absl",
    ],
)
