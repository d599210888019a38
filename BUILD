package(default_visibility = ["//visibility:public"])

# All of WeldNN, for C and C++.
cc_library(
    name = "weldnn",
    deps = [
        "//api/c",
        "//include:c",
        "//include:cpp",
    ],
)

# What loads and runs .weld files, with no LLVM.
cc_library(
    name = "runtime",
    deps = [
        "//api/c:runtime",
        "//include:c",
        "//include:runtime",
    ],
)

# For IsolationOptions::helper, in a program that links :weldnn.
alias(
    name = "helper",
    actual = "//api/sandbox:static_helper",
)

alias(
    name = "sdk",
    actual = "//tools/sdk",
)

exports_files(
    ["README.md"],
    visibility = ["//tests/examples:__pkg__"],
)
