# The passes over WebNN operators, ahead of their decomposition.
cc_library(
    name = "operators",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
        "//graph/prim",
        "//graph/reference",
        "//ops",
    ],
)
