"""IREE's runtime, on a module compiled for this machine's CPU."""

from iree import runtime

from accuracy import Array
from models import Model
from peers import Inference

# Workers wait for the next dispatch by spinning, as the other engines' do.
_SPIN_MICROSECONDS = 1000
# Twice what the compiler may use for a kernel.
_STACK_BYTES = 2 << 20


def load(model: Model, threads: int) -> Inference:
    runtime.flags.parse_flags(
        f"--task_topology_group_count={threads}",
        f"--task_worker_spin_us={_SPIN_MICROSECONDS}",
        f"--task_worker_stack_size={_STACK_BYTES}",
    )
    config = runtime.Config("local-sync" if threads == 1 else "local-task")
    path = model.peer_folder("iree") / "model.vmfb"
    code = runtime.VmModule.copy_buffer(config.vm_instance, path.read_bytes())
    # The function has the graph's name, beside its asynchronous twin and __init.
    (entry,) = (n for n in code.function_names if "$" not in n and n[:2] != "__")
    function = runtime.load_vm_module(code, config)[entry]
    inputs = [
        runtime.asdevicearray(config.device, array)
        for array in model.load_inputs().values()
    ]
    names = list(model.outputs)

    def infer() -> dict[str, Array]:
        results = function(*inputs)
        if len(names) == 1:
            results = [results]
        return {name: r.to_host() for name, r in zip(names, results, strict=True)}

    return infer
