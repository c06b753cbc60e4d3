"""The CPU time of working with long journals in 20 dimensions.

python benchmarks/journal.py [--method lamcts]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import lamcts

BOUNDS = [(0, 1)] * 20


def write_journal(path: Path, trials: int) -> None:
    lamcts.Study(BOUNDS, seed=0, journal=path).close()
    with path.open("a") as file:
        for number, x in enumerate(np.random.default_rng(0).random((trials, len(BOUNDS)))):
            value = float(np.sum((x - 0.3) ** 2))
            print(json.dumps({"event": "ask", "trial": number, "x": x.tolist()}), file=file)
            print(json.dumps({"event": "tell", "trial": number, "values": [value]}), file=file)


def command_seconds(*arguments: object) -> float:
    before = os.times()
    command = [sys.executable, "-m", "lamcts", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="lamcts", help="for reopening")
    method = parser.parse_args().method
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder) / "short.jsonl", Path(folder) / "long.jsonl"
        write_journal(short, 1000)
        write_journal(long, 50_000)
        print(f"lamcts ask, 1,000 trials        {command_seconds('ask', short):5.1f} s")
        print(f"lamcts report, 50,000 trials    {command_seconds('report', long):5.1f} s")
        began = time.process_time()
        with lamcts.Study(BOUNDS, method=method, journal=long) as study:
            study.ask()
        print(f"Study and ask, 50,000 trials    {time.process_time() - began:5.1f} s")


if __name__ == "__main__":
    main()
