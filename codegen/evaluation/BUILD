# Computes any node of a kernel at any position, which is what fuses them.
cc_library(
    name = "evaluation",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//codegen:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//codegen/backend",
        "//codegen/math",
        "//graph/prim",
    ],
)
