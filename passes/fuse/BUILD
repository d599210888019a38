# Cuts a graph into kernels.
cc_library(
    name = "fuse",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph/prim",
        "//passes/common",
        "//passes/schedule",
    ],
)
