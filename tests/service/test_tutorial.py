import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_command_of_the_tutorial_runs(client, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.DOTALL))
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    run = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=os.environ | path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    rows = list(csv.DictReader((tmp_path / "located.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert {"given", "predicted"} <= {row["geo_source"] for row in rows}
    assert "id,title,radius_km" in run.stdout
    assert (tmp_path / "notes.gpkg").exists()
