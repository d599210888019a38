# For each target, NAME_test replays its seeds, and NAME_fuzzer is what `run`
# builds with --config=asan.

package(default_testonly = True)

cc_library(
    name = "target",
    srcs = ["target.cc"],
    hdrs = ["target.h"],
    deps = ["//base"],
)

cc_library(
    name = "check_graph",
    srcs = ["check_graph.cc"],
    hdrs = ["check_graph.h"],
    deps = [
        "//graph",
        "//graph/reference",
    ],
)

cc_library(
    name = "replay",
    srcs = ["replay_test.cc"],
    deps = [
        ":target",
        "@toolchain//:gtest",
    ],
    alwayslink = True,
)

cc_library(
    name = "fuzzer",
    srcs = ["fuzzer.cc"],
    linkopts = ["-fsanitize=fuzzer"],
    deps = [":target"],
    alwayslink = True,
)

cc_library(
    name = "protobuf_mutator",
    srcs = ["protobuf_mutator.cc"],
    alwayslink = True,
)

genrule(
    name = "onnx_seed",
    srcs = ["write_onnx_seed.py"],
    outs = ["seed.onnx"],
    cmd = "python3 $< $@",
)

# Each target's dependencies and seeds.
TARGETS = {
    "graph_json": (
        [
            ":check_graph",
            "//formats:graph_json",
        ],
        ["//tests/compatibility:v1/graph.json"],
    ),
    "npy": (
        ["//formats:npy"],
        [
            "//tests/formats:npy/big_fortran.npy",
            "//tests/formats:npy/version3.npy",
        ],
    ),
    "onnx": (
        [
            ":check_graph",
            "//formats/onnx",
        ],
        ["seed.onnx"],
    ),
    "weld": (
        [
            "//runtime:checksum",
            "//runtime:program",
            "//runtime/weld",
        ],
        ["//tests/compatibility:v1/graph.weld"],
    ),
}

[
    (
        cc_library(
            name = name,
            srcs = [name + ".cc"],
            deps = [":target"] + deps,
            alwayslink = True,
        ),
        cc_test(
            name = name + "_test",
            size = "small",
            data = seeds,
            env = {"SEEDS": " ".join(["$(rootpath %s)" % seed for seed in seeds])},
            deps = [
                name,
                ":replay",
            ],
        ),
        cc_binary(
            name = name + "_fuzzer",
            data = seeds,
            tags = ["manual"],
            deps = [
                name,
                ":fuzzer",
            ] + ([":protobuf_mutator"] if name == "onnx" else []),
        ),
    )
    for name, (deps, seeds) in TARGETS.items()
]
