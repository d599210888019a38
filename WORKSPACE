workspace(name = "weldnn")

load("//:workspace.bzl", "weldnn_workspace")
load("//third_party:abseil.bzl", "abseil_repository")
load("//third_party:toolchain.bzl", "aarch64_repository", "version_repository")

weldnn_workspace()

aarch64_repository(name = "aarch64")

abseil_repository(name = "abseil")

version_repository(name = "version")
