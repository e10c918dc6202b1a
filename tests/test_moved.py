import importlib
from pathlib import Path

import pytest

from experiences.moved import NEW_NAMES

RELEASED = (Path(__file__).parent / "released_modules.txt").read_text(encoding="utf-8").split()


def test_every_released_module_can_still_be_imported():
    assert {f"experiences.{old}" for old in NEW_NAMES} <= set(RELEASED)
    for name in RELEASED:
        importlib.import_module(name)


@pytest.mark.parametrize(("old", "new"), NEW_NAMES.items())
def test_an_old_path_gives_the_same_module_as_the_new_one(old, new):
    module = importlib.import_module(f"experiences.{old}")
    assert module is importlib.import_module(f"experiences.{new}")
    assert module.__spec__.name == f"experiences.{new}"


def test_old_paths_work_in_every_form_of_import():
    import experiences.services.backups.archive as old_archive
    from experiences.services.serving import retrieve

    from experiences.services import benefit
    from experiences.services.feedback import alarms
    from experiences.services.operations.backups import archive

    assert (benefit, old_archive) == (alarms, archive)
    assert retrieve.__module__ == "experiences.services.retrieval.serving"
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("experiences.services.backups.nothing")


def test_the_released_functions_for_encodings_still_answer():
    from experiences.code_pages import decode_code_page, decode_less_cut_end
    from experiences.textfiles import wide_encoding

    request = "把这份季度报告另存为新的文件并发送给经理"
    assert decode_code_page(request.encode("gbk")) == request
    assert decode_less_cut_end("报告".encode()[:-1], "utf-8") == "报"
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        assert wide_encoding("\ufeffSave the report".encode(encoding)) == encoding
    assert wide_encoding(b"Save the report") is None
