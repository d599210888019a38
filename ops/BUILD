cc_library(
    name = "ops",
    srcs = glob([
        "*.cc",
        "shapes/*.cc",
        "shapes/*.h",
    ]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//api:__subpackages__",
        "//codegen:__subpackages__",
        "//formats:__subpackages__",
        "//graph:__subpackages__",
        "//ops:__subpackages__",
        "//passes:__subpackages__",
        "//python:__subpackages__",
        "//tests:__subpackages__",
        "//web:__subpackages__",
    ],
    deps = [
        "//base",
        "//include:ops",
    ],
)
