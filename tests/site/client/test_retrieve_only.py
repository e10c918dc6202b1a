import shutil

import pytest
from experience_client import Client, ClientError, outbox
from experience_client.cli import main
from experience_client.push import push

from experiences.models import Run, Session
from experiences.services import accounts
from tests.ufo_logs import write_run

pytestmark = pytest.mark.usefixtures("api")


@pytest.fixture
def retrieve_only(agent):
    return lambda value: accounts.change_key(agent.key, groups=[], retrieve_only=value, by=None)


def test_the_launcher_sends_outcomes_alone_and_asks_nothing(retrieve_only, make_ufo, launch, capsys):
    retrieve_only(True)
    ufo = make_ufo(2, SAVE_EXPERIENCE="ask", RAG_EXPERIENCE=False)
    ufo.script()
    main(["check", str(ufo.folder)])
    assert "retrieve-only: it sends outcomes, and no logs" in capsys.readouterr().out

    result = launch(ufo, typed="y\n")

    assert "only outcomes are sent" in result.stderr and "[y/N]" not in result.stdout
    assert (Run.objects.get().outcome, outbox.entries(), outbox.held()) == ("success", [], [])
    retrieve_only(False)
    assert main(["push", str(ufo.logs)]) == 0
    assert not Session.objects.exists()


def test_what_was_waiting_is_held_until_the_key_may_send(retrieve_only, agent, closed_url, tmp_path, capsys):
    waiting = write_run(tmp_path / "logs" / "waiting")
    with pytest.raises(ClientError):
        push(Client(closed_url, agent.secret), tmp_path / "logs")
    shutil.rmtree(waiting)
    write_run(tmp_path / "logs" / "later", request="Another")
    retrieve_only(True)

    for _ in range(2):
        assert main(["push", "logs"]) == 1
        assert "retrieve-only, so no logs were sent" in capsys.readouterr().err
        assert (outbox.entries(), len(outbox.held()), Session.objects.count()) == ([], 1, 0)

    retrieve_only(False)
    assert main(["push", "logs"]) == 0
    assert (outbox.entries(), outbox.held(), Session.objects.count()) == ([], [], 2)
