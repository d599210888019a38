# Brings weights into the form that the target's tiles want.
cc_library(
    name = "pack",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//api/driver:__subpackages__",
        "//api/sandbox:__pkg__",
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph/prim",
        "//passes/common",
        "//passes/rewrite",
        "//passes/schedule",
    ],
)
