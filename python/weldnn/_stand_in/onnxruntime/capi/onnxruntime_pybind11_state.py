from weldnn import *  # noqa: F403
from weldnn.errors import *  # noqa: F403
from weldnn.errors import Error

# WeldNN never raises these, but programs catch them.
DeviceReset = type("DeviceReset", (Error,), {})
EngineError = type("EngineError", (Error,), {})
EPFail = type("EPFail", (Error,), {})
InvalidGraph = type("InvalidGraph", (Error,), {})
ModelLoadCanceled = type("ModelLoadCanceled", (Error,), {})
ModelLoaded = type("ModelLoaded", (Error,), {})
ModelRequiresCompilation = type("ModelRequiresCompilation", (Error,), {})
NoModel = type("NoModel", (Error,), {})
NotFound = type("NotFound", (Error,), {})
