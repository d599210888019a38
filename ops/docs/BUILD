cc_library(
    name = "page",
    srcs = ["page.cc"],
    hdrs = ["page.h"],
    visibility = ["//tests/ops:__pkg__"],
    deps = ["//ops"],
)

cc_binary(
    name = "docs",
    srcs = ["main.cc"],
    deps = [":page"],
)
