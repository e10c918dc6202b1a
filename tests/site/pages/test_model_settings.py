import pytest

from experiences.models import Episode, Event, Experience, Revision
from experiences.services import configuration
from experiences.services.desk import review
from experiences.summarizing import PRESETS, Endpoint
from tests.fake_model import GOOD_REPLY, FakeModel, Scripted
from tests.site.helpers import lesson, summarise_all, taught

KEY = "sk-made-up-0123456789"


@pytest.fixture
def submit(as_user, admin):
    browser = as_user(admin)

    def post(action, address="", key=KEY, **fields):
        data = {"action": action, "address": address, "model": "small", "key": key, "visual": "on"} | fields
        return browser.post("/settings/model/", data, follow=True).text

    return post


def test_a_saved_model_drafts_and_its_key_is_never_shown(submit, agent, as_user, admin):
    with FakeModel() as model:
        pages = [submit("save", f" {model.base_url}/chat/completions ", f" {KEY} ")]
        taught(agent)
    assert Experience.objects.get().current.written_by == "small"
    assert model.requests[0].headers["authorization"] == f"Bearer {KEY}"
    pages += [as_user(admin).get(path).text for path in ("/settings/", "/settings/model/")]
    pages += [submit("save", "nonsense"), *Event.objects.values_list("detail", flat=True)]
    assert [page for page in pages if KEY in page] == []

    submit("remove")
    assert configuration.current().endpoints == []


def test_a_key_goes_only_to_the_address_that_it_was_typed_for(submit, configure):
    configure(OPENAI_API_KEY="sk-from-the-environment")
    with FakeModel() as first, FakeModel() as second:
        submit("save", first.base_url)
        submit("test", first.base_url + "/", key="")
        assert "is for another server" in submit("test", second.base_url, key="")
        submit("remove")
        submit("save", second.base_url, key="")
        submit("test", second.base_url, key="")
    assert first.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert second.requests[0].headers["authorization"] == "Bearer none"
    assert configuration.current().endpoints[0].api_key == "none"


@pytest.mark.parametrize(
    ("replies", "words"),
    [
        ([GOOD_REPLY], "It takes screenshots too"),
        ([Scripted("unknown variant `image_url`", 400), GOOD_REPLY], "It refuses screenshots"),
        ([Scripted(f"Incorrect key {KEY}", 401)], "the key was not accepted"),
        ([Scripted("Insufficient Balance", 402)], "the account has no credit"),
        ([Scripted("No such model", 404)], "knows no such model or address"),
        ([Scripted(body=b"<html>Welcome</html>")], "usually ends in /v1"),
        (["Hello!"], "it holds no JSON object"),
    ],
)
def test_the_test_button_says_what_it_found_and_saves_nothing(submit, replies, words):
    with FakeModel(*replies) as model:
        page = submit("test", model.base_url)
    assert words in page and KEY not in page
    assert configuration.current().endpoints == []


def test_a_key_with_a_full_width_character_is_named(submit):
    assert "The key holds a character that no key has" in submit("save", "http://localhost/v1", "sk－1")


def test_a_hosted_service_is_not_saved_without_a_key(submit):
    assert "DeepSeek needs a key" in submit("save", PRESETS[0].address, key="")
    assert configuration.current().endpoints == []


def test_a_model_from_the_environment_can_be_tested_but_not_replaced(submit, configure):
    with FakeModel() as model:
        configure(EXPERIENCE_MODEL="fixed", OPENAI_BASE_URL=model.base_url)
        assert "overrides this page" in submit("save", "http://localhost/v1")
        assert "fixed works" in submit("test")
    assert configuration.current().APP_AGENT == {}


@pytest.mark.parametrize("preset", PRESETS, ids=lambda preset: preset.name)
def test_a_preset_is_called_at_its_own_address(preset):
    endpoint = Endpoint.from_block({"API_BASE": preset.address, "API_MODEL": "m", "API_KEY": KEY})
    assert endpoint.base_url == preset.address


def test_builtin_drafts_are_redrafted_in_bulk_and_peoples_work_is_left(agent, desk, reviewer, configure):
    for request in ("Freeze a row", "Sort by date", "Add a chart", "Hide a sheet", "Print two pages"):
        taught(agent, request, controls=request.split())
    plain, approved, edited, rejected_meanwhile, unseen = Experience.objects.order_by("pk")
    review.approve(approved, by=reviewer, seen=approved.version)
    review.edit(edited, lesson("Add a bar chart"), by=reviewer, seen=edited.version)
    with FakeModel() as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        assert "3 episodes for small" in desk.get("/review/").text
        desk.post("/review/redraft/", {"newest": unseen.current.episode_id - 1})
        review.reject(rejected_meanwhile, by=reviewer, seen=rejected_meanwhile.version, reason="Trivial")
        summarise_all()
    assert len(model.requests) == 1
    assert Experience.objects.get(head__origin=Revision.Origin.MODEL) == plain
    assert Experience.objects.get(state="rejected") == rejected_meanwhile
    assert set(Episode.objects.values_list("state", flat=True)) == {"summarised"}
