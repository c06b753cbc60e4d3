import functools
import gzip
import hashlib
import json
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from lamcts.nas import load_benchmark
from lamcts.nas.tables import sources
from lamcts.nas.tables.tfrecord import checksum


def load(path=None):
    return load_benchmark("nasbench101", path)


def test_checksum_of_the_standard_vector():
    assert checksum(b"123456789") == 0xC78AB0E5


def test_records_give_a_seeded_validation_run_and_the_mean_test(record_file, cells):
    table = load(record_file)
    assert table.searched_on == "validation accuracy"
    assert table.best == pytest.approx(0.792)
    assert table.test_accuracy(cells[7]) == pytest.approx(0.471)
    assert table.parameters(cells[7]) == 8
    assert {round(table.objective(seed)(cells[7]), 3) for seed in range(20)} == {0.57, 0.571, 0.572}
    assert np.array_equal(table.objective(3).values, table.objective(3).values)


def test_the_order_of_records_changes_nothing(record_file, records):
    before = load(record_file).objective(0).values
    record_file.write_bytes(b"".join(records[::-1]))
    assert np.array_equal(load(record_file).objective(0).values, before)


def test_conversion_happens_once_unless_the_file_or_cache_changes(
    record_file, records, cache, monkeypatch
):
    conversions, read = [], sources.read_records
    monkeypatch.setattr(sources, "read_records", lambda p: conversions.append(p) or read(p))
    assert load(record_file).best == load(record_file).best
    assert len(conversions) == 1
    (stored,) = cache.iterdir()
    stored.write_bytes(stored.read_bytes()[:100])
    assert len(load(record_file).table.numbers) == 30
    record_file.write_bytes(b"".join(records[:10]))
    assert len(load(record_file).table.numbers) == 5


def test_an_unwritable_cache_costs_only_time(record_file, cache, caplog):
    cache.touch()
    assert len(load(record_file).table.numbers) == 30
    assert "LAMCTS_CACHE" in caplog.text


@pytest.mark.parametrize("offset", [3, 10, 50, -2])
@pytest.mark.parametrize("damage", ["cut short", "corrupt"])
def test_damage_names_the_record_and_leaves_no_cache(record_file, records, cache, damage, offset):
    fifth = bytearray(records[4])
    fifth[offset] ^= 1
    record_file.write_bytes(
        b"".join(records[:4]) + fifth[: offset if damage == "cut short" else None]
    )
    with pytest.raises(ValueError, match=f"small.tfrecord .* record 5 is {damage}"):
        load(record_file)
    assert not cache.exists()


@pytest.mark.parametrize(
    "payload",
    [
        b"{",
        b"[1]",
        b'["", 108, "0100", "input,output", "/w=="]',
        b'["", 108, "0100", "a,b", "CgA="]',
    ],
)
def test_records_of_something_else_are_refused(record_file, framed, payload):
    record_file.write_bytes(framed(payload))
    with pytest.raises(ValueError, match="record 1 is not a training run"):
        load(record_file)


def test_alphax_json_and_arrays_give_the_same_table(tmp_path, cells):
    accuracies = np.linspace(0.5, 0.9, len(cells))
    keys = [json.dumps({"adj_mat": cell.matrix, "node_list": cell.ops}) for cell in cells]
    (tmp_path / "nasbench_dataset").write_text(json.dumps(dict(zip(keys, accuracies, strict=True))))
    names = ["conv3x3-bn-relu", "conv1x1-bn-relu", "maxpool3x3"]
    np.savez(
        tmp_path / "table.npz",
        num_vertices=[len(cell.ops) for cell in cells],
        adjacency=[np.pad(cell.matrix, (0, 7 - len(cell.ops))) for cell in cells],
        ops=[[*map(names.index, cell.ops[1:-1]), *[-1] * 5][:5] for cell in cells],
        mean_test_accuracy=accuracies,
        trainable_parameters=np.ones(len(cells)),
    )
    for name in ("nasbench_dataset", "table.npz"):
        table = load(tmp_path / name)
        assert table.searched_on == "mean test accuracy"
        assert list(map(table.objective(0), cells)) == list(accuracies)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "it is empty"),
        (b'[{"feature": [], "acc": 1}]', "LaNAS's layout"),
        (b'{"a": 1}', "entry 1 is not a cell"),
        (b"{}", "no valid cell"),
        (b"PK\x03\x04 and no more", "not a zip file"),
    ],
)
def test_other_files_are_refused(tmp_path, content, message):
    (tmp_path / "data").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        load(tmp_path / "data")


