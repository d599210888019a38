# What several stages need: rewriting a graph, and what is constant in it.
cc_library(
    name = "common",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph/prim",
    ],
)
