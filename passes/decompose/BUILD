cc_library(
    name = "decompose",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["decompose.h"],
    ),
    hdrs = ["decompose.h"],
    visibility = [
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph",
        "//graph/prim",
        "//ops",
    ],
)
