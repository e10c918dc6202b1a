import pytest

from experiences.lib.caches import bounded


@pytest.mark.parametrize(("length", "kept"), [(20, 700), (400, 625), (4_000, 62), (60_000, 4), (70_000, 2)])
def test_longer_texts_are_kept_in_smaller_numbers(length, kept):
    worked_out = []
    recall = bounded(700)(worked_out.append)
    texts = [str(number).ljust(length) for number in range(kept + 1)]
    for text in [*texts, *texts[1:]]:
        recall(text)
    assert worked_out == texts
    recall(texts[0])
    assert len(worked_out) == len(texts) + 1
