"""Runs the notebook of four uses. It takes half a minute, so plain `pytest` leaves it out."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

CLAIMS = """
rmse = {name: np.sqrt(np.mean(error**2)) for name, error in errors.items()}
assert rmse["RBM"] < 0.9 * rmse["Film and viewer means"]
assert model.visible_ == "gaussian" and model.score(others) > bell_curves + 2
assert np.mean(restored.round() != clean) < 0.09
assert result.loc[4000].min() > 0.88
assert abs(result["Pre-trained"] - result["Random start"]).max() < 0.05
"""


def test_it_runs_and_what_it_says_holds(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[1] / "docs/notebooks/uses.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS))
    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)
