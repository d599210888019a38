cc_library(
    name = "fusion",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//codegen:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//codegen/backend",
        "//codegen/math",
        "//graph/prim",
    ],
)
