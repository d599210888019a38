load("//tools/sdk:portable.bzl", "portable_binary")

portable_binary(
    name = "addon",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    additional_linker_inputs = ["exports.lds"],
    linkopts = [
        "-Wl,--undefined=weldnn_helper_main",
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,--gc-sections",
        # See module.cc.
        "-Wl,--wrap=__cxa_atexit",
        # A context's threads may outlive the worker that loaded the addon.
        "-Wl,-z,nodelete",
    ],
    linkshared = True,
    # The helper loads it too, and has no Node-API.
    local_defines = ["NAPI_EXTERN=__attribute__\\(\\(weak\\)\\)"],
    visibility = ["//web:__pkg__"],
    deps = [
        "//api/cache",
        "//api/cpp",
        "//api/dynamic",
        "//api/sandbox",
        "//api/sandbox:serve",
        "//api/session",
        "//api/session:queued",
        "//base",
        "//graph",
        "//ops",
    ],
)
