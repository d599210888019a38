# What tools/benchmark/run-normalization runs for each turn. It loads oneDNN at
# run time, and so builds without it.
cc_binary(
    name = "primitives",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    linkopts = ["-ldl"],
    deps = [
        "//api/normalization",
        "//base",
    ],
)
