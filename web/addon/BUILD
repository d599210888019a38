load("//tools/sdk:portable.bzl", "portable_binary")

portable_binary(
    name = "addon",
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
        # A context's threads may outlive the worker that loaded the addon.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    visibility = ["//web:__pkg__"],
    deps = [
        "//api/cache",
        "//api/cpp",
        "//api/dynamic",
        "//api/session",
        "//api/session:queued",
        "//base",
        "//graph",
        "//ops",
    ],
)
