import base64
import json
import struct
from pathlib import Path

import numpy as np
import pytest

from lamcts.nas import NasBench101
from lamcts.nas.tables.tfrecord import checksum


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LAMCTS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).parents[3] / "shared/data"
    if not folder.is_dir():
        pytest.skip("the real tables are absent")
    return folder


@pytest.fixture(scope="session")
def cells():
    space = NasBench101()
    return [space.build(code) for code in space.draw(30, np.random.default_rng(0))]


@pytest.fixture(scope="session")
def framed():
    def frame(payload):
        length = struct.pack("<Q", len(payload))
        return b"".join(part + struct.pack("<I", checksum(part)) for part in (length, payload))

    return frame


@pytest.fixture(scope="session")
def records(cells, framed):
    """Run r of cell i has validation accuracy 0.5 + i/100 + r/1000, and 0.1 less on the test."""

    def record(i, run, epochs):
        accuracy = (0.5 + i / 100 + run / 1000) if epochs == 108 else 0.2
        evaluations = [
            b"\x0a\x12\x21" + struct.pack("<d", value) + b"\x29" + struct.pack("<d", value - 0.1)
            for value in (0.1, 0.15, accuracy)
        ]
        message = base64.encodebytes(b"".join(evaluations) + bytes([0x10, i + 1])).decode()
        cell = cells[i]
        adjacency = "".join(map(str, np.ravel(cell.matrix)))
        fields = [cell.hash, epochs, adjacency, ",".join(cell.ops), message]
        return framed(json.dumps(fields).encode())

    return [record(i, run, epochs) for run in range(3) for i in range(30) for epochs in (4, 108)]


@pytest.fixture
def record_file(tmp_path, records):
    path = tmp_path / "small.tfrecord"
    path.write_bytes(b"".join(records))
    return path
