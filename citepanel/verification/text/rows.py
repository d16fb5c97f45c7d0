"""A table's row as a statement."""

from collections.abc import Sequence


def row_text(header: Sequence[str], cells: Sequence[str]) -> str:
    """`Basic: Price RM 3,000; Pages 5`, as a cell means little without its heading."""
    if len(header) != len(cells) or len(cells) < 2:
        return ": ".join(filter(None, cells)) if len(cells) == 2 else "; ".join(filter(None, cells))
    pairs = zip(header[1:], cells[1:], strict=True)
    rest = "; ".join(f"{name} {cell}".strip() for name, cell in pairs if cell)
    return ": ".join(filter(None, (cells[0], rest)))
