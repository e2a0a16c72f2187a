"""Runs Hullcast and its peers side by side, and prints the ratios."""

import argparse
import importlib
import sys
from pathlib import Path

import tests.conftest  # noqa: F401  It generates the Python client's messages.
from tests.bench import chart, report
from tests.bench.harness import Figure, Options

SUITES = sorted(path.stem for path in Path(__file__).with_name("suites").glob("*.py"))


def main():
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    parser.add_argument("--quick", action="store_true", help="few maps and small workloads")
    parser.add_argument("--seed", type=int, default=Options.seed)
    parser.add_argument("--instruction_set", default="", help="such as AVX2; default: the best")
    parser.add_argument("--chart", type=Path, help="also draw the main ratios, as SVG")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    options = Options(arguments.quick, arguments.seed, arguments.instruction_set)

    rows, figures = [], []
    for suite in arguments.suites or SUITES:
        for result in importlib.import_module(f"tests.bench.suites.{suite}").rows(options):
            if isinstance(result, Figure):
                figures.append(result)
                print(result.name, result.table, result.column, result.value, file=sys.stderr)
            else:
                rows.append(result)
                print(result.case, *report.Summary([result]).cells(), sep="  ", file=sys.stderr)
    print(report.rows_table(rows), report.figures_tables(figures), sep="\n")
    if arguments.chart:
        arguments.chart.write_text(chart.draw(report.summarise(rows)))
    return 1 if any(map(report.failed, rows)) else 0


if __name__ == "__main__":
    sys.exit(main())
