"""What `import onnxruntime` gives after `weldnn.install()`."""

from onnxruntime import capi as capi
from weldnn import *  # noqa: F403

# The release whose behaviour this follows. Programs test it for features.
__version__ = "1.32.0"


def get_version_string() -> str:
    return __version__
