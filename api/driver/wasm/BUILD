# Not in the library, which would otherwise hold LLD.
cc_library(
    name = "wasm",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = ["folder.h"],
    ),
    hdrs = ["folder.h"],
    visibility = [
        "//tests:__subpackages__",
        "//tools/cli:__pkg__",
    ],
    deps = [
        "//api/driver",
        "//api/driver:coverage",
        "//api/driver:model",
        "//base",
        "//codegen",
        "//codegen/backend",
        "//codegen/backend:wasm_linker",
        "//formats/onnx",
        "//passes/pack",
        "//runtime/wasm:writer",
    ],
)
