"""Checks WeldNN against PyTorch, and prints its time over that of its peers."""

import argparse
import sys
from pathlib import Path

import peers
import weldnn
from accuracy import check_output
from models import EXPORTERS, Model, ensure_exported
from process import BenchmarkError
from report import Result, markdown
from timing import measure

_MODELS = ["resnet18", "resnet50", "densenet121", "mobilenet_v2"]


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/benchmark/run", description=__doc__)
    add = parser.add_argument
    add(
        "models",
        nargs="*",
        default=_MODELS,
        metavar="NAME[@BATCHxHEIGHTxWIDTH]",
        help="a classifier of torchvision or timm; timm/NAME where both have it"
        f" (default: {' '.join(_MODELS)}, at 1x224x224)",
    )
    add("--threads", nargs="+", type=_positive, default=[1, 2], help="default: 1 2")
    add("--rounds", type=_positive, default=5, help="turns for each (default: 5)")
    add("--peers", nargs="*", choices=peers.NAMES, default=peers.NAMES)
    add("--exporter", choices=EXPORTERS, default=EXPORTERS[0], help="of PyTorch's two")
    add("--check-only", action="store_true", help="check the outputs, time nothing")
    add("--fused-only", action="store_true", help="do not time --no-fuse")
    add("--cli", type=Path, help="use this weldnn binary, and build none")
    arguments = parser.parse_args()
    try:
        arguments.models = [
            Model.parse(spec, arguments.exporter) for spec in arguments.models
        ]
    except ValueError as error:
        parser.error(str(error))
    return arguments


def _result(cli: Path, model: Model, threads: int, args: argparse.Namespace) -> Result:
    error = check_output(model, weldnn.infer(cli, model, threads))
    if args.check_only:
        return Result(model, threads, error, None)
    timing = measure(cli, model, threads, args.peers, args.rounds, not args.fused_only)
    return Result(model, threads, error, timing)


def main() -> None:
    args = _parse_arguments()
    cli = args.cli.absolute() if args.cli else weldnn.build()
    results = []
    failed = []
    for model in args.models:
        try:
            ensure_exported(model)
            for threads in args.threads:
                results.append(_result(cli, model, threads, args))
        except BenchmarkError as error:
            print(f"{model}: {error}", file=sys.stderr)
            failed.append(str(model))
    if results:
        print(markdown(results))
    if failed:
        raise BenchmarkError(f"Failed, as told above: {', '.join(failed)}")


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as failure:
        sys.exit(str(failure))
