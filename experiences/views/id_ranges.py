"""The ids that a page listed, short enough for a form to carry 100,000 of them."""

from collections.abc import Iterable

from django.core.exceptions import BadRequest

from experiences.views.common import number

MOST_IDS = 5_000_000


def written(ids: Iterable[int]) -> str:
    """Such as "1-3 7"."""
    ordered = sorted(ids)
    gaps = [place for place in range(1, len(ordered)) if ordered[place] != ordered[place - 1] + 1]
    spans = zip([0, *gaps], [*gaps, len(ordered)], strict=True) if ordered else []
    return " ".join(
        f"{ordered[first]}-{ordered[end - 1]}" if end - first > 1 else str(ordered[first])
        for first, end in spans
    )


def read(text: str) -> set[int]:
    ends = (word.partition("-") for word in text.split())
    spans = [range(number(first), number(last or first) + 1) for first, _, last in ends]
    if not all(span and span.start for span in spans) or sum(map(len, spans)) > MOST_IDS:
        raise BadRequest("ids is not what a page sends.")
    return set().union(*spans)
