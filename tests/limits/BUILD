# The script's first line finds the toolchain's Python.
sh_test(
    name = "extremes_test",
    srcs = ["extremes_test.py"],
    data = ["//tools:weldnn"],
    env = {"WELDNN": "$(rootpath //tools:weldnn)"},
)
