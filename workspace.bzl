"""What a workspace that depends on WeldNN needs; see docs/sdk.md."""

load("//third_party:toolchain.bzl", "stand_in_repository", "toolchain_repository")

def weldnn_workspace():
    """Defines @toolchain, and lets Bazel work with no network."""

    # Bazel's built-in rules load these three from the network unless they exist.
    for name in ["bazel_skylib", "rules_cc", "rules_python"]:
        if not native.existing_rule(name):
            stand_in_repository(name = name, folder = name)
    toolchain_repository(name = "toolchain")
