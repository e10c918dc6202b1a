from playwright.sync_api import expect

REQUEST = "Напечатать протокол"


def test_both_import_forms_take_an_encoding(page, tmp_path):
    session, store = tmp_path / "run.json", tmp_path / "experience.yaml"
    session.write_text(f'{{"request": "{REQUEST}", "steps": [{{"action": "click"}}]}}', "cp1251")
    store.write_text(f"example0:\n  request: {REQUEST}\n  Tips: Save first.\n", "cp1251")

    page.goto("/sessions/import/")
    page.get_by_label("Encoding").select_option("utf-8")
    page.get_by_label("Choose files").set_input_files(session)
    expect(page.get_by_text("It is not in utf-8")).to_be_visible()
    page.get_by_label("Encoding").select_option(label="Cyrillic (Windows-1251)")
    page.get_by_label("Choose files").set_input_files(session)
    expect(page.get_by_role("link", name=REQUEST)).to_be_visible()

    page.goto("/library/import/")
    page.get_by_label("Encoding").select_option(label="Cyrillic (Windows-1251)")
    page.locator("#file").set_input_files(store)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("link", name=REQUEST)).to_be_visible()
