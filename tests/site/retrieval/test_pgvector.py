"""What is particular to pgvector. With EXPERIENCE_TEST_VECTOR_INDEX, every other test runs on it too."""

import numpy as np
import pytest
from django.core.management import CommandError
from django.db import connection

from experiences.search import VectorIndex
from experiences.services.desk import review
from experiences.services.retrieval import approved_index, pgvector
from tests.site.helpers import approved, command

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="needs the suite on PostgreSQL")

FREEZE = "Freeze the top row"


@pytest.fixture(autouse=True)
def on_pgvector(configure):
    configure(EXPERIENCE_VECTOR_INDEX="pgvector")


def execute(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)


@pytest.mark.parametrize("application", ["", "Excel", "表格", 'a,"b}', "absent"])
def test_it_finds_what_faiss_finds(application):
    vectors = np.random.default_rng(0).normal(size=(120, 24)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    names = [["EXCEL.EXE"], ["表格", "excel"], [], ['a,"b}']]
    pgvector.table_id()
    pgvector.PgVectorIndex(["another model"]).add([(0, vectors[0, :8], ["excel"])])
    found = []
    for index in (VectorIndex(), pgvector.PgVectorIndex(["this model"])):
        index.add((pk, vector, names[pk % 4]) for pk, vector in enumerate(vectors))
        index.remove(range(10, 30))
        assert (index.lacking([5, 15, 500]), len(index.ids())) == ([15, 500], 100)
        found.append(index.neighbours(vectors[0], 20, application))
    for (pk, cosine, vector), ours in zip(*found, strict=True):
        assert ours[:2] == (pk, pytest.approx(cosine, abs=1e-5))
        assert np.array_equal(ours[2], vector)


def test_a_late_removal_spares_what_was_approved_again(agent, reviewer, embedder):
    item = approved(reviewer)
    assert agent.retrieve(FREEZE)
    item = review.suspend(item, by=reviewer, reason="Unsure")
    review.approve(item, by=reviewer, seen=item.version)
    approved_index._snapshot.index.remove([item.live_id])  # As a slow process that saw the suspension would.
    assert approved_index.indexed_count() == 1


def test_a_dropped_table_is_filled_again_without_embedding(agent, reviewer, embedder, monkeypatch):
    item = approved(reviewer)
    assert agent.retrieve(FREEZE)
    monkeypatch.setattr(embedder, "embed", None)
    execute(f"DROP TABLE {pgvector.TABLE}")
    assert [found["id"] for found in agent.retrieve(FREEZE)] == [item.pk]
    assert command("sync_index", "--rebuild").startswith("Added 1, removed 0.")
    assert not approved_index.index_file().exists()


def test_setup_says_how_to_get_the_extension():
    role = f"{connection.settings_dict['NAME']}_plain"
    execute(f"DROP EXTENSION IF EXISTS vector CASCADE; DROP TABLE IF EXISTS {pgvector.TABLE}")
    execute(f"CREATE ROLE {role}; GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}; SET LOCAL ROLE {role}")
    with pytest.raises(CommandError, match=r"permission denied.*CREATE EXTENSION vector"):
        command("setup")
