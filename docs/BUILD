exports_files(
    glob(["*.md"]),
    visibility = [
        "//tests:__subpackages__",
        "//web:__pkg__",
    ],
)
