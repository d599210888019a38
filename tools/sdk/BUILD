load("//third_party:abseil.bzl", "ABSEIL_COPTS")
load(":aarch64.bzl", "AARCH64_FLAGS", "aarch64_archive", "aarch64_binary")
load(":portable.bzl", "portable_binary")
load(":sources.bzl", "sources_of")

package(default_visibility = ["//visibility:public"])

exports_files(["bundle.py"])

[
    genrule(
        name = cpu + "_libstdcxx",
        srcs = ["split_libstdcxx.py"],
        outs = [
            cpu + "/old_libstdcxx.so",
            cpu + "/new_libstdcxx.a",
        ],
        cmd = " ".join(["python3 -B $< $(OUTS)"] + flags),
    )
    for cpu, flags in [
        ("x86_64", []),
        ("aarch64", AARCH64_FLAGS),
    ]
]

portable_binary(
    name = "weldnn",
    srcs = ["//tools:main.cc"],
    deps = ["//tools/cli"],
)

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

portable_binary(
    name = "libweldnn.so",
    additional_linker_inputs = ["exports.map"],
    linkopts = LINK_LIBRARY + ["-Wl,-soname,libweldnn.so"],
    linkshared = True,
    deps = ["//:weldnn"],
)

# The runtime is compiled anew and as a whole, to be small. The time is spent in
# kernels.
COMPILE_RUNTIME = [
    "-Iinclude",
    "-Oz",
    "-flto",
    "-fvisibility-inlines-hidden",
]

LINK_RUNTIME = LINK_LIBRARY + [
    "-Wl,-soname,libweldnn_runtime.so",
    "-Wl,--icf=safe",
    "-flto",
    "-pthread",
]

portable_binary(
    name = "libweldnn_runtime.so",
    srcs = [":runtime_sources"],
    additional_linker_inputs = ["exports.map"],
    contains = ["@abseil//:core"],
    copts = COMPILE_RUNTIME,
    linkopts = LINK_RUNTIME,
    linkshared = True,
)

sources_of(
    name = "runtime_sources",
    deps = ["//:runtime"],
)

# For C++ programs. WeldNN's libraries export nothing of their own Abseil.
LINK_ABSEIL = [
    "-Wl,-soname,libweldnn_abseil.so.1",
    "-Wl,--version-script=$(location abseil.map)",
    "-Wl,--undefined-glob=_Z*4absl*",
    "-Wl,--gc-sections",
    "-Wl,-z,defs",
    "-pthread",
]

portable_binary(
    name = "libweldnn_abseil.so.1",
    additional_linker_inputs = ["abseil.map"],
    contains = ["@abseil//:core"],
    linkopts = LINK_ABSEIL,
    linkshared = True,
)

aarch64_archive(
    name = "aarch64_static_abseil",
    srcs = ["@abseil//:core_sources"],
    out = "aarch64/libabsl.a",
    copts = ABSEIL_COPTS,
)

AARCH64_LIBRARIES = [
    "aarch64/libabsl.a",
    "aarch64/old_libstdcxx.so",
    "aarch64/new_libstdcxx.a",
]

aarch64_binary(
    name = "aarch64_runtime",
    srcs = [
        "exports.map",
        ":runtime_sources",
    ],
    out = "aarch64/libweldnn_runtime.so",
    copts = COMPILE_RUNTIME,
    libraries = AARCH64_LIBRARIES,
    linkopts = LINK_RUNTIME + ["-shared"],
)

aarch64_binary(
    name = "aarch64_abseil",
    srcs = ["abseil.map"],
    out = "aarch64/libweldnn_abseil.so.1",
    libraries = AARCH64_LIBRARIES,
    linkopts = LINK_ABSEIL + ["-shared"],
)

sources_of(
    name = "sources",
    deps = [
        "//:runtime",
        "//:weldnn",
    ],
)

# Each, and its folder in the SDK.
BINARIES = {
    ":weldnn": "bin",
    ":libweldnn.so": "lib",
    ":libweldnn_runtime.so": "lib",
    "//api/sandbox:weldnn-helper": "lib",
    ":libweldnn_abseil.so.1": "lib/weldnn",
    ":aarch64/libweldnn_runtime.so": "aarch64/lib",
    ":aarch64/libweldnn_abseil.so.1": "aarch64/lib/weldnn",
}

genrule(
    name = "sdk",
    srcs = [
        "assemble_sdk.py",
        "bundle.py",
        ":sources",
    ] + BINARIES.keys() + glob(["templates/*"]),
    outs = ["weldnn-sdk.tar.gz"],
    cmd = "python3 -B $(location assemble_sdk.py) $@ " +
          " ".join(["$(location %s)=%s" % binary for binary in BINARIES.items()]),
)
