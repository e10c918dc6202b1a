import gzip
import json
import os
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from experiences.models import Screenshot, Session, User
from experiences.services import accounts
from experiences.services.operations.backups import archive, making, rows
from tests.site.helpers import command
from tools import backup_fixture

pytestmark = pytest.mark.django_db(transaction=True)
FIXTURE = Path(__file__).parents[1] / "backups" / "0.1.0.tar"


def everything():
    """Every row, with its binary values as bytes."""
    return {
        model._meta.label: [
            [bytes(value) if isinstance(value, memoryview) else value for value in row]
            for row in model._base_manager.order_by("pk").values_list()
        ]
        for model in apps.get_models(include_auto_created=True)
    }


def contents(folder):
    found = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def members(path):
    with archive.reading(path) as reader:
        return dict(reader.members())


def written(path, parts):
    with path.open("wb") as file:
        writer = archive.Writer(file)
        for name, data in parts.items():
            writer.add(name, data)
        writer.finish()
    return path


@pytest.fixture
def move(settings, tmp_path):
    """To an empty home folder and database."""

    def move_out():
        call_command("flush", interactive=False)
        settings.HOME = tmp_path / "新家"
        settings.HOME.mkdir()
        settings.MEDIA_ROOT = settings.HOME / "files"
        return settings.HOME

    return move_out


def test_every_row_and_file_comes_back(home, move, tmp_path, settings, configure, monkeypatch):
    monkeypatch.setattr(rows, "PART_BYTES", 500)
    backup_fixture.fill()
    assert backup_fixture.empty_tables() == []
    configure(EXPERIENCE_PROMPT="提示/{mode}.yaml")
    (home / "提示").mkdir()
    (home / "提示" / "visual.yaml").write_text("system: Be brief")
    (home / "config.yaml").write_text("SAVE_EXPERIENCE: ask  # 我们的\n", encoding="utf-8")
    before, file = everything(), tmp_path / "备份.tar"

    command("backup", file)
    new_home = move()
    command("restore", file)

    assert everything() == before
    assert contents(new_home) == contents(home) | {"secret": settings.SECRET_KEY.encode()}
    assert accounts.add_user("next", "viewer").pk > before["experiences.User"][-1][0]
    if sys.platform != "win32":
        assert {path.stat().st_mode & 0o777 for path in (file, new_home / "secret")} == {0o600}


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_writers_go_on_and_the_backup_is_of_one_moment(journal, admin, tmp_path, configure, monkeypatch):
    configure(EXPERIENCE_SQLITE_JOURNAL=journal)
    dump = rows.dump

    def write():
        with closing(connection):
            accounts.add_key("meanwhile")

    def dump_after_a_write(table, using):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(write).result()
        return dump(table, using)

    monkeypatch.setattr(rows, "dump", dump_after_a_write)
    parts = members(making.to_file(tmp_path / "b.tar").path)
    assert "rows/experiences.agentkey/0.jsonl.gz" not in parts
    assert len(gzip.decompress(parts["rows/experiences.event/0.jsonl.gz"]).splitlines()) == 2


def test_a_backup_of_an_older_schema_is_migrated_forward(admin, move, tmp_path):
    # The released backups cover our own migrations. This one is behind in a library's.
    executor = MigrationExecutor(connection)
    executor.migrate([("axes", "0007_alter_accessattempt_unique_together")])
    try:
        command("backup", tmp_path / "old.tar")
    finally:
        call_command("migrate", verbosity=0)
    assert b"0008_accessfailurelog" not in members(tmp_path / "old.tar")["backup.json"]
    move()

    command("restore", tmp_path / "old.tar")

    assert User.objects.get() == admin
    assert everything()["axes.AccessFailureLog"] == []


def test_a_folder_gets_dated_names_and_keeps_the_newest(tmp_path):
    folder = tmp_path / "nightly"
    folder.mkdir()
    others = ["experience-20200103-000000.tar", "experience-demo-20200101-000000.tar", "experience-mine.tar"]
    for name in [*others, "experience-20200101-000000.tar", "experience-20200102-000000.tar"]:
        (folder / name).touch()
    (abandoned := folder / ".experience-backup-1.tmp").touch()
    os.utime(abandoned, (0, 0))

    said = command("backup", folder, "--keep", 2)

    (new,) = set(folder.iterdir()) - {folder / name for name in others}
    assert str(new) in said and archive.is_backup(new)
    assert all((folder / name).exists() for name in others)
    with pytest.raises(CommandError, match="at least 1"):
        command("backup", folder, "--keep", 0)


