"""Runs every benchmark in turn, and prints their tables. `borders` and `network` need more, and are run by themselves.

python -m benchmarks DATA
"""

import subprocess
import sys
import tempfile
from pathlib import Path

ON_CORPORA = ("accuracy", "service", "file_to_file", "incremental", "serving", "methods", "mentions", "stored_mentions")
SYNTHETIC = ("interfaces", "scale", "files", "sql", "packs", "faults", "memory")

data = Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
with tempfile.TemporaryDirectory() as answers:
    runs = {
        "cross_validation": [data / "corpora", answers, "ranked", "svm", "baseline"],
        "short_texts": [data],
        "localities": [data / "localities", "--places", data / "gazetteers/wikipedia_places.txt.gz"],
        **dict.fromkeys(ON_CORPORA, (data / "corpora",)),
        **dict.fromkeys(SYNTHETIC, ()),
    }
    for name, arguments in runs.items():
        print(f"## {name}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)
