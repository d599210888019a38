sh_test(
    name = "edges_test",
    size = "small",
    srcs = ["edges_test.sh"],
    args = ["$(rootpath //examples:edges)"],
    data = ["//examples:edges"],
)
