package(default_visibility = ["//:__pkg__"])

cc_library(
    name = "runtime",
    srcs = [
        "boundary.cc",
        "model.cc",
        "timeline.cc",
    ],
    hdrs = [
        "boundary.h",
        "handles.h",
    ],
    deps = [
        "//api/cpp:runtime",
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
        "session.cc",
    ],
    deps = [
        ":runtime",
        "//api/cpp",
        "//api/normalization",
        "//api/session",
        "//formats:graph_json",
        "//formats/onnx",
        "//graph",
        "//ops",
    ],
)
