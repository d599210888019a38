load("@aarch64//:prefix.bzl", "PREFIX")
load("//tools/sdk:aarch64.bzl", "aarch64_binary")

package(default_visibility = ["//tests:__subpackages__"])

aarch64_binary(
    name = "aarch64_driver",
    srcs = [
        "driver.cc",
        "//include:weldnn/weldnn_c.h",
    ],
    out = "aarch64/driver",
    libraries = ["//tools/sdk:aarch64/libweldnn_runtime.so"],
    linkopts = ["-Wl,--allow-shlib-undefined"],
)

cc_library(
    name = "child",
    testonly = True,
    srcs = ["child.cc"],
    hdrs = ["child.h"],
    deps = ["@toolchain//:absl"],
)

cc_library(
    name = "run",
    testonly = True,
    srcs = [
        "bochs.cc",
        "run.cc",
    ],
    hdrs = [
        "bochs.h",
        "run.h",
    ],
    data = [
        ":aarch64/driver",
        ":emulate",
        "//tools/sdk:aarch64/libweldnn_runtime.so",
    ],
    deps = [
        ":child",
        "//base",
        "//graph/prim",
        "//runtime",
        "//runtime/weld",
        "@toolchain//:gtest",
    ],
)

cc_test(
    name = "conformance_test",
    size = "large",
    srcs = ["conformance_test.cc"],
    env_inherit = ["WELDNN_SHARED"],
    shard_count = 2,
    tags = ["external"],
    deps = [
        ":run",
        "//api/driver",
        "//codegen/backend",
        "//tests/api:run_compiled",
        "//tests/conformance:harness",
    ],
)

cc_test(
    name = "instructions_test",
    srcs = ["instructions_test.cc"],
    env_inherit = ["WELDNN_BOCHS"],
    deps = [
        ":run",
        "//api/driver",
        "//codegen/backend",
        "//graph/reference",
        "//tests/differential:builder",
        "//tests/differential:variants",
    ],
)

# Runs an AArch64 program of this workspace, on the CPU that it is given first.
genrule(
    name = "emulator",
    outs = ["emulate"],
    cmd = """cat >$@ <<'END'
#!/bin/sh
cpu=$$1
shift
exec qemu-execve-aarch64 -cpu "$$cpu" -L {0}/aarch64-conda-linux-gnu/sysroot \
    -E LD_LIBRARY_PATH=tools/sdk/aarch64:{0}/lib "$$@"
END""".format(PREFIX),
    executable = True,
)
