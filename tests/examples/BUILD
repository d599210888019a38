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

genrule(
    name = "readme",
    srcs = ["//:README.md"],
    outs = ["readme.cc"],
    cmd = "sed -n '/^```cpp$$/,/^```$$/{//!p}' $< >$@",
)

cc_test(
    name = "readme_test",
    size = "small",
    srcs = [
        "readme.cc",
        "readme_test.cc",
    ],
    deps = [
        "//:weldnn",
        "@toolchain//:gtest",
    ],
)
