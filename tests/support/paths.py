"""The folders that tests read."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "tests" / "corpus"
FIXTURES = ROOT / "tests" / "fixtures"
TRAPS = ROOT / "tests" / "traps"
PUBLISHED_DATA = ROOT.parent / "shared" / "data"
