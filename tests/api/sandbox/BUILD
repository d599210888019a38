cc_test(
    name = "sandbox_test",
    size = "medium",
    srcs = glob(["*_test.cc"]) + ["//tests/api:fixtures.h"],
    data = [
        ":mock_helper",
        "//:helper",
        "//api/sandbox:weldnn-helper",
    ],
    env = {
        "HELPER": "$(rootpath //:helper)",
        "LAUNCHER": "$(rootpath //api/sandbox:weldnn-helper)",
        "MOCK_HELPER": "$(rootpath :mock_helper)",
    },
    deps = [
        "//:weldnn",
        "//api/driver",
        "//api/sandbox:protocol",
        "//api/sandbox:serve",
        "//base",
        "//graph",
        "//tests/api:promise",
        "//tests/random:harness",
        "@toolchain//:gtest",
    ],
)

cc_binary(
    name = "mock_helper",
    testonly = True,
    srcs = ["mock_helper.cc"],
    deps = [
        "//api/sandbox:protocol",
        "//base",
        "//include:c",
    ],
)
