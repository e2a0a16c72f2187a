"""The benchmark's results as Markdown tables."""

import dataclasses
from statistics import fmean, geometric_mean


def ratio_of(row):
    return row.peer_ns / (row.ours.in_process_ns if row.in_process else row.ours.served_ns)


def failed(row):
    return row.agreement is not None and row.agreement < row.least_agreement


def duration(nanoseconds):
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= size:
            return f"{nanoseconds / size:.3g} {unit}"
    return f"{nanoseconds:.3g} ns" if nanoseconds < 100 else f"{nanoseconds:.0f} ns"


@dataclasses.dataclass(frozen=True)
class Summary:
    """The rows of one work and peer."""

    rows: list

    @property
    def first(self):
        return self.rows[0]

    @property
    def ratio(self):
        return geometric_mean(map(ratio_of, self.rows))

    def worst_case(self):
        """The case with the least ratio over its rows, and that ratio."""
        cases = {row.case for row in self.rows}
        return min((Summary([r for r in self.rows if r.case == c]).ratio, c) for c in cases)

    def _mean(self, nanoseconds_of):
        return duration(geometric_mean(map(nanoseconds_of, self.rows)))

    def cells(self):
        first = self.first
        cells = [first.work, self._mean(lambda row: row.ours.served_ns)]
        cells.append(self._mean(lambda row: row.ours.in_process_ns))
        if first.peer:
            ratio = f"{self.ratio:.1f}" + (" in process" if first.in_process else "")
            cells += [first.peer, self._mean(lambda row: row.peer_ns), ratio]
            cells.append("{:.1f} ({})".format(*self.worst_case()))
        else:
            cells += [""] * 4
        checks = [row.agreement for row in self.rows if row.agreement is not None]
        verdict = " FAILED" if any(map(failed, self.rows)) else ""
        return [*cells, f"{100 * fmean(checks):.2f}%{verdict}" if checks else ""]


def summarise(rows):
    groups = {}
    for row in rows:
        groups.setdefault((row.work, row.peer), []).append(row)
    return [Summary(group) for group in groups.values()]


def _table(header, lines):
    if not lines:
        return ""
    return "".join(
        f"| {' | '.join(cells)} |\n" for cells in [header, ["---"] * len(header), *lines]
    )


def rows_table(rows):
    header = ["Work", "Served", "In process", "Peer", "Peer's time", "Ratio", "Worst", "Agree"]
    return _table(header, [summary.cells() for summary in summarise(rows)])


def _grid(title, figures):
    columns = list(dict.fromkeys(each.column for each in figures))
    cells = {(each.name, each.column): each.value for each in figures}
    names = dict.fromkeys(each.name for each in figures)
    lines = [[name, *(cells.get((name, column), "") for column in columns)] for name in names]
    return _table([title.capitalize(), *columns], lines)


def figures_tables(figures):
    plain = [[each.name, each.value] for each in figures if not each.table]
    titles = dict.fromkeys(each.table for each in figures if each.table)
    grids = [_grid(title, [each for each in figures if each.table == title]) for title in titles]
    return "\n".join([_table(["Figure", "Measured"], plain), *grids])
