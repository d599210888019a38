"""Checks WeldNN against PyTorch, and prints its time over that of its peers."""

import argparse
import sys
from pathlib import Path

import catalog
import chart
import machine
import peers
import weldnn_job
from models import EXPORTERS, Model, ensure_exported
from operators import benchmark as operators
from process import BenchmarkError, build
from report import Result, machine_markdown, markdown
from timing import measure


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
        metavar="NAME[@BATCHxHEIGHTxWIDTH]",
        help="a classifier of torchvision or timm, at 1x224x224 unless told, and as"
        f" timm/NAME where both have it; or one of {' '.join(catalog.NAMED)}"
        f" (default: {' '.join(catalog.DEFAULT)})",
    )
    add(
        "--operators",
        nargs="*",
        choices=operators.NAMES,
        metavar="FAMILY",
        help="check and time single operators against ONNX Runtime, and no models"
        f" (default: {' '.join(operators.NAMES)})",
    )
    add("--threads", nargs="+", type=_positive, default=[1, 2], help="default: 1 2")
    add("--rounds", type=_positive, default=5, help="turns for each (default: 5)")
    add("--peers", nargs="*", choices=peers.NAMES, default=peers.NAMES)
    add("--exporter", choices=EXPORTERS, default=EXPORTERS[0], help="of PyTorch's two")
    add("--check-only", action="store_true", help="check the outputs, time nothing")
    add("--export-only", action="store_true", help="export the models, run nothing")
    add("--fused-only", action="store_true", help="do not time --no-fuse")
    add("--memory", action="store_true", help="show the peak memory of loading too")
    add("--chart", type=Path, metavar="FILE.svg", help="draw WeldNN / fastest peer")
    add("--cli", type=Path, help="use this weldnn binary, and build none")
    arguments = parser.parse_args()
    if arguments.models and arguments.operators is not None:
        parser.error("give models or --operators, but not both")
    timed = arguments.operators is None and not arguments.check_only
    if arguments.chart and not (timed and arguments.peers):
        parser.error("--chart needs the times of models, and of a peer")
    try:
        arguments.models = [
            Model.parse(spec, arguments.exporter)
            for spec in arguments.models or catalog.DEFAULT
        ]
    except ValueError as error:
        parser.error(str(error))
    return arguments


def _result(cli: Path, model: Model, threads: int, args: argparse.Namespace) -> Result:
    job = weldnn_job.Job(cli, model.onnx, model.inputs, threads)
    error = model.check(job.infer())
    peak = job.load_peak_bytes() if args.memory else None
    if args.check_only:
        return Result(model, threads, error, peak, None)
    timing = measure(job, model, args.peers, args.rounds, not args.fused_only)
    return Result(model, threads, error, peak, timing)


def _report(results: list[Result], args: argparse.Namespace) -> None:
    print(markdown(results))
    if not args.check_only:
        limits = machine.measure_limits(args.threads)
        print(f"\n{machine_markdown(machine.cpu_name(), limits)}")
    if args.chart:
        args.chart.write_text(chart.svg(results))


def _run_models(cli: Path, args: argparse.Namespace) -> list[str]:
    """Returns the models that failed."""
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
        _report(results, args)
    return failed


def main() -> None:
    args = _parse_arguments()
    if args.export_only:
        for model in args.models:
            ensure_exported(model)
        return
    cli = args.cli.absolute() if args.cli else build("//tools:weldnn")
    if args.operators is None:
        failed = _run_models(cli, args)
    else:
        rounds = 0 if args.check_only else args.rounds
        families = args.operators or operators.NAMES
        failed = operators.run(cli, families, args.threads, rounds)
    if failed:
        raise BenchmarkError(f"Failed, as told above: {', '.join(failed)}")


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as failure:
        sys.exit(str(failure))
