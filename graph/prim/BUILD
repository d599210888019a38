cc_library(
    name = "prim",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//api/driver:__pkg__",
        "//codegen:__subpackages__",
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//base"],
)
