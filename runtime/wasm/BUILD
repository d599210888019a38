# What the compiler shares with the loader.
cc_library(
    name = "module",
    hdrs = ["module.h"],
    visibility = ["//codegen:__subpackages__"],
)

genrule(
    name = "scripts",
    srcs = glob(["*.mjs"]) + [
        "embed.sh",
        "types.d.mts.in",
    ],
    outs = ["scripts_generated.h"],
    cmd = "$(location embed.sh) >$@",
)

cc_library(
    name = "writer",
    srcs = [
        "layout.cc",
        "layout.h",
        "plan_json.cc",
        "plan_json.h",
        "scripts_generated.h",
        "weights_file.cc",
        "weights_file.h",
        "writer.cc",
    ],
    hdrs = [
        "plan.h",
        "writer.h",
    ],
    visibility = ["//api/driver/wasm:__pkg__"],
    deps = [
        ":module",
        "//base",
        "//runtime:program",
    ],
)
