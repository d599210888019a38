# The only package that includes MLIR or LLVM.
cc_library(
    name = "backend",
    srcs = glob(["*.cc"]) + [
        "linker.h",
        "lowering.h",
    ],
    hdrs = [
        "backend.h",
        "emitter.h",
    ],
    visibility = [
        "//codegen:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph/prim",
        "@toolchain//:mlir",
    ],
)
