cc_test(
    name = "compatibility_test",
    size = "small",
    srcs = ["compatibility_test.cc"],
    data = glob(["v*/**"]),
    deps = [
        "//:weldnn",
        "//runtime/weld",
        "//tests/api:run_compiled",
        "//tests/differential:builder",
        "//tests/targets:run",
        "@toolchain//:gtest",
    ],
)

# Those in C and C++ are built by tests/sdk/run.
[
    sh_test(
        name = program + "_test",
        srcs = [runner],
        args = [
            "$(rootpath {})".format(package),
            "$(rootpath {})".format(program),
        ],
        data = glob(["programs/**"]) + [package],
        tags = ["addon"],
    )
    for pattern, runner, package in [
        ("programs/*/*.mjs", "//tests/web:run.sh", "//web:package"),
        ("programs/*/*.py", "run_python.sh", "//python:wheel"),
    ]
    for program in glob([pattern])
]

exports_files(
    glob(["v*/**"]),
    visibility = ["//tests/fuzz:__pkg__"],
)
