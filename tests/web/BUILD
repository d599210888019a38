exports_files(
    ["support/elements.mjs"],
    visibility = ["//tests/wasm:__pkg__"],
)

exports_files(
    ["run.sh"],
    visibility = ["//tests/compatibility:__pkg__"],
)

[
    sh_test(
        name = name + "_test",
        srcs = ["run.sh"],
        args = [
            "$(rootpath //web:package)",
            "$(rootpath {}.test.mjs)".format(name),
        ],
        data = glob(["support/*"]) + [
            name + ".test.mjs",
            "//web:package",
        ],
        env_inherit = [
            "WELDNN_LOAD_SECONDS",
            "WELDNN_SEEDS",
            "WELDNN_SHARED",
        ],
        tags = ["addon"] + tags,
    )
    for name, tags in {
        "backend": [],
        # Its cases are outside the workspace, so it must not be cached.
        "conformance": ["external"],
        "dynamic": [],
        "idl": [],
        "isolation": [],
        "lifetime": [],
        "load": [],
        "results": [],
        "process": [],
        "session": [],
        "session_lifetime": [],
        "shape_chains": [],
        "timeline": [],
    }.items()
]
