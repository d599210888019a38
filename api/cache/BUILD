package(default_visibility = [
    "//api:__subpackages__",
    "//python:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//web:__subpackages__",
])

cc_library(
    name = "cache",
    srcs = [
        "cache.cc",
        "key.cc",
        "key.h",
    ],
    hdrs = ["cache.h"],
    # The ID tells one build of the compiler from another.
    linkopts = ["-Wl,--build-id"],
    deps = [
        "//api/driver",
        "//base",
        "//codegen/backend",
        "//include:api",
        "//runtime:checksum",
        "//runtime:thread_pool",
        "//runtime/weld",
    ],
)
