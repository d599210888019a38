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
    name = "draw",
    srcs = ["draw.cc"],
    hdrs = ["draw.h"],
    deps = ["//base"],
)

cc_library(
    name = "check_graph",
    srcs = ["check_graph.cc"],
    hdrs = ["check_graph.h"],
    deps = [
        ":draw",
        "//graph",
        "//graph/reference",
    ],
)

cc_library(
    name = "onnx_calls",
    srcs = [
        "onnx_flow.cc",
        "onnx_stage.cc",
    ],
    hdrs = [
        "onnx_flow.h",
        "onnx_stage.h",
    ],
    deps = [
        ":check_graph",
        "//formats/onnx",
    ],
)

[
    cc_library(
        name = name,
        srcs = [name + "_test.cc"],
        deps = [
            ":target",
            "@toolchain//:gtest",
        ],
        alwayslink = True,
    )
    for name in [
        "noise",
        "replay",
    ]
]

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

ONNX_SEEDS = [
    "flows.onnx",
    "operators.onnx",
    "sequence.onnx",
]

genrule(
    name = "onnx_seeds",
    srcs = [
        "onnx_pieces.py",
        "write_onnx_seeds.py",
    ],
    outs = ONNX_SEEDS + ["broadcast.onnx"],
    cmd = "python3 -B $(location write_onnx_seeds.py) $(RULEDIR)",
)

# The program is among `srcs`, since as a tool it would be built a second time.
[
    genrule(
        name = name + "_seed",
        srcs = [
            model,
            "//tools:weldnn",
        ],
        outs = [name + ".weld"],
        cmd = "$(location //tools:weldnn) compile $(location %s) %s --no-cache -o $@" % (model, flags),
    )
    for name, model, flags in [
        ("broadcast", "broadcast.onnx", "--target x86-64-v2"),
        ("compact", "compact.json", "--target x86-64-v2 --compact"),
        ("open", "open.json", "--target x86-64-v2"),
    ]
]

# Each target's dependencies and seeds.
TARGETS = {
    "graph_json": (
        [
            ":check_graph",
            "//formats:graph_json",
        ],
        [
            "open.json",
            "//tests/compatibility:v1/graph.json",
        ],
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
            ":onnx_calls",
            "//formats/onnx",
        ],
        ONNX_SEEDS,
    ),
    "recipe": (
        [
            ":check_graph",
            "//api/driver:model",
            "//api/dynamic",
        ],
        [],
    ),
    "weld": (
        [
            ":draw",
            "//runtime:checksum",
            "//runtime:program",
            "//runtime/weld",
        ],
        [
            "broadcast.weld",
            "compact.weld",
            "open.weld",
            "//tests/compatibility:v1/graph.weld",
        ],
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
                ":replay" if seeds else ":noise",
            ],
        ),
        cc_binary(
            name = name + "_fuzzer",
            tags = ["manual"],
            deps = [
                name,
                ":fuzzer",
            ] + ([":protobuf_mutator"] if name == "onnx" else []),
        ),
    )
    for name, (deps, seeds) in TARGETS.items()
]
