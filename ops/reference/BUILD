cc_library(
    name = "reference",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//api/dynamic:__pkg__",
        "//graph/reference:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//ops",
    ],
)
