"""The exceptions, under ONNX Runtime's names."""


class Error(Exception):
    """The base of all the others."""


class Fail(Error):
    """Any failure that has no class of its own, such as a damaged `.weld` file."""


class InvalidArgument(Error, ValueError):
    """An input, an option or an operator's argument is wrong."""


class InvalidProtobuf(Error):
    """A model cannot be read."""


class NoSuchFile(Error):
    """A model or its weights do not exist."""


class NotImplemented(Error):
    """A model needs what WeldNN lacks."""


class RuntimeException(Error):
    """Memory, threads or disk have run out."""
