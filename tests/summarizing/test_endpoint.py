import pytest

from experiences.summarizing import Endpoint


def test_a_block_as_people_write_it():
    block = {
        "api_type": " OpenAI ",
        "API_BASE": "https://api.openai.com/v1/chat/completions/ ",
        "API_KEY ": " made-up-key\n",
        "API_MODEL": "gpt-4o",
        "API_VERSION": "2024-02-15-preview",
        "API_DEPLOYMENT_ID": "LEFT_OVER",
        "VISUAL_MODE": "False",
    }
    endpoint = Endpoint.from_block(block)
    assert endpoint == Endpoint("gpt-4o", "openai", "https://api.openai.com/v1", "made-up-key", visual=False)
    assert "made-up-key" not in repr(endpoint)


@pytest.mark.parametrize(
    ("api_type", "given", "used"),
    [
        ("ollama", "http://localhost:11434", "http://localhost:11434/v1"),
        ("deepseek", None, "https://api.deepseek.com/v1"),
        ("claude", "https://api.openai.com/v1/chat/completions", "https://api.anthropic.com/v1"),
        ("", "https://api.openai.com", "https://api.openai.com/v1"),
        ("custom", "http://127.0.0.1:8080/llm/", "http://127.0.0.1:8080/llm"),
    ],
)
def test_addresses(api_type, given, used):
    block = {"API_TYPE": api_type, "API_BASE": given, "API_MODEL": "m", "API_KEY": "k"}
    assert Endpoint.from_block(block).base_url == used


def test_azures_whole_address_is_taken_apart():
    address = "https://openai-team.example/openai/deployments/mini/chat/completions?api-version=2025-01-01"
    endpoint = Endpoint.from_block({"API_TYPE": "AOAI", "API_BASE": address, "API_KEY": "k"})
    assert endpoint == Endpoint("mini", "aoai", "https://openai-team.example", "k", "2025-01-01", "mini")


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"API_MODEL": " "}, "API_MODEL"),
        ({"API_MODEL": ["a"]}, "API_MODEL"),
        ({"API_TYPE": "azure_ad"}, "API_TYPE"),
        ({"API_TYPE": "aoai"}, "API_BASE"),
        ({"API_BASE": "localhost:8080"}, "API_BASE"),
        ({"API_BASE": "http://localhost:port"}, "API_BASE"),
        ({"API_KEY": None}, "API_KEY"),
        ({"API_KEY": "你的密钥"}, "API_KEY"),
        ({"VISUAL_MODE": "maybe"}, "VISUAL_MODE"),
    ],
)
def test_a_mistake_names_its_key(change, key):
    with pytest.raises(ValueError, match=f"^{key}"):
        Endpoint.from_block({"API_MODEL": "m", "API_KEY": "k"} | change)
