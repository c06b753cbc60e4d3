"""Times the conversion of a full-size TFRecord file, which is rebuilt from the compact table.

    python benchmarks/nas_conversion.py nasbench101.npz

The records have the official layout and size. Their three runs are the mean plus made-up noise.
Peak memory is read from /proc, so it needs Linux.
"""

import base64
import json
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from lamcts.nas.spaces.nasbench101 import OPERATIONS
from lamcts.nas.tables.tfrecord import checksum

LOAD = """
import re, sys, time
from lamcts.nas import load_benchmark
began = time.process_time()
table = load_benchmark("nasbench101", sys.argv[1]).table
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e3
print(f"{time.process_time() - began:.2f} CPU s, {peak:.0f} MB at the peak,", end=" ")
print(f"{len(table.numbers):,} cells, best mean test accuracy {table.test.max():.6f}")
"""


def framed(payload):
    length = struct.pack("<Q", len(payload))
    return b"".join(part + struct.pack("<I", checksum(part)) for part in (length, payload))


def metrics(accuracy, parameters):
    fields = (0x09, 108, 0x11, 1000, 0x19, 1, 0x21, accuracy, 0x29, accuracy)
    evaluation = b"\x0a\x2d" + struct.pack("<" + "Bd" * 5, *fields)
    varint = bytes(parameters >> shift & 0x7F | (shift < 21) << 7 for shift in (0, 7, 14, 21))
    return 3 * evaluation + b"\x10" + varint + struct.pack("<Bd", 0x19, 1100)


def rebuild(arrays, file):
    names = ("num_vertices", "adjacency", "ops", "mean_test_accuracy", "trainable_parameters")
    for size, matrix, ops, mean, parameters in zip(*(arrays[n] for n in names), strict=True):
        adjacency = (matrix[:size, :size] + ord("0")).tobytes().decode()
        labels = ",".join(["input", *(OPERATIONS[op] for op in ops[: size - 2]), "output"])
        for noise in (-0.001, 0, 0.001):
            message = base64.encodebytes(metrics(mean + noise, int(parameters))).decode()
            file.write(framed(json.dumps([32 * "0", 108, adjacency, labels, message]).encode()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rebuilt.tfrecord")
        with open(path, "wb") as file:
            rebuild(np.load(sys.argv[1]), file)
        print(f"{path.stat().st_size / 2**20:.0f} MiB")
        for label, data in (("first", path), ("cached", path), ("npz", sys.argv[1])):
            print(label, end=": ", flush=True)
            environment = os.environ | {"LAMCTS_CACHE": folder}
            subprocess.run([sys.executable, "-c", LOAD, data], env=environment, check=True)
