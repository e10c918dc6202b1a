import pytest

from experiences.lib.settings_files import read_settings


@pytest.mark.parametrize("indent", ["  ", "    ", "\t"])
def test_a_line_indented_with_a_tab_lines_up_with_its_neighbours(tmp_path, indent):
    (tmp_path / "config.yaml").write_text(f"APP_AGENT:\n\tAPI_TYPE: openai\n{indent}API_MODEL: m\n", "utf-8")
    assert read_settings(tmp_path / "config.yaml") == {"APP_AGENT": {"API_TYPE": "openai", "API_MODEL": "m"}}
