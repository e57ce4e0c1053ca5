"""The example notebooks, each run from top to bottom in a kernel of its own."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

from tests.notebooks.kernel import ROOT, SECONDS, started

NOTEBOOKS = [
    ROOT / f"examples/notebooks/{name}.ipynb" for name in ("theorist", "author", "maintainer")
]
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@each_notebook
def test_it_is_stored_without_outputs(path):
    cells = json.loads(path.read_text("utf-8"))["cells"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


@pytest.mark.notebooks
@each_notebook
def test_it_runs_and_draws_one_picture(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    with started(tmp_path) as kernel:
        runner = NotebookClient(notebook, km=kernel.manager, timeout=SECONDS)
        try:
            runner.execute()
        finally:
            # An open socket would keep redialling, at times drawn from C's rand(). Later tests
            # would blame those draws on the operators that they walk.
            runner.kc.stop_channels()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 1
    assert not [output for output in outputs if "Warning" in output.get("text", "")]
    nbformat.write(notebook, tmp_path / path.name)  # It is kept with its outputs, to be looked at.
