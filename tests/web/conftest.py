import pytest

from fminimax.control.engine_choice import EngineChoice
from fminimax.web import analysis


@pytest.fixture(autouse=True)
def in_python(monkeypatch):
    """Compiling is tested elsewhere, and would take most of the time here."""
    solve, adviser = analysis.solve_within, analysis.Adviser
    monkeypatch.setattr(analysis, "solve_within", lambda *given: solve(*given[:4], EngineChoice("python"), None))
    monkeypatch.setattr(analysis, "Adviser", lambda game, **options: adviser(game, engine="python", **options))
