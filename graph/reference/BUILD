cc_library(
    name = "reference",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//api/dynamic:__pkg__",
        "//formats:__subpackages__",
        "//passes:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
        "//ops",
        "//ops/reference",
    ],
)
