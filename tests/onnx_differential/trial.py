"""Runs a drawn model, at one size or at several, and judges each call."""

import copy
import functools

import numpy as np
import onnx
import opening
import subject
from draw import as_written
from elements import BOOL, I4, I8, U4, U8
from oracles import ORACLES, Oracles
from twin import twin
from verdict import Verdict, judge

DISTURBED_RUNS = 8
# Of the models, those that are called at several sizes if any can be left open.
OPEN_SHARE = 0.4


def as_stored(draft, outputs):
    """An oracle's outputs for the twin, in the types that the CLI writes."""
    stored = {BOOL: U8, U4: U8, I4: I8}
    types = [draft.value(name).dtype for name in draft.outputs]
    with np.errstate(all="ignore"):
        return [
            array.astype(stored.get(dtype, dtype))
            for array, dtype in zip(outputs, types, strict=True)
        ]


class Trial:
    """Tries models, and counts the calls at other sizes than a file's hints."""

    def __init__(self, say, only_open):
        self.oracles = Oracles()
        self.say = say
        self.only_open = only_open
        self.served = 0
        self.recompiled = 0

    def ask(self, name, draft, rng=None):
        answer = self.oracles.ask(name, *twin(draft, rng))
        is_whole = not isinstance(answer, str) and len(answer) == len(draft.outputs)
        if rng is None:
            self.say(f"{name}: {answer}")
        return as_stored(draft, answer) if is_whole else None

    def answers(self, draft):
        return {name: answer for name in ORACLES if (answer := self.ask(name, draft))}

    def is_valid(self, draft):
        return not any(
            isinstance(self.oracles.ask(name, *twin(draft)), str) for name in ORACLES
        )

    def disturbed(self, name, draft):
        # The shapes between the nodes are not those drawn, if sizes are open.
        inner = copy.copy(draft)
        inner.outputs = [node.output[0] for node in draft.nodes]
        inner.results = dict(draft.results)
        for result, array in zip(
            inner.outputs, self.ask(name, inner) or (), strict=False
        ):
            inner.results[result] = draft.value(result)._replace(shape=array.shape)
        inner.outputs = draft.outputs
        for _ in range(DISTURBED_RUNS):
            if outputs := self.ask(name, inner, draft.rng):
                yield outputs

    def try_call(self, draft, run):
        """The verdict, and the CLI's message if `run` gave no outputs."""
        self.say(*(f"{k} = {v!r}" for k, v in draft.feeds().items()))
        answers = self.answers(draft)
        try:
            actual = run(bool(answers))
        except subject.RefusedError as error:
            return Verdict.REFUSED if answers else Verdict.INVALID, str(error)
        except subject.CrashError as error:
            return Verdict.CRASHED, str(error)
        self.say(f"WeldNN: {actual}")
        # ONNX Runtime is the definition of its own operators.
        needed = 1 if all(node.domain for node in draft.nodes) else len(ORACLES)
        disturbed = self.disturbed(next(iter(answers), None), draft)
        return judge(actual, list(answers.values()), needed, lambda: disturbed), ""

    def try_model(self, draft, folder):
        """Yields the open sizes of each call, its verdict and its message."""
        sizes = []
        if draft.chance(OPEN_SHARE) or self.only_open:
            draft, sizes = opening.open_up(draft, self.is_valid)
        if self.only_open and not sizes:
            return
        model = self.write(draft)
        self.say(onnx.printer.to_text(model))
        yield from self.try_calls(draft, sizes, subject.save(model, folder), folder)

    def write(self, draft):
        return as_written(draft)

    def try_calls(self, draft, sizes, source, folder):
        if not sizes:
            yield (
                {},
                *self.try_call(
                    draft,
                    lambda _: subject.run(source, draft.feeds(), draft.outputs, folder),
                ),
            )
            return
        files = []
        for i, call in enumerate(opening.calls(draft, sizes)):
            place = folder / str(i)
            place.mkdir(exist_ok=True)
            run = functools.partial(self.run_open, call, source, files, place)
            verdict, message = self.try_call(call, run)
            yield opening.extents(call), verdict, message
            if not files:
                return

    def run_open(self, draft, source, files, folder, is_valid):
        """With the first of `files`, or else, as a session would, with a new one."""
        sizes = opening.extents(draft)
        has_zero = 0 in sizes.values()
        if files:
            try:
                outputs = subject.run(files[0], draft.feeds(), draft.outputs, folder)
            except subject.RefusedError as error:
                if not is_valid:
                    raise
                self.say(f"The first file: {error}")
            else:
                self.served += is_valid and not has_zero
                return outputs
        files.append(subject.compile_open(source, sizes, folder))
        self.recompiled += len(files) > 1 and not has_zero
        return subject.run(files[-1], draft.feeds(), draft.outputs, folder)
