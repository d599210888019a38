# Chooses a kernel's tiles and tasks.
cc_library(
    name = "schedule",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph/prim",
    ],
)