def test_a_backup_that_fails_leaves_the_earlier_ones(tmp_path, monkeypatch):
    backup_fixture.fill()
    folder = tmp_path / "nightly"
    command("backup", folder / "experience-20200101-000000.tar")
    before = contents(folder)

    def fail(name):
        raise OSError("The disk failed")

    monkeypatch.setattr(default_storage, "open", fail)
    for arguments in ([folder, "--keep", 1], [folder / "experience-20200101-000000.tar"]):
        with pytest.raises(CommandError, match="The disk failed"):
            command("backup", *arguments)
    assert contents(folder) == before


def test_a_missing_file_is_named_and_the_rest_is_saved(tmp_path, capsys):
    backup_fixture.fill()
    default_storage.delete(lost := Screenshot.objects.first().file_name)
    assert "3 files" in command("backup", tmp_path / "b.tar")
    assert lost in capsys.readouterr().err


def test_backup_overwrites_no_other_kind_of_file(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Mine")
    with pytest.raises(CommandError, match="not a backup"):
        command("backup", notes)
    assert notes.read_text() == "Mine"


def test_a_used_home_is_refused(admin, move):
    with pytest.raises(CommandError, match="already holds data"):
        command("restore", FIXTURE)
    assert User.objects.get() == admin
    home = move()
    (home / "files").mkdir()
    (home / "files" / "kept.png").touch()
    with pytest.raises(CommandError, match="already holds data"):
        command("restore", FIXTURE)


def test_damage_anywhere_is_refused(home, tmp_path):
    whole, file = FIXTURE.read_bytes(), tmp_path / "damaged.tar"
    with tarfile.open(FIXTURE) as tar:
        places = [at for member in tar for at in (member.offset + 2, member.offset_data + member.size // 2)]
    for at in places:
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            file.write_bytes(data)
            with (
                pytest.raises(archive.Refused, match=r"is damaged|is not a backup"),
                archive.reading(file) as reader,
            ):
                reader.check()
    with pytest.raises(CommandError, match="checksum does not match"):
        command("restore", file)
    assert contents(home) == {} and not User.objects.exists()


@pytest.mark.parametrize(
    "name",
    [
        "../out.yaml",
        "/out.yaml",
        "home/../out.yaml",
        "home//out.yaml",
        "home/..\\out.yaml",
        "home/C:out.yaml",
        "home/.. /out.yaml",
        "files/../secret",
        "home/experience.sqlite3",
    ],
)
def test_no_path_escapes(name, tmp_path):
    file = written(tmp_path / "b.tar", members(FIXTURE) | {name: b"x"})
    with pytest.raises(CommandError, match="does not belong in a backup"):
        command("restore", file)
    assert list(contents(tmp_path)) == ["b.tar"]


@pytest.mark.parametrize("change", [{"format": 2}, {"migrations": [["experiences", "9999_later"]]}])
def test_a_newer_backup_is_refused(change, tmp_path):
    parts = members(FIXTURE)
    parts["backup.json"] = json.dumps(json.loads(parts["backup.json"]) | change).encode()
    with pytest.raises(CommandError, match="from a newer release"):
        command("restore", written(tmp_path / "b.tar", parts))


def test_a_restore_that_fails_late_is_taken_back(home, tmp_path):
    parts, before = members(FIXTURE), everything()
    del parts["rows/experiences.revision/0.jsonl.gz"]
    with pytest.raises(CommandError, match=r"Nothing was restored.*revision"):
        command("restore", written(tmp_path / "b.tar", parts))
    assert everything() == before and contents(home) == {}

    command("restore", FIXTURE)
    assert Session.objects.count() == 2


def test_the_restored_config_does_not_point_at_the_old_database(home, tmp_path):
    old = b"DATABASE_URL: postgres://old/db\nexperience_s3_bucket: old\nSAVE_EXPERIENCE: ask\n"
    old += b"EXPERIENCE_SAVED_PATH: /shared/store\n"
    said = command("restore", written(tmp_path / "b.tar", members(FIXTURE) | {"home/config.yaml": old}))
    assert (home / "config.yaml").read_text() == "SAVE_EXPERIENCE: ask\n"
    assert (home / "config.from-backup.yaml").read_bytes() == old
    assert "without the old DATABASE_URL" in said


def test_a_config_written_for_the_new_home_is_kept(home):
    (home / "config.yaml").write_text("SAVE_EXPERIENCE: ask\n")
    assert "Your config.yaml was kept" in command("restore", FIXTURE)
    assert (home / "config.yaml").read_text() == "SAVE_EXPERIENCE: ask\n"
