alias(
    name = "weldnn",
    actual = "//api",
    visibility = ["//visibility:public"],
)
