"""Runs every benchmark in turn, and prints their tables.

python -m benchmarks CORPORA
"""

import subprocess
import sys

ON_CORPORA = ("accuracy", "service", "file_to_file", "incremental", "serving", "methods", "mentions", "stored_mentions")
SYNTHETIC = ("interfaces", "scale", "files", "sql", "packs", "faults", "memory")

if len(sys.argv) != 2:
    sys.exit(__doc__)
for name in (*ON_CORPORA, *SYNTHETIC):
    print(f"## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:] * (name in ON_CORPORA)], check=True)
