"""Threads that share sessions. With WELDNN_LOAD_SECONDS they go on for that long."""

import gc
import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from generation_test import APPEND, write_counter
from numpy.testing import assert_array_equal

import weldnn
from models import FolderCase, model

ADD = model("add (float[a, m] x, float[b, m] z) => (y) { y = Add(x, z) }")
LOOP = model("""
    loop (int64 trips, float[n] x) => (y, places) {
        y = Loop(trips, "", x) <body = l (i, on, old) => (on, new) { new = Add(old, x) }>
        places = NonZero(y)
    }
""")


def noise(random, *shape):
    return random.integers(0, 9, shape).astype(np.float32)


def footprint():
    gc.collect()
    own = Path("/proc/self")
    pages = int((own / "statm").read_text().split()[1])
    threads, files = (len(list((own / x).iterdir())) for x in ("task", "fd"))
    resident = pages * os.sysconf("SC_PAGE_SIZE") >> 10
    return f"{resident} KiB resident, {threads} threads, {files} files"


class LoadTest(FolderCase):
    def setUp(self):
        super().setUp()
        write_counter(self.folder / "model.onnx")
        self.decoder = weldnn.LanguageModel(self.folder)
        self.sessions = {x: weldnn.InferenceSession(x) for x in (ADD, LOOP, APPEND)}
        self.caches = [np.zeros((2, 2, 0, 4), np.float32)] * 3

    def add(self, random):
        rows, columns = random.integers(0, 200, 2)
        x, z = (noise(random, random.choice([rows, 1]), columns) for _ in "xz")
        (y,) = self.sessions[ADD].run(None, {"x": x[::-1], "z": z})
        assert_array_equal(y, x[::-1] + z, strict=True)

    def loop(self, random):
        trips, x = random.integers(0, 9), noise(random, random.integers(0, 50))
        y, places = self.sessions[LOOP].run(None, {"trips": np.array(trips), "x": x})
        assert_array_equal(y, x * (trips + 1))
        assert_array_equal(places, x.nonzero())

    def fork(self, random):
        """Other threads may be extending the same cache."""
        past = self.caches[random.integers(3)]
        past = past[:, :, :1] if past.shape[2] > 500 else past
        new = noise(random, 2, 2, random.integers(1, 20), 4)
        expected = np.concatenate([past, new], 2)
        (present,) = self.sessions[APPEND].run(["present"], {"past": past, "new": new})
        assert_array_equal(present, expected, strict=True)
        self.caches[random.integers(3)] = present

    def generate(self, random):
        """It is left before its end."""
        prompt = random.integers(0, 8, random.integers(1, 9)).tolist()
        tokens = itertools.islice(weldnn.generate(self.decoder, prompt), 20)
        self.assertEqual(list(tokens), [(prompt[-1] + i) % 8 for i in range(1, 21)])

    def play(self, seed):
        random = np.random.default_rng(seed)
        for _ in range(200):
            random.choice([self.add, self.loop, self.fork, self.generate])(random)
        # Other threads may be in the one that this drops.
        onnx_bytes = [ADD, LOOP, APPEND][seed % 3]
        self.sessions[onnx_bytes] = weldnn.InferenceSession(onnx_bytes)

    def test_every_result_is_right(self):
        seconds = int(os.environ.get("WELDNN_LOAD_SECONDS", 0))
        start = time.monotonic()
        for first in itertools.count(step=8):
            with ThreadPoolExecutor(8) as pool:
                list(pool.map(self.play, range(first, first + 8)))
            elapsed = time.monotonic() - start
            print(f"{elapsed:.0f} s: {footprint()}", flush=True)
            if elapsed >= seconds:
                break
