"""The files that libraries are compiled from, with those of their dependencies."""

_SourcesInfo = provider("Sources and headers.", fields = ["files"])

def _collect(_target, ctx):
    own = getattr(ctx.rule.files, "srcs", []) + getattr(ctx.rule.files, "hdrs", [])
    return [_SourcesInfo(files = depset(
        [file for file in own if file.extension in ("cc", "h")],
        transitive = [dep[_SourcesInfo].files for dep in getattr(ctx.rule.attr, "deps", [])],
    ))]

_sources_aspect = aspect(implementation = _collect, attr_aspects = ["deps"])

def _sources_of(ctx):
    return [DefaultInfo(files = depset(transitive = [dep[_SourcesInfo].files for dep in ctx.attr.deps]))]

sources_of = rule(
    implementation = _sources_of,
    attrs = {"deps": attr.label_list(aspects = [_sources_aspect])},
)
