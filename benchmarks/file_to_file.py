"""The commands that go from a file to a file or to figures, start-up included: `geocode`, `export` and `evaluate`.

python -m benchmarks.file_to_file CORPORA [--corpus wikipedia_en] [--documents 100000] [--no-peers]
"""

import argparse
from pathlib import Path

from benchmarks import villages
from benchmarks.commands import Run, run_command
from benchmarks.corpora import corpus_path, read_rows
from benchmarks.scratch_store import scratch_store
from benchmarks.service import measure_peers, write_queries
from benchmarks.tables import print_table

EVALUATED = 20_000


def middle_run(*arguments: object) -> Run:
    """The median of three, for a command that changes nothing."""
    return sorted(run_command(*arguments) for _ in range(3))[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", default="wikipedia_en")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--no-peers", action="store_true", help="leave out the baseline, which is slow")
    arguments = parser.parse_args()
    corpora, corpus, count = arguments.corpora, arguments.corpus, arguments.documents
    baseline = None if arguments.no_peers else measure_peers(corpora, corpus)["rate"]
    with scratch_store() as (client, folder):
        queries = write_queries(folder / "queries.jsonl", corpora, corpus, count)
        examples = villages.write(folder / "examples.jsonl", read_rows(corpora, corpus, "train")[:EVALUATED])
        [load] = client.add(corpus_path(corpora, corpus, "train"), collection="c")
        client.train("c")
        client.connection.execute("CHECKPOINT")
        runs = [
            ("geocode", count, run_command("geocode", queries, "-c", "c", "-o", folder / "geocoded.csv")),
            ("export", count + load.added, middle_run("export", "-c", "c", "-o", folder / "exported.csv")),
            ("evaluate", EVALUATED, middle_run("evaluate", "--train", examples)),
        ]
    rows = []
    for command, size, run in runs:
        rate = size / run.seconds
        ratio = f"{rate / baseline:.1f}x" if baseline and command == "geocode" else ""
        rows.append([f"`{command}`", f"{size:,}", f"{run.seconds:.1f}", f"{rate:,.0f}", ratio, f"{run.peak_mb:.0f}"])
    print_table(["command", "rows", "s", "rows a second", "times baseline in memory", "MB"], rows)


if __name__ == "__main__":
    main()
