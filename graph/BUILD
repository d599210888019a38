cc_library(
    name = "graph",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//api:__subpackages__",
        "//formats:__subpackages__",
        "//graph:__subpackages__",
        "//include:__pkg__",
        "//passes:__subpackages__",
        "//python:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//web:__subpackages__",
    ],
    deps = [
        "//base",
        "//include:graph",
        "//ops",
    ],
)
