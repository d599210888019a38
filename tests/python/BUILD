sh_test(
    name = "package_test",
    srcs = ["package_test.sh"],
    args = ["$(rootpath //python:wheel)"],
    data = glob(["*_test.py"]) + [
        "models.py",
        "//python:wheel",
    ],
    env_inherit = ["WELDNN_LOAD_SECONDS"],
    tags = ["addon"],
)
