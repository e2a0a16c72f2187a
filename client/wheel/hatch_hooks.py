"""Builds the package with the engine and both programs in it, for the top pyproject.toml."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface


class ClientMetadata(MetadataHookInterface):
    """Takes the fields that are marked dynamic from the client's own pyproject.toml."""

    def update(self, metadata: dict[str, Any]) -> None:
        text = Path(self.root, "client/python/pyproject.toml").read_text("utf-8")
        client = tomllib.loads(text)["project"]
        metadata.update({field: client[field] for field in metadata["dynamic"]})


class Compile(BuildHookInterface):  # type: ignore[type-arg]
    """Compiles in build/, as `./dev build` does, so that neither repeats the other's work."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("the engine has no editable install; see docs/installing.md")
        stage = Path(self.root, "build/wheel-stage")
        shutil.rmtree(stage, ignore_errors=True)
        jobs = os.environ.get("JOBS", str(len(os.sched_getaffinity(0))))
        try:
            self._run("cmake", "-S.", "-Bbuild", "-GNinja", "-DHULLCAST_BUILD_TESTS=OFF")
            self._run(
                "ninja", "-Cbuild", f"-j{jobs}", "hullcast_python", "hullcast-server", "hullcast"
            )
        except (FileNotFoundError, subprocess.CalledProcessError) as error:
            raise RuntimeError(
                f"Hullcast did not compile: {error}\n"
                "`./dev setup`, in a checkout, installs the Debian packages that it needs."
            ) from None
        for component, prefix in (("wheel", stage), ("programs", stage / "hullcast_programs")):
            self._run(
                "cmake",
                "--install",
                "build",
                "--strip",
                "--component",
                component,
                "--prefix",
                prefix,
            )
        self._run(sys.executable, "client/python/generate_messages.py")

        files = (path for path in stage.rglob("*") if path.is_file())
        build_data["force_include"].update(
            {str(path): str(path.relative_to(stage)) for path in files}
        )
        build_data["pure_python"] = False
        # The module keeps to the stable ABI of Python 3.11.
        build_data["tag"] = f"cp311-abi3-linux_{os.uname().machine}"

    def _run(self, *command: str | Path) -> None:
        subprocess.run(command, cwd=self.root, check=True)
