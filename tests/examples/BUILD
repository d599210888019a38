sh_test(
    name = "edges_test",
    size = "small",
    srcs = ["edges_test.sh"],
    args = ["$(rootpath //examples:edges)"],
    data = ["//examples:edges"],
)

sh_test(
    name = "train_norm_test",
    size = "small",
    srcs = ["train_norm_test.sh"],
    args = ["$(rootpath //examples:train_norm)"],
    data = ["//examples:train_norm"],
)
