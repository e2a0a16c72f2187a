"""The installed headers, the examples that open them, and the program in docs/embedding.md."""

import re
from concurrent.futures import ThreadPoolExecutor

from tests.packaging.commands import JOBS, build, run
from tests.support import manual
from tests.support.files import ROOT

# An example is the body of this function. Where it says `if (condition) ...`, that must hold.
EXAMPLE = """
absl::Status Example{number}(const LoadedMap& map, const char* file, const char* address) {{
  Budget budget;
  {{
#line 1 "the example in {header}"
{body}
  }}
  return absl::OkStatus();
}}
"""
PROGRAM = """
#include <iostream>
#include "client/client.h"
#include "core/engine/engine.h"
using namespace hullcast;
{examples}
int main(int, char** argv) {{
  const Engine built_in = Engine::Open({{}}).value();
  const Engine planar = Engine::Open({{.paths = {{"wall.wkt"}}}}).value();
{calls}
}}
"""
CALL = 'std::cout << Example{number}(**{map}, "floor.obj", argv[1]) << "\\n";'
ARENA = 'built_in.Find("arena")'
OTHER_MAPS = {"core/engine/check_query.h": 'planar.Find("wall")'}


def public_headers():
    (listed,) = re.findall(
        r"set\(public_headers ([^)]*)", (ROOT / "core/cmake/install.cmake").read_text()
    )
    queries = (str(path.relative_to(ROOT)) for path in ROOT.glob("core/engine/*_query.h"))
    return [*listed.split(), "client/client.h", *sorted(queries)]


def example_in(header):
    opening = header.read_text().partition("#ifndef")[0]
    # Numbered guarantees are indented too.
    lines = re.findall(r"^//   (.*)", opening.partition("//  (1)")[0], re.MULTILINE)
    assert lines, f"{header} opens with no example"
    required = r'if (!(\1)) return absl::UnknownError(R"(not so: \1)");'
    return re.sub(r"if \((.*)\) \.\.\.", required, "\n".join(lines))


def write_project_of_the_manual(folder):
    """Returns the page's blocks, by language."""
    languages = ("cpp", "cmake", "obj", "console")
    blocks = {language: manual.blocks("embedding", language)[0] for language in languages}
    for language, name in {"cpp": "drop.cc", "cmake": "CMakeLists.txt", "obj": "floor.obj"}.items():
        (folder / name).write_text(blocks[language])
    return blocks


def test_each_installed_header_compiles_alone(prefix):
    folder = prefix / "include/hullcast"
    headers = {str(path.relative_to(folder)) for path in folder.rglob("*.h")}
    assert headers >= {*public_headers(), "hullcast/v1/records.h"}
    assert not headers & {"core/trace/sweep.h", "core/bezier/obstacles.h", "client/connection.h"}

    def check(header):
        command = ["c++", "-std=c++20", "-fsyntax-only", "-I", folder, "-xc++", "-"]
        run(*command, input=f'#include "{header}"', cwd=prefix)

    with ThreadPoolExecutor(int(JOBS)) as pool:
        list(pool.map(check, headers))


def test_the_program_in_the_manual(prefix, tmp_path):
    blocks = write_project_of_the_manual(tmp_path)
    program = build(tmp_path, "drop", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert run(program, "floor.obj", cwd=tmp_path) == blocks["console"].partition("\n")[2]


def test_the_example_in_each_public_header(prefix, tmp_path, server):
    project = write_project_of_the_manual(tmp_path)["cmake"]
    project = project.replace(" COMPONENTS core", "").replace("::core", "::core hullcast::client")
    (tmp_path / "CMakeLists.txt").write_text(project)
    (tmp_path / "wall.wkt").write_text("LINESTRING (5 0, 5 10)")
    headers = public_headers()
    examples, calls = [], []
    for number, header in enumerate(headers):
        body = example_in(prefix / "include/hullcast" / header)
        examples.append(EXAMPLE.format(number=number, header=header, body=body))
        calls.append(CALL.format(number=number, map=OTHER_MAPS.get(header, ARENA)))
    source = PROGRAM.format(examples="".join(examples), calls="\n".join(calls))
    (tmp_path / "drop.cc").write_text(source)
    program = build(tmp_path, "drop", f"-DCMAKE_PREFIX_PATH={prefix}")
    statuses = run(program, server.address, cwd=tmp_path).splitlines()
    assert dict(zip(headers, statuses, strict=True)) == dict.fromkeys(headers, "OK")
