workspace(name = "weldnn")

load("//third_party:toolchain.bzl", "toolchain_repository")

# Bazel's built-in rules load these three from the network unless they exist.
local_repository(
    name = "rules_cc",
    path = "third_party/stand_ins/rules_cc",
)

local_repository(
    name = "bazel_skylib",
    path = "third_party/stand_ins/bazel_skylib",
)

local_repository(
    name = "rules_python",
    path = "third_party/stand_ins/rules_python",
)

toolchain_repository(name = "toolchain")
