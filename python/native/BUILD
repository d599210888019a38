load("//tools/sdk:portable.bzl", "portable_binary")

portable_binary(
    name = "native",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,--gc-sections",
        # See module.cc.
        "-Wl,--wrap=__cxa_atexit",
    ],
    linkshared = True,
    visibility = ["//python:__pkg__"],
    deps = [
        "//api/cache",
        "//api/driver",
        "//api/driver:weld_file",
        "//api/session",
        "//base",
        "//formats:graph_json",
        "//graph",
        "//include:c",
        "//ops",
        "//tools/cli",
        "@toolchain//:python",
    ],
)
