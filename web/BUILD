genrule(
    name = "package",
    srcs = glob([
        "lib/**",
        "packaging/*.js",
        "types/*",
    ]) + [
        "package.json",
        "packaging/assemble.py",
        "//api/sandbox:weldnn-helper",
        "//docs:javascript.md",
        "//include:weldnn/weldnn_c.h",
        "//tools/sdk:bundle.py",
        "//web/addon",
    ],
    outs = ["weldnn.tgz"],
    cmd = "PYTHONPATH=tools/sdk python3 -B $(location packaging/assemble.py) $@ " +
          "$(location //web/addon) $(location //api/sandbox:weldnn-helper) " +
          "$(location //docs:javascript.md)",
    visibility = ["//visibility:public"],
)