@pytest.fixture
def server(record_file, monkeypatch):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=record_file.parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(sources, "URL", f"http://127.0.0.1:{server.server_port}/small.tfrecord")
        monkeypatch.setattr(sources, "SHA256", hashlib.sha256(record_file.read_bytes()).hexdigest())
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_download_happens_once(server, record_file):
    assert load().best == pytest.approx(0.792)
    record_file.unlink()
    assert load().best == pytest.approx(0.792)


def test_a_damaged_download_is_not_kept(server, record_file, cache):
    record_file.write_bytes(b"a captive portal's page")
    with pytest.raises(OSError, match="SHA256"):
        load()
    assert not list(cache.iterdir())


def test_offline_the_error_says_where_to_get_the_file(server):
    server.shutdown()
    server.server_close()
    with pytest.raises(OSError, match=f"Get {sources.URL} .* --data"):
        load()


CONV = "|nor_conv_3x3~0|+|none~0|nor_conv_3x3~1|+|skip_connect~0|none~1|nor_conv_3x3~2|"
POOL = CONV.replace("nor_conv_3x3", "avg_pool_3x3")
HEADER = "arch,cifar10_test,cifar10_valid_seed0,cifar10_valid_seed1"
CSV = f"{HEADER}\n{CONV},93.5,90.5,\n{POOL},70,60,61\n"


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        CSV.upper().replace("\n", "\r\n"),
        "Our results\n\n" + CSV.replace(",", ";").replace(".", ",") + ";;;\n",
        CSV.replace(",", "\t"),
        CSV.replace(HEADER, HEADER.replace("_", " ").replace("seed", "seed ").title()),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_201_table_as_people_save_it(tmp_path, text, encoding):
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(text.encode(encoding)))
    table = load_benchmark("nasbench201", tmp_path / "table.csv.gz")
    assert {table.objective(seed)(CONV) for seed in range(5)} == {0.905}
    assert (table.test_accuracy(CONV), table.test_accuracy(POOL)) == (0.935, 0.7)


def test_the_order_of_columns_does_not_change_which_run_a_seed_picks(tmp_path):
    def picked(step):
        lines = (",".join(line.split(",")[::step]) for line in CSV.splitlines())
        (tmp_path / "table.csv").write_text("\n".join(lines))
        table = load_benchmark("nasbench201", tmp_path / "table.csv")
        return [table.objective(seed)(POOL) for seed in range(5)]

    assert picked(1) == picked(-1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("70", "high", "line 3: cifar10_test is 'high'"),
        ("70", "", "line 3: .* missing"),
        ("70", "700", "700%"),
        ("avg_pool", "max_pool", "line 3: operation 'max_pool_3x3'"),
        ("avg_pool", "nor_conv", "two accuracies"),
        ("arch", "cell", "no column named arch"),
        ("cifar10_test", "test", "no column named cifar10_test"),
        ("seed1", "seed0", "two columns named cifar10_valid_seed0"),
    ],
)
def test_mistakes_in_a_201_table_are_named(tmp_path, old, new, message):
    (tmp_path / "table.csv").write_text(CSV.replace(old, new))
    with pytest.raises(ValueError, match=message):
        load_benchmark("nasbench201", tmp_path / "table.csv")


def test_the_real_tables(real_data):
    table = load(real_data / "nasbench101.npz")
    assert (len(table.table.numbers), table.best) == (423_624, 0.943175752957662)
    best = table.space.build(table.space.digits(table.table.numbers[table.table.test.argmax()]))
    assert best.hash == "02e5a0247bbdcf2860b7e96f74961594"
    small = load_benchmark("nasbench201-cifar100", real_data / "nasbench201.csv.gz")
    assert small.table.test.max() == pytest.approx(0.73513, abs=1e-5)


def test_real_records(real_data):
    one = load(real_data / "nasbench101_one_record_rebuilt.tfrecord").table
    assert (one.validation.item(), one.test.item()) == (0.3489583432674408, 0.3504607379436493)
    assert one.parameters.item() == 8_555_530
    assert load(real_data / "ecnas_first24.tfrecord").table.validation.shape == (8, 3)
