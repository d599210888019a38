"""Cross-compiles for AArch64 Linux, with the toolchain's clang.

Only the runtime and a test's driver are built so, which does not earn a whole
C++ toolchain.
"""

load("@aarch64//:prefix.bzl", "PREFIX")

AARCH64_FLAGS = [
    "--no-default-config",
    "--target=aarch64-conda-linux-gnu",
    "--sysroot=%s/aarch64-conda-linux-gnu/sysroot" % PREFIX,
    "--gcc-toolchain=" + PREFIX,
    "-fPIC",
]

_ATTRIBUTES = {
    "copts": attr.string_list(),
    "out": attr.output(mandatory = True),
    "srcs": attr.label_list(allow_files = True),
}

def _compile(ctx):
    headers = [file for file in ctx.files.srcs if file.extension == "h"]
    objects = []
    for source in [file for file in ctx.files.srcs if file.extension == "cc"]:
        name = source.short_path.removeprefix("../")
        objects.append(ctx.actions.declare_file("_aarch64/%s/%s.o" % (ctx.label.name, name)))
        ctx.actions.run_shell(
            # The host's headers come last, for the libraries that are only those.
            command = 'clang++ "$@" -idirafter "$(dirname "$(command -v clang++)")/../include"',
            arguments = AARCH64_FLAGS + ["-std=c++20", "-O2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"] +
                        ["-isystem" + PREFIX + "/include"] +
                        ["-iquote" + folder for folder in [".", "include", ctx.bin_dir.path]] +
                        ctx.attr.copts + ["-c", source.path, "-o", objects[-1].path],
            inputs = [source] + headers,
            outputs = [objects[-1]],
            use_default_shell_env = True,
            progress_message = "Compiling %{input} for AArch64",
        )
    return objects

def _aarch64_archive(ctx):
    objects = _compile(ctx)
    ctx.actions.run_shell(
        command = 'llvm-ar qcs "$@"',
        arguments = [file.path for file in [ctx.outputs.out] + objects],
        inputs = objects,
        outputs = [ctx.outputs.out],
        use_default_shell_env = True,
    )

aarch64_archive = rule(implementation = _aarch64_archive, attrs = _ATTRIBUTES)

def _aarch64_binary(ctx):
    linked = _compile(ctx) + ctx.files.libraries
    ctx.actions.run_shell(
        command = 'clang++ "$@"',
        arguments = AARCH64_FLAGS + ["-fuse-ld=lld", "-pthread", "-Wl,--as-needed", "-o", ctx.outputs.out.path] +
                    [ctx.expand_location(flag, ctx.attr.srcs) for flag in ctx.attr.linkopts] +
                    [file.path for file in linked],
        inputs = linked + [file for file in ctx.files.srcs if file.extension == "map"],
        outputs = [ctx.outputs.out],
        use_default_shell_env = True,
    )

aarch64_binary = rule(
    implementation = _aarch64_binary,
    attrs = _ATTRIBUTES | {
        "libraries": attr.label_list(allow_files = [".a", ".so"]),
        "linkopts": attr.string_list(),
    },
)
