"""Splits what does not fit on one page."""

import math
from collections.abc import Sequence


def even_parts[T](items: Sequence[T], most: int, multiple: int = 1) -> list[Sequence[T]]:
    """As few parts as can be of at most `most` items. All but the last have the same `multiple` of items."""
    count = math.ceil(len(items) / most)
    size = multiple * math.ceil(len(items) / (count * multiple))
    return [items[start : start + size] for start in range(0, len(items), size)]
