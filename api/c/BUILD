package(default_visibility = ["//:__pkg__"])

cc_library(
    name = "runtime",
    srcs = [
        "boundary.cc",
        "model.cc",
        "session.cc",
        "timeline.cc",
    ],
    hdrs = [
        "boundary.h",
        "handles.h",
        "session_handle.h",
    ],
    deps = [
        "//api/cpp:runtime",
        "//api/session:core",
        "//base",
        "//include:c",
        "//runtime:program",
    ],
)

cc_library(
    name = "c",
    srcs = [
        "builder.cc",
        "compile.cc",
        "normalization.cc",
        "support_limits.cc",
    ],
    deps = [
        ":runtime",
        "//api/cpp",
        "//api/normalization",
        "//api/sandbox:serve",
        "//api/session",
        "//formats:graph_json",
        "//formats/onnx",
        "//graph",
        "//ops",
    ],
)
