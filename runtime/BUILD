USERS = [
    "//api:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
]

package(default_visibility = USERS)

# What the compiler shares with the runtime.
cc_library(
    name = "program",
    srcs = [
        "arena_planner.cc",
        "call_check.cc",
        "call_check.h",
        "formula_table.cc",
        "program.cc",
        "program_check.cc",
        "sizing.cc",
    ],
    hdrs = [
        "arena_planner.h",
        "formula_table.h",
        "kernel_abi.h",
        "program.h",
        "program_check.h",
        "sizing.h",
    ],
    visibility = USERS + ["//codegen:__pkg__"],
    deps = [
        "//base",
        "//include:running",
    ],
)

cc_library(
    name = "thread_pool",
    srcs = [
        "condition.cc",
        "cpu_count.cc",
        "thread_pool.cc",
    ],
    hdrs = [
        "condition.h",
        "cpu_count.h",
        "thread_pool.h",
    ],
    deps = ["//base"],
)

cc_library(
    name = "runtime",
    srcs = [
        "binding.cc",
        "binding.h",
        "code_loader.cc",
        "executable.cc",
        "perf_map.cc",
        "perf_map.h",
        "workspace_pool.cc",
    ],
    hdrs = [
        "code_loader.h",
        "executable.h",
        "float_mode.h",
        "workspace_pool.h",
    ],
    deps = [
        ":program",
        ":thread_pool",
        "//base",
    ],
)

cc_library(
    name = "timeline",
    srcs = [
        "task_queue.cc",
        "timeline.cc",
    ],
    hdrs = [
        "task_queue.h",
        "timeline.h",
    ],
    deps = [
        ":runtime",
        "//base",
    ],
)

cc_library(
    name = "checksum",
    srcs = ["checksum.cc"],
    hdrs = ["checksum.h"],
    deps = ["//base"],
)
