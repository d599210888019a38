package(default_visibility = [
    "//api:__subpackages__",
    "//include:__pkg__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

cc_library(
    name = "normalization",
    srcs = [
        "graph.cc",
        "graph.h",
        "normalization.cc",
    ],
    deps = [
        "//api/cpp",
        "//api/driver",
        "//base",
        "//graph",
        "//runtime:timeline",
    ],
)
