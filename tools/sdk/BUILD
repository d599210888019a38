load("@aarch64//:prefix.bzl", "PREFIX")
load(":aarch64.bzl", "aarch64_binary")
load(":sources.bzl", "sources_of")

package(default_visibility = ["//visibility:public"])

exports_files(["bundle.py"])

LINK_LIBRARY = [
    "-Wl,--version-script=$(location exports.map)",
    # Only their users call these, so nothing else would link them in.
    "-Wl,--undefined-glob=weldnn_*",
    "-Wl,--undefined-glob=_ZN*6weldnn*",
    "-Wl,--gc-sections",
    "-Wl,-Bsymbolic",
    "-Wl,-z,defs",
    # A context's threads may be running its code.
    "-Wl,-z,nodelete",
]

cc_binary(
    name = "libweldnn.so",
    additional_linker_inputs = ["exports.map"],
    linkopts = LINK_LIBRARY + ["-Wl,-soname,libweldnn.so"],
    linkshared = True,
    deps = ["//:weldnn"],
)

# Compiled anew and as a whole, to be small. The time is spent in kernels.
cc_binary(
    name = "libweldnn_runtime.so",
    srcs = [":runtime_sources"],
    additional_linker_inputs = ["exports.map"],
    copts = [
        "-Iinclude",
        "-Oz",
        "-flto",
        "-fvisibility-inlines-hidden",
    ],
    linkopts = LINK_LIBRARY + [
        "-Wl,-soname,libweldnn_runtime.so",
        "-Wl,--icf=safe",
        "-flto",
    ],
    linkshared = True,
    deps = ["@toolchain//:absl"],
)

sources_of(
    name = "runtime_sources",
    deps = ["//:runtime"],
)

aarch64_binary(
    name = "aarch64_runtime",
    srcs = [
        "exports.map",
        ":runtime_sources",
    ],
    out = "aarch64/libweldnn_runtime.so",
    linkopts = LINK_LIBRARY + [
        "-shared",
        "-Wl,-soname,libweldnn_runtime.so",
    ],
)

sources_of(
    name = "sources",
    deps = [
        "//:runtime",
        "//:weldnn",
    ],
)

BINARIES = [
    "//tools:weldnn",
    ":libweldnn.so",
    ":libweldnn_runtime.so",
    ":aarch64/libweldnn_runtime.so",
]

genrule(
    name = "sdk",
    srcs = [
        "assemble_sdk.py",
        "bundle.py",
        ":sources",
    ] + BINARIES + glob(["templates/*"]),
    outs = ["weldnn-sdk.tar.gz"],
    cmd = "python3 -B $(location assemble_sdk.py) $@ %s %s" % (
        " ".join(["$(location %s)" % binary for binary in BINARIES]),
        PREFIX,
    ),
)
