cc_test(
    name = "outputs_test",
    size = "small",
    srcs = ["outputs_test.cc"],
    deps = [
        "//tools/cli:outputs",
        "@toolchain//:gtest",
    ],
)

# A script's first line finds the toolchain's Python.
[
    sh_test(
        name = name,
        srcs = [name + ".py"],
        data = [
            "cli_case.py",
            "//tools:weldnn",
        ],
        env = {
            "PYTHONDONTWRITEBYTECODE": "1",
            "WELDNN": "$(rootpath //tools:weldnn)",
        },
    )
    for name in [
        "bench_test",
        "cli_test",
        "files_test",
        "inspect_test",
        "offline_test",
        "onnx_kernels_test",
        "watching_test",
    ]
]
