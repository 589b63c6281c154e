import subprocess
import sys

from geostore import config
from geostore.methods.precompiling import LIST_PATH, listed_kernels
from geostore.methods.precompiling.signatures import decode
from geostore.methods.warm_up import warm_up


def test_the_list_of_kernels_is_current(tmp_path):
    subprocess.run([sys.executable, "-m", "tools.list_kernels", tmp_path / "now"], cwd=config.INSTALL_ROOT, check=True)
    is_current = (tmp_path / "now").read_text() == LIST_PATH.read_text()
    assert is_current, "A kernel's arguments have changed: run `python -m tools.list_kernels`."


def test_each_kernel_is_compiled_beforehand_for_the_one_signature_that_it_is_called_with():
    warm_up()
    assert len({(each.module, each.name) for each in listed_kernels()}) == len(listed_kernels()) > 0
    for each in listed_kernels():
        assert tuple(map(decode, each.arguments)) in each.kernel().signatures, each.name
        assert not each.is_missing()
