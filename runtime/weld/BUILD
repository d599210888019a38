genrule(
    name = "schema",
    srcs = ["schema.fbs"],
    outs = ["schema_generated.h"],
    cmd = "flatc --cpp --cpp-std c++17 -o $(RULEDIR) $<",
    visibility = ["//tests:__subpackages__"],
)

cc_library(
    name = "weld",
    srcs = [
        "reader.cc",
        "schema_generated.h",
        "writer.cc",
    ],
    hdrs = [
        "header.h",
        "reader.h",
        "writer.h",
    ],
    visibility = [
        "//api:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//base",
        "//runtime:checksum",
        "//runtime:program",
        "//runtime:thread_pool",
    ],
)

cc_library(
    name = "load",
    srcs = ["load.cc"],
    hdrs = ["load.h"],
    visibility = [
        "//api:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":weld",
        "//base",
        "//runtime",
    ],
)
