# What tools/benchmark/run-isolation runs for each turn.
cc_binary(
    name = "turn",
    srcs = ["turn.cc"],
    deps = ["//:weldnn"],
)
