cc_library(
    name = "reference",
    srcs = ["evaluate.cc"],
    hdrs = ["evaluate.h"],
    visibility = [
        "//api:__pkg__",
        "//formats:__subpackages__",
        "//passes:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
        "//ops/reference",
    ],
)
