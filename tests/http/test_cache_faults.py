"""Whatever happens to the cache's file, the server answers, and with the right bytes."""

import contextlib
import http.client
import itertools
import os
import random
import resource
import shutil
import sqlite3
import subprocess
import time

import pytest
from harness import HIT, MISS, NO_CACHE, cache_status, send
from probes import await_metric, metric

from support.daemons import wait_until
from support.server import GRAFTD, PATIENCE

PADDING = 20_000
ROOM = 200_000  # for each file, on a disk that is nearly full


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache.db"


@pytest.fixture
def filled(start, path):
    """A closed cache that holds models 0 to 3."""
    server = start("--db", path)
    for number in range(4):
        send(server, number, PADDING)
    server.stop()
    return path


def execute(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def statuses(server, padding=PADDING):
    return [cache_status(server, number, padding) for number in range(4)]


def assert_stores_again(start, server, path):
    def stored_one(numbers=itertools.count(100)):  # noqa: B008
        send(server, next(numbers))
        return metric(server, "cache_writable", tier="sqlite")

    wait_until(stored_one, "the file to be writable")
    send(server, 99)
    server.stop()
    assert cache_status(start("--db", path), 99) == HIT


@pytest.mark.parametrize("kills", [5, pytest.param(50, marks=pytest.mark.full)])
def test_kills_in_mid_write(start, path, background, kills):
    def write_until_killed(server, numbers, sent):
        with contextlib.suppress(OSError, http.client.HTTPException):
            for number in numbers:
                sent.append(number)
                send(server, number, 10 * PADDING)

    numbers, chance, hits = itertools.count(), random.Random(14), 0
    log = path.with_name("cache.db-wal")
    server = start("--db", path, "--cache-size", "4M")
    for _ in range(kills):
        sent = []
        writers = [background(write_until_killed, server, numbers, sent) for _ in range(2)]
        wait_until(lambda sent=sent: len(sent) > 5, "writing to begin")
        # The log grows, or is written over, only during a transaction.
        written = log.stat().st_mtime_ns
        while log.stat().st_mtime_ns == written:
            time.sleep(chance.random() / 10_000)
        server.process.kill()
        server.process.wait()
        for writer in writers:
            writer.result()
        server = start("--db", path, "--cache-size", "4M")
        for number in sent[-8:]:
            served = send(server, number, 10 * PADDING)
            assert served.body == send(server, number, 10 * PADDING, NO_CACHE).body
            hits += served.headers["Cache-Status"] == HIT
        assert metric(server, "cache_errors_total") == 0
    assert hits > 0


def limit_files(server, size):
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_full_disk(start, path):
    server = start("--db", path)
    limit_files(server, ROOM)
    # Each is too large by itself, so it does not matter which of them share a commit.
    assert statuses(server, ROOM) == [MISS] * 4
    await_metric(server, "cache_writable", 0, tier="sqlite")
    assert statuses(server, ROOM) == [HIT] * 4
    assert server.get("/readyz").status == 200
    wait_until(lambda: "kept in memory only" in server.log)
    limit_files(server, resource.RLIM_INFINITY)
    assert_stores_again(start, server, path)


def test_a_hit_does_not_hide_a_full_disk(start, filled):
    def last_use():
        with contextlib.closing(sqlite3.connect(filled)) as database:
            return database.execute("SELECT max(used) FROM uses").fetchone()

    server = start("--db", filled)
    limit_files(server, ROOM)
    assert cache_status(server, 9, ROOM) == MISS
    await_metric(server, "cache_writable", 0, tier="sqlite")
    # The time of a use still fits. When the second is in the file, the first has been reported.
    for _ in range(2):
        before = last_use()
        assert cache_status(server, 0, PADDING) == HIT
        wait_until(lambda before=before: last_use() > before, "the use to be written")
    assert metric(server, "cache_writable", tier="sqlite") == 0
    assert cache_status(server, 10, ROOM) == MISS
    server.stop()
    assert server.log.count("kept in memory only") == 1


def test_a_log_that_cannot_grow_is_used_again(start, path):
    # The file itself always fits, and each result that it takes soon evicts another.
    server, numbers = start("--db", path, "--cache-size", "16K"), itertools.count()

    def after_a_miss(name):
        send(server, next(numbers))
        return metric(server, name, tier="sqlite")

    limit_files(server, ROOM)
    wait_until(lambda: after_a_miss("cache_errors_total"), "the log to fill")
    evicted = after_a_miss("cache_evictions_total")
    wait_until(lambda: after_a_miss("cache_evictions_total") > evicted + 20, "more to be stored")


def test_a_read_only_file_is_still_read(start, filled):
    filled.chmod(0o400)
    before = filled.read_bytes()
    # Root would write it anyway.
    wrapper = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    server = start("--db", filled, wrapper=wrapper)
    assert statuses(server) == [HIT] * 4
    assert [cache_status(server, 9), cache_status(server, 9)] == [MISS, HIT]
    server.stop()
    assert "Permission denied" in server.log
    assert filled.read_bytes() == before


def test_a_missing_folder_is_used_once_it_appears(start, tmp_path):
    path = tmp_path / "later" / "cache.db"
    server = start("--db", path)
    assert cache_status(server) == MISS
    wait_until(lambda: "No such file or directory" in server.log)
    path.parent.mkdir()
    assert_stores_again(start, server, path)


def test_a_file_deleted_in_use_is_made_again(start, filled):
    server = start("--db", filled)
    filled.unlink()
    wait_until(filled.exists, "a new file")
    assert_stores_again(start, server, filled)


def overwrite(data, start, replacement):
    return data[:start] + replacement + data[start + len(replacement) :]


DAMAGE = {
    "header": lambda data: overwrite(data, 0, b"\xff" * 100),
    "truncated": lambda data: data[: len(data) // 2],
    "index pages": lambda data: overwrite(data, 8192, random.Random(1).randbytes(6 * 4096)),
    "stored text": lambda data: data.replace(b"GELU", b"SELU"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_corrupt_file_is_set_aside(start, filled, damage):
    filled.write_bytes(damage(filled.read_bytes()))
    server = start("--db", filled)
    assert MISS in statuses(server)
    wait_until(filled.with_name("cache.db.corrupt").exists, "the file to be set aside")
    assert_stores_again(start, server, filled)


@pytest.mark.parametrize(
    "mix_up",
    [
        "UPDATE aliases SET result = result % 4 + 1",
        "DELETE FROM aliases; UPDATE results SET entry = (SELECT entry FROM results WHERE id = 1)",
    ],
)
def test_an_intact_result_under_the_wrong_name_is_not_served(start, filled, mix_up):
    execute(filled, mix_up)
    server = start("--db", filled)
    statuses(server)
    assert metric(server, "cache_errors_total", tier="sqlite") > 0


def test_a_second_process_reads_and_then_takes_over(start, filled):
    first = start("--db", filled)
    second = start("--db", filled)
    assert statuses(second) == [HIT] * 4
    assert metric(second, "cache_writable", tier="sqlite") == 0
    assert cache_status(second, 8) == MISS
    assert cache_status(first, 9) == MISS
    await_metric(first, "cache_entries", 5, tier="sqlite")
    assert cache_status(second, 9) == HIT
    first.stop()
    assert_stores_again(start, second, filled)


def test_another_program_that_holds_a_lock_delays_no_request(start, filled):
    server = start("--db", filled)
    with contextlib.closing(sqlite3.connect(filled)) as database:
        database.execute("BEGIN IMMEDIATE")
        assert statuses(server) == [HIT] * 4
        assert [cache_status(server, 9), cache_status(server, 9)] == [MISS, HIT]
        await_metric(server, "cache_writable", 0, tier="sqlite")
    assert_stores_again(start, server, filled)


def assert_refused_untouched(path, cause):
    def contents():
        return {f.name: f.read_bytes() for f in path.parent.iterdir() if f.suffix != ".db-shm"}

    before = contents()
    command = [GRAFTD, "--listen", "127.0.0.1:0", "--db", path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 1
    assert cause in result.stderr
    assert contents() == before


def test_a_newer_file_is_refused_untouched(filled):
    execute(filled, "PRAGMA user_version = 2")
    assert_refused_untouched(filled, "newer release")


def test_a_newer_file_with_an_unmerged_log_is_refused_untouched(filled, tmp_path_factory):
    crashed = tmp_path_factory.mktemp("crashed")
    with contextlib.closing(sqlite3.connect(filled)) as database:
        database.execute("PRAGMA user_version = 2")
        shutil.copytree(filled.parent, crashed, dirs_exist_ok=True)
    assert_refused_untouched(crashed / filled.name, "newer release")


def test_another_programs_database_is_refused_untouched(path):
    execute(path, "CREATE TABLE customers (name)")
    assert_refused_untouched(path, "another program")
