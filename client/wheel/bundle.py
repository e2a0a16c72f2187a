"""Usage: bundle.py FOLDER

Builds the wheel into FOLDER, with the shared libraries that it needs and their licence notices.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The Debian source packages that may be bundled, and the licence under which we pass on each
# library. A package's own notice also covers its tools, tests and packaging, some of which are
# under the GPL, so only reading it can tell. Add none whose library is.
LICENCES = {
    "abseil": "Apache-2.0",
    "assimp": "BSD-3-Clause AND BSD-2-Clause AND BSL-1.0 AND MIT",
    "boost": "BSL-1.0",
    "bzip2": "bzip2-1.0.6",
    "c-ares": "MIT",
    "civetweb": "MIT",
    "draco": "Apache-2.0",
    "fmtlib": "MIT",
    "gmp": "LGPL-3.0-or-later",
    "grpc": "Apache-2.0 AND BSD-3-Clause AND MIT",
    "highway": "Apache-2.0",
    "libpng": "libpng-2.0",
    "libstb": "MIT",
    "libzip": "BSD-3-Clause",
    "minizip": "Zlib",
    "nlohmann-json": "MIT",
    "openssl": "Apache-2.0",
    "prometheus-cpp": "MIT",
    "protobuf": "BSD-3-Clause",
    "re2": "BSD-3-Clause",
    "spdlog": "MIT",
    "tinygltf": "MIT",
    "xxhash": "BSD-2-Clause",
    "yaml-cpp": "MIT",
}
# Libraries that are all headers, and so are compiled into our own code.
HEADERS = ("/usr/include/boost/version.hpp", "/usr/include/nlohmann/json.hpp")

INDEX = """\
Third-party software in this wheel

Each library is from Debian. Its notice is in the folder named for its source package, and the
licence texts that the notices refer to are in common-licenses/. `apt-get source PACKAGE=VERSION`
gives its source code, and Debian's snapshot archive keeps the versions that have been replaced.

The shared libraries are in hullcast.libs/, changed only in their names and search paths. You may
replace any of them with a compatible build of the same file name.
"""


def run(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def run_module(*command: str | Path) -> None:
    run(sys.executable, "-m", *command)


def original_of(library: Path) -> str:
    """A pattern for the file that auditwheel copied, and renamed with a hash."""
    return "*/" + re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)


def licence_of(source: str) -> str:
    # Some packages have a version in their name, as libpng1.6 does.
    licence = LICENCES.get(source) or LICENCES.get(source.rstrip("0123456789."))
    if licence is None:
        sys.exit(f"{source} would be bundled: read its licence, and add it to {__file__}")
    return licence


def add_notices(unpacked: Path) -> None:
    (metadata,) = unpacked.glob("*.dist-info")
    folder = metadata / "licenses"
    files = {original_of(path): path.name for path in unpacked.glob("hullcast.libs/*")}
    files |= dict.fromkeys(HEADERS, "(compiled in)")
    entries: dict[tuple[str, str], list[str]] = {}
    texts = set()
    for pattern, name in files.items():
        package = run("dpkg-query", "--search", pattern).partition(":")[0]
        fields = "--showformat=${source:Package} ${source:Version}\n"
        source, version = run("dpkg-query", "--show", fields, package).split()[:2]
        entries.setdefault((source, version), []).append(name)
        notice = Path("/usr/share/doc", package, "copyright").read_bytes()
        (folder / source).mkdir(parents=True, exist_ok=True)
        (folder / source / "copyright").write_bytes(notice)
        texts.update(re.findall(rb"/usr/share/common-licenses/([\w.-]*\w)", notice))

    (folder / "common-licenses").mkdir()
    for text in Path("/usr/share/common-licenses").iterdir():
        if text.name.encode() in texts:
            shutil.copy(text, folder / "common-licenses")
    lines = [INDEX]
    for (source, version), names in sorted(entries.items()):
        lines.append(f"{source} {version}: {licence_of(source)}")
        lines.extend(f"    {name}" for name in sorted(names))
    (folder / "README").write_text("\n".join(lines) + "\n", "utf-8")


def bundle(folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run_module("pip", "wheel", "--no-deps", "-w", scratch / "plain", ROOT)
        run_module("auditwheel", "repair", "-w", scratch / "whole", *scratch.glob("plain/*"))
        run_module("wheel", "unpack", "-d", scratch / "unpacked", *scratch.glob("whole/*"))
        (unpacked,) = scratch.glob("unpacked/*")
        add_notices(unpacked)
        folder.mkdir(parents=True, exist_ok=True)
        # So that `pip install FOLDER/*.whl` finds one wheel.
        for old in folder.glob("hullcast-*.whl"):
            old.unlink()
        run_module("wheel", "pack", "-d", folder, unpacked)
    return next(folder.glob("hullcast-*.whl"))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(bundle(Path(sys.argv[1])))
