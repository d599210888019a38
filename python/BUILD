load("@version//:version.bzl", "VERSION")

cc_binary(
    name = "write_operators",
    srcs = ["packaging/write_operators.cc"],
    deps = ["//ops"],
)

# The program is among `srcs`, since as a tool it would be built a second time.
genrule(
    name = "operators",
    srcs = [":write_operators"],
    outs = ["_operators.py"],
    cmd = "$< >$@",
)

genrule(
    name = "wheel",
    srcs = glob(
        ["weldnn/**"],
        exclude = ["**/__pycache__/**"],
    ) + [
        "_operators.py",
        "packaging/assemble_wheel.py",
        "//docs:python.md",
        "//include:weldnn/weldnn_c.h",
        "//python/native",
        "//tools/sdk:bundle.py",
    ],
    outs = ["weldnn-%s-cp311-abi3-manylinux_2_28_x86_64.whl" % VERSION],
    cmd = "PYTHONPATH=tools/sdk python3 -B $(location packaging/assemble_wheel.py) $@ " +
          "$(location //python/native) $(location _operators.py) $(location //docs:python.md)",
    visibility = ["//visibility:public"],
)
