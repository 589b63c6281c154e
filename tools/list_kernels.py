"""Lists the kernels that a first job needs, with their argument types, so that a first run compiles them on every core.

python -m tools.list_kernels [OUT]
"""

import json
import sys
from pathlib import Path

from geostore.compiling import kernels
from geostore.methods.precompiling import LIST_PATH, Listed
from geostore.methods.precompiling.signatures import encode
from geostore.methods.warm_up import warm_up


def main() -> None:
    warm_up()
    listed = (
        Listed(kernel.py_func.__module__, kernel.py_func.__name__, list(map(encode, signature)))
        for kernel in kernels
        for signature in kernel.signatures
    )
    lines = sorted(json.dumps(each, separators=(",", ":")) + "\n" for each in listed)
    Path(sys.argv[1] if sys.argv[1:] else LIST_PATH).write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
