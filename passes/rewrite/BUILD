# The rewrites that serve any target.
cc_library(
    name = "rewrite",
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
    ],
)
