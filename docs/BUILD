exports_files(
    glob(["*.md"]),
    visibility = [
        "//python:__pkg__",
        "//tests:__subpackages__",
        "//web:__pkg__",
    ],
)
