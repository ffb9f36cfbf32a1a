"""Print the README's test command: the one `sh` block that mentions pytest."""

import re
import sys
from pathlib import Path

readme = (Path(__file__).resolve().parents[1] / "README.md").read_text(encoding="utf-8")
blocks = re.findall(r"^```sh\n(.*?)^```$", readme, re.MULTILINE | re.DOTALL)
found = [block for block in blocks if re.search(r"\bpytest\b", block)]
if len(found) != 1:
    sys.exit(f"README.md must have exactly one `sh` block that runs pytest, and it has {len(found)}.")
print(found[0], end="")
