"""Three processes on a mixed queue, killed at random, while others write to the queue.

The other writers take turns among themselves, as they would have to, but take none of our locks.
CLLUCAS_SOAK_KILLS sets the length."""

import hashlib
import itertools
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import (
    aid,
    cert_hash,
    ll_residue,
    packed,
    primes,
    proof_holds,
    prp_residue,
    seeded_random,
    wait_until,
)

KILLS = int(os.environ.get("CLLUCAS_SOAK_KILLS", "100"))
LONGEST_QUEUE = 60
EXPONENTS = [
    p for p in primes(300, 1300) if p not in (1009, 1087)
]  # a factor would end their tests
CERT_EXPONENTS = primes(200, 20000)
COFACTORS = [(1063, 1485761479), (1103, 2207), (1009, 3454817)]
FACTORING_LINES = [
    ("Pminus1={},1,2,1009,-1,16,2e5\n", "3454817"),
    ('B1=257,B2=9719;PRP={},1,2,1087,-1,20,1,"10722169"\n', "2144921195591"),
]
EASILY_FACTORED = [p for p in primes(1300, 60000) if pow(2, p, 2 * p + 1) == 1]


class Writers:
    def __init__(self, folder):
        self.folder = folder
        self.queue = folder / "worktodo.txt"
        self.queue.touch()
        self.turn = threading.Lock()
        self.numbers = itertools.count(1)
        self.cert_exponents = iter(CERT_EXPONENTS)
        self.easily_factored = iter(EASILY_FACTORED)
        self.answers = {}

    def new_line(self, rng):
        name, p, kind = aid(next(self.numbers)), rng.choice(EXPONENTS), rng.randrange(10)
        if kind == 0 and (q := next(self.cert_exponents, None)):
            (self.folder / f"M{q}.cert").write_bytes(packed(3**100, q))
            self.answers[name] = ("sha3-hash", lambda: cert_hash(3**100, 50, q))
            return f"Cert={name},1,2,{q},-1,50\n"
        if kind == 9:
            line, factor = rng.choice(FACTORING_LINES)
            if rng.randrange(3) == 0 and (q := next(self.easily_factored, None)):
                line, factor = f"B1=2,B2=50;Test={{}},{q},20,0\n", str(2 * q + 1)
            self.answers[name] = ("factors", lambda: factor)
            return line.format(name)
        if kind < 4:
            p, factor = rng.choice(COFACTORS) if kind == 1 else (p, None)
            self.answers[name] = ("res64", lambda: prp_residue(p))
            return f"PRP={name},1,2,{p},-1" + (f',"{factor}"\n' if factor else "\n")
        self.answers[name] = ("res64", lambda: ll_residue(p))
        return f"Test={name},{p}\n"

    def write_slowly(self, file, text, rng):
        cuts = sorted([0, len(text), *rng.choices(range(len(text)), k=2)])
        for start, end in itertools.pairwise(cuts):
            file.write(text[start:end].encode())
            time.sleep(rng.uniform(0, 0.01))

    def append(self, rng):
        with self.turn, self.queue.open("ab", buffering=0) as file:
            self.write_slowly(file, self.new_line(rng) + self.new_line(rng), rng)

    def drop_add_file(self, rng):
        with (self.folder / "worktodo.add").open("ab", buffering=0) as file:
            self.write_slowly(file, self.new_line(rng) + self.new_line(rng), rng)

    def save_in_place(self, rng):
        with self.turn:
            text = self.queue.read_text() + self.new_line(rng)
            time.sleep(rng.uniform(0, 0.01))
            with self.queue.open("wb", buffering=0) as file:
                self.write_slowly(file, text, rng)

    def save_by_rename(self, rng):
        with self.turn:
            (self.folder / "edited").write_text(self.queue.read_text() + self.new_line(rng))
            time.sleep(rng.uniform(0, 0.01))
            (self.folder / "edited").replace(self.queue)

    def keep_doing(self, action, seed, done):
        rng = random.Random(seed)
        while not done.wait(rng.uniform(0, 0.2)):
            if len(self.queue.read_text().splitlines()) < LONGEST_QUEUE:
                action(rng)


def serve_and_kill(folder, rng):
    def start():
        return folder.start(*rng.choice([[], [], ["--daemon"]]), "-c", 200)

    processes, kills = [start() for _ in range(3)], 0
    while kills < KILLS:
        time.sleep(rng.uniform(0, 0.15))
        victim = rng.randrange(3)
        kills += processes[victim].poll() is None
        processes[victim].kill()
        assert processes[victim].wait() in (0, -9), processes[victim].said()
        processes[victim] = start()


@pytest.mark.slow
def test_no_job_is_lost_doubled_or_wrong(folder):
    rng, writers, done = seeded_random(), Writers(folder), threading.Event()
    actions = [writers.append, writers.drop_add_file, writers.save_in_place, writers.save_by_rename]
    with ThreadPoolExecutor(len(actions)) as pool:
        running = [pool.submit(writers.keep_doing, a, rng.random(), done) for a in actions]
        try:
            serve_and_kill(folder, rng)
        finally:
            done.set()
    assert [future.result() for future in running] == [None] * len(actions)
    folder.end_processes()
    wait_until(lambda: not any(worker["alive"] for worker in folder.status()["workers"]))
    folder.run()

    results = folder.results()
    print(f"{KILLS} kills, {len(results)} jobs")
    assert len(results) > KILLS // 2
    assert Counter(result.get("aid") for result in results) == Counter(list(writers.answers))
    for result in results:
        key, answer = writers.answers[result["aid"]]
        if key == "factors":
            assert result[key][0] == answer()
            continue
        is_prime = result.get("status") == "P" and "known-factors" not in result
        assert int(answer(), 16) <= 1 if is_prime else result[key].lower() == answer()

    proofs = [file.read_bytes() for file in folder.path.glob("proof/*.proof")]
    assert all(map(proof_holds, proofs))
    reported = {result["proof"]["md5"] for result in results if result["worktype"] == "PRP-3"}
    assert reported == {hashlib.md5(proof).hexdigest() for proof in proofs}
    assert folder.lines() == []
    assert "is not" not in (folder / "cllucas.log").read_text().replace("is not run again", "")
    left = [
        name for name in folder.names() if not name.startswith("proof/") and "prime-" not in name
    ]
    assert left == ["cllucas.log", "results.txt", "worktodo.txt"]
