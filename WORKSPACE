workspace(name = "weldnn")

load("//:workspace.bzl", "weldnn_workspace")
load("//third_party:toolchain.bzl", "aarch64_repository")

weldnn_workspace()

aarch64_repository(name = "aarch64")
