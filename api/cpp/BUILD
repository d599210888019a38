package(default_visibility = [
    "//api:__subpackages__",
    "//include:__pkg__",
    "//python:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//web:__subpackages__",
])

# The part of weldnn/context.h that needs no compiler.
cc_library(
    name = "runtime",
    srcs = ["context.cc"],
    hdrs = ["internals.h"],
    deps = [
        "//base",
        "//include:api",
        "//runtime",
        "//runtime:program",
        "//runtime:thread_pool",
        "//runtime:timeline",
        "//runtime/weld",
        "//runtime/weld:load",
    ],
)

cc_library(
    name = "cpp",
    srcs = [
        "compile.cc",
        "support_limits.cc",
    ],
    hdrs = ["limited_tensors.h"],
    implementation_deps = ["//api/sandbox"],
    deps = [
        ":runtime",
        "//api/cache",
        "//api/driver",
        "//api/driver:shared_parts",
        "//api/driver:weld_file",
        "//base",
        "//graph",
        "//ops",
        "//runtime:timeline",
    ],
)
