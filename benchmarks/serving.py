"""`disrex serve` under many clients, beside `disrex extract` on the same documents. Start-up counts in neither."""

import argparse
import functools
import itertools
import json
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil

from disrex.cli.printing import table
from disrex.dataset_script.documents import read_documents
from disrex.modeling.facts import Fact
from disrex.modeling.merging import name_key

from .harness import machine, scratch
from .processes import run_disrex

_SENTENCE = "Ulm is a town in Germany."


class TimedFacts(NamedTuple):
    wall: float
    cpu: float
    facts: list[Fact]


def run_command(model: str, texts: list[str], options: list[str]) -> TimedFacts:
    """Less the cost of a run on one sentence."""
    with scratch() as folder:
        path, out, usages = folder / "text.jsonl", folder / "found.jsonl", []
        for own in ([_SENTENCE], texts):
            path.write_text("".join(json.dumps({"text": text}) + "\n" for text in own))
            usages.append(run_disrex("extract", model, "--text", f"en={path}", "--out", out, *options)[1])
        start, whole = usages
        facts = [json.loads(line) for line in out.read_bytes().splitlines()]
        return TimedFacts(whole.wall - start.wall, whole.cpu - start.cpu, facts)


def run_server(model: str, texts: list[str], options: list[str], clients: int) -> TimedFacts:
    """Each request holds one document. The clients' own CPU time is left out."""
    command = [Path(sys.executable).with_name("disrex"), "serve", model, "--port", "0", *options]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(clients) as pool:
        try:
            post = functools.partial(_post, server.stdout.readline().split()[-1])
            post(_SENTENCE)
            started, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
            facts = list(itertools.chain.from_iterable(pool.map(post, texts)))
            return TimedFacts(time.perf_counter() - started, sum(server.cpu_times()[:2]) - cpu, facts)
        finally:
            server.terminate()


def _post(url: str, text: str) -> list[Fact]:
    body = json.dumps({"text": text, "language": "en"}).encode()
    request = urllib.request.Request(f"{url}/extract", body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as answer:
        return json.load(answer)["facts"]


def _best_scores(facts: list[Fact]) -> dict[tuple[str, str, str], float]:
    """The command reports a fact once, with its best score in any document."""
    worst_first = sorted(facts, key=lambda fact: fact["score"])
    return {(name_key(f["head"], "en"), f["relation"], name_key(f["tail"], "en")): f["score"] for f in worst_first}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("model", help="a trained model that finds its own entities")
    parser.add_argument("text", type=Path, help="a file of English documents")
    parser.add_argument("--documents", type=int, default=500, help="at most so many are read")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--precision", default="auto")
    args = parser.parse_args()

    texts = [document.text for document in itertools.islice(read_documents(args.text), args.documents)]
    options = ["--precision", args.precision]
    command = run_command(args.model, texts, options)
    server = run_server(args.model, texts, options, args.clients)
    rows = [
        [f"{len(texts):,} documents", "seconds", "CPU-seconds"],
        ["the command", command.wall, command.cpu],
        [f"the server, with {args.clients} clients", server.wall, server.cpu],
        ["its share of the command's throughput", command.wall / server.wall, command.cpu / server.cpu],
    ]
    wanted, served = _best_scores(command.facts), _best_scores(server.facts)
    same = sum(served.get(fact) == score for fact, score in wanted.items())
    print(f"{machine()}\n{table(rows)}")
    print(
        f"Of {len(wanted | served):,} facts, both found {len(wanted.keys() & served):,}, and {same:,} score the same."
    )


if __name__ == "__main__":
    main()
