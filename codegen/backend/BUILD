# The only package that includes MLIR or LLVM.
cc_library(
    name = "backend",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "headroom.cc",
            "wasm_linker.cc",
        ],
    ) + [
        "ir.h",
        "linker.h",
        "lowering.h",
        "wasm_idioms.h",
    ],
    hdrs = [
        "backend.h",
        "emitter.h",
        "targets.h",
    ],
    implementation_deps = [":headroom"],
    visibility = [
        "//api/cache:__pkg__",
        "//api/driver:__subpackages__",
        "//codegen:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//base",
        "//graph/prim",
        "//ops",
        "//runtime/wasm:module",
        "@toolchain//:mlir",
    ],
)

cc_library(
    name = "headroom",
    srcs = ["headroom.cc"],
    hdrs = ["headroom.h"],
    visibility = ["//api/sandbox:__pkg__"],
    deps = ["//base"],
)

# Apart, so that only programs which write WebAssembly hold LLD.
cc_library(
    name = "wasm_linker",
    srcs = ["wasm_linker.cc"],
    hdrs = ["wasm_linker.h"],
    visibility = ["//api/driver/wasm:__pkg__"],
    deps = [
        "//base",
        "//runtime/wasm:module",
        "@toolchain//:lld",
    ],
)
