"""Links what is shipped, so that it runs on any Linux that docs/sdk.md names."""

# In this order; see split_libstdcxx.py.
_LIBSTDCXX = [
    Label("//tools/sdk:x86_64/old_libstdcxx.so"),
    Label("//tools/sdk:x86_64/new_libstdcxx.a"),
]

def portable_binary(
        name,
        deps = [],
        contains = ["@abseil//:for_protobuf", "@toolchain//:static_protobuf_lite"],
        linkopts = [],
        additional_linker_inputs = [],
        **options):
    """A cc_binary that needs only an old libstdc++, and `contains` static libraries."""
    native.cc_binary(
        name = name,
        additional_linker_inputs = additional_linker_inputs + _LIBSTDCXX,
        linkopts = linkopts + ["$(location %s)" % file for file in _LIBSTDCXX] + [
            "-Wl,--exclude-libs=new_libstdcxx.a",
            # `deps` name the toolchain's shared Abseil and protobuf too. Those come
            # after the static ones, and so nothing is taken from them.
            "-Wl,--as-needed,--allow-shlib-undefined",
        ],
        deps = deps + contains,
        **options
    )
