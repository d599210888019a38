cc_library(
    name = "passes",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//api/driver:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
        "//graph/prim",
        "//graph/reference",
        "//ops",
        "//passes/decompose",
        "//passes/fuse",
        "//passes/operators",
        "//passes/pack",
        "//passes/rewrite",
    ],
)
