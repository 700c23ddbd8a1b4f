"""UB's banks as a grid, with the blocks that one repeat reads and writes in each."""

from collections.abc import Sequence

from explorer.analysis.banks import KIND_LABELS, Blocks, Round
from explorer.hardware.banks import Banks
from explorer.messages import sentences, tr, tr_plural
from explorer.render.cells import fault_shapes
from explorer.render.shapes import SMALL, TEXT, Area, Bands, Box, Label, Shape, Style
from explorer.text import address_text, listed

_CENTRED = SMALL._replace(align="center")
MAX_BADGES, MAX_GROUPS_NAMED = 3, 4


def bank_shapes(banks: Banks, rounds: Sequence[Round], now: Round, area: Area) -> list[Shape]:
    grid = Area(area.x + 50, area.y + 50, area.width - 50, area.height - 112)
    width, height = grid.width / banks.groups, grid.height / banks.banks_per_group
    shapes: list[Shape] = [
        Label(SMALL, (area.x, area.y + 10), _rule_text(banks)),
        Label(SMALL, (area.x, grid.y - 12), tr("group")),
    ]
    at_fault = set().union(*now.conflicts.values())
    for group in range(banks.groups):
        x = round(grid.x + group * width)
        shapes.append(Label(_CENTRED, (x + width / 2 - 1, grid.y - 12), str(group)))
        for row in range(banks.banks_per_group):
            bank, cell = (
                group + row * banks.groups,
                Area(x, round(grid.y + row * height), round(width - 3), round(height - 4)),
            )
            shapes += _bank(banks, bank, now, cell)
            shapes += fault_shapes(cell, "warning") if bank in at_fault else []
    return shapes + _all_repeats(rounds, now, Area(grid.x, grid.bottom + 8, grid.width - 3, 14))


def _rule_text(banks: Banks) -> str:
    if banks.reads_per_group == 1:
        rule = tr("A group serves one read and one write at a time, from different banks.")
    else:
        rule = tr("A group serves two reads, or one of each, at a time, from different banks.")
    return sentences(tr("A cell is a bank."), rule)


def _bank(banks: Banks, bank: int, now: Round, cell: Area) -> list[Shape]:
    def inside(blocks: Blocks, letter: str) -> list[tuple[str, int, str]]:
        return [(letter, at, role) for at, role in blocks.items() if banks.bank(at) == bank]

    uses = inside(now.reads, "R") + inside(now.writes, "W")
    lines = [
        tr("{kind} {role} at {address}", kind=letter, role=role, address=address_text(address))
        for letter, address, role in uses
    ]
    tip = "\n".join([tr("Bank {number}", number=bank), *lines])
    shapes: list[Shape] = [
        Box(Style(fill="idle", ink="rule"), cell, tip),
        Label(SMALL._replace(size=11), (cell.x + 3, cell.y + 9), str(bank)),
    ]
    kinds = [(letter, role) for letter, _, role in uses]
    for index, (letter, role) in enumerate(list(dict.fromkeys(kinds))[:MAX_BADGES]):
        badge = Area(cell.x + 3, cell.y + 19 + 18 * index, cell.width - 6, 16)
        count = kinds.count((letter, role))
        name = (
            f"{letter} {role}"
            if cell.width > 70
            else letter + role.removeprefix("src").removeprefix("dst")
        )
        text = name if count == 1 else f"{name}×{count}"
        style = Style(
            ink="digit",
            size=12 if len(text) < 4 or cell.width > 70 else 10,
            align="center",
            layer=3,
        )
        shapes.append(Box(Style(fill="value1" if letter == "R" else "value2", layer=1), badge))
        shapes.append(Label(style, badge.centre, text))
    return shapes


def _all_repeats(rounds: Sequence[Round], now: Round, area: Area) -> list[Shape]:
    """A strip of the whole instruction, in which repeats with a conflict are hatched."""
    width = area.width / len(rounds)
    current = area._replace(x=area.x + width * rounds.index(now), width=width)
    clashing = sum(bool(each.conflicts) for each in rounds)
    fills = tuple("overflow" if each.conflicts else "idle" for each in rounds)
    tally = tr("{count} of {total} have a conflict.", count=clashing, total=len(rounds))
    key = tr("R is a read and W a write; R0 and R1 are src0 and src1.")
    return [
        Label(SMALL._replace(align="right"), (area.x - 4, area.centre[1]), tr("repeats")),
        Bands(Style(), area, fills[:1] if len(set(fills)) == 1 else fills),
        Box(Style(ink="ink", line=2, layer=4), current),
        Label(TEXT, (area.x, area.bottom + 12), tally),
        Label(SMALL, (area.x, area.bottom + 30), key),
    ]


def bank_caption(banks: Banks, now: Round, trailing: bool) -> str:
    verdict = tr("Repeat {repeat} has no bank conflict.", repeat=now.repeat)
    if now.conflicts:
        parts = [_conflict_text(banks, *conflict) for conflict in now.conflicts.items()]
        verdict = tr("Repeat {repeat} has {conflicts}.", repeat=now.repeat, conflicts=listed(parts))
    note = tr("The writes shown are the previous repeat's, which trail the reads.")
    return sentences(verdict, note if trailing else "")


def _conflict_text(banks: Banks, kind: str, involved: set[int]) -> str:
    groups, label = sorted({bank % banks.groups for bank in involved}), KIND_LABELS[kind]
    if len(groups) > MAX_GROUPS_NAMED:
        return tr("a {kind} conflict in {count} groups", kind=label, count=len(groups))
    return tr_plural(
        "a {kind} conflict in group {groups}",
        "a {kind} conflict in groups {groups}",
        len(groups),
        kind=label,
        groups=listed(map(str, groups)),
    )
