genrule(
    name = "npy_files",
    testonly = True,
    srcs = ["write_npy_files.py"],
    outs = ["npy/%s.npy" % name for name in [
        "big",
        "big_fortran",
        "bool",
        "complex",
        "float16",
        "float32",
        "float64",
        "fortran",
        "huge",
        "int16",
        "no_elements",
        "object",
        "scalar",
        "structured",
        "uint8",
        "version2",
        "version3",
    ]],
    cmd = "python3 $< $(OUTS)",
    visibility = ["//tests/fuzz:__pkg__"],
)

cc_test(
    name = "npy_test",
    size = "small",
    srcs = [
        "npy_test.cc",
    ],
    data = [":npy_files"],
    deps = [
        "//base",
        "//formats:npy",
        "@toolchain//:gtest",
    ],
)

cc_test(
    name = "graph_json_test",
    size = "small",
    srcs = ["graph_json_test.cc"],
    data = ["//docs:graph-json.md"],
    deps = [
        "//base",
        "//formats:graph_json",
        "//graph",
        "@toolchain//:gtest",
    ],
)
