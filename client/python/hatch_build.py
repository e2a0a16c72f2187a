"""Makes hullcast/messages.py whenever the package is built."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GenerateMessages(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # A source distribution has no proto/, and brings the module with it.
        if not (root / "PKG-INFO").exists():
            subprocess.run([sys.executable, root / "generate_messages.py"], check=True)
