cc_test(
    name = "outputs_test",
    size = "small",
    srcs = ["outputs_test.cc"],
    deps = [
        "//tools/cli:outputs",
        "@toolchain//:gtest",
    ],
)

# The script's first line finds the toolchain's Python.
sh_test(
    name = "cli_test",
    srcs = ["cli_test.py"],
    data = ["//tools:weldnn"],
    env = {"WELDNN": "$(rootpath //tools:weldnn)"},
)
