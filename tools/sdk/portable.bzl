"""Links what is shipped, so that it runs on any Linux that docs/sdk.md names."""

# In this order; see split_libstdcxx.py.
_LIBSTDCXX = [
    Label("//tools/sdk:x86_64/old_libstdcxx.so"),
    Label("//tools/sdk:x86_64/new_libstdcxx.a"),
]

def _without_shared_libraries(ctx):
    info = cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.deps])
    inputs = [
        cc_common.create_linker_input(
            owner = input.owner,
            libraries = depset(input.libraries),
            user_link_flags = [x for x in input.user_link_flags if not x.startswith(("-labsl_", "-lprotobuf"))],
            additional_inputs = depset(input.additional_inputs),
        )
        for input in info.linking_context.linker_inputs.to_list()
    ]
    linking = cc_common.create_linking_context(linker_inputs = depset(inputs))
    return [CcInfo(compilation_context = info.compilation_context, linking_context = linking)]

# Drops the toolchain's Abseil and protobuf, which the linker would prefer to static ones.
without_shared_libraries = rule(
    implementation = _without_shared_libraries,
    attrs = {"deps": attr.label_list(providers = [CcInfo])},
)

def portable_binary(
        name,
        deps = [],
        contains = ["@abseil//:for_protobuf", "@toolchain//:static_protobuf_lite"],
        linkopts = [],
        additional_linker_inputs = [],
        **options):
    """A cc_binary that needs only an old libstdc++, and `contains` static libraries."""
    without_shared_libraries(name = name + "_deps", deps = deps)
    native.cc_binary(
        name = name,
        additional_linker_inputs = additional_linker_inputs + _LIBSTDCXX,
        linkopts = linkopts + ["$(location %s)" % file for file in _LIBSTDCXX] +
                   ["-Wl,--exclude-libs=new_libstdcxx.a"],
        deps = [name + "_deps"] + contains,
        **options
    )
