"""The forms of a page, as a browser would send them."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    page: str
    attributes: dict
    fields: list = field(default_factory=list)
    # The submit buttons, in order: each one's attributes, and its words under "text".
    buttons: list = field(default_factory=list)
    has_text_box: bool = False

    def address(self, button):
        return urljoin(self.page, button.get("formaction") or self.attributes.get("action") or self.page)

    def data(self, button, **typed):
        pressed = [(button["name"], button["value"])] if "name" in button else []
        data = {}
        for name, value in [*self.fields, *pressed]:
            data.setdefault(name, []).append(value)
        return data | typed


class _Reader(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.page, self.forms, self.outside = page, [], []
        self.form = self.button = self.textarea = self.select = None
        self.in_template = False

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "template":
            self.in_template = True
        elif tag == "form":
            self.form = Form(self.page, given)
            self.forms.append(self.form)
        elif tag == "button" and given.get("type") != "button":
            self.button = given | {"text": ""}
            (self.form.buttons if self.form and "form" not in given else self.outside).append(self.button)
        elif self.form and not self.in_template and "disabled" not in given:
            self._add_field(tag, given)

    def _add_field(self, tag, given):
        fields = self.form.fields
        if tag == "input" and "name" in given and given.get("type") != "file":
            self.form.has_text_box |= given.get("type") != "hidden"
            if given.get("type") != "checkbox" or "checked" in given or given["name"] == "item":
                fields.append((given["name"], given.get("value", "on" * (given.get("type") == "checkbox"))))
        elif tag == "textarea":
            self.textarea = given["name"]
            fields.append((self.textarea, ""))
        elif tag == "select":
            self.select = (given.get("name"), len(fields))
        elif tag == "option" and self.select and self.select[0]:
            name, place = self.select
            if len(fields) == place or "selected" in given:
                fields[place:] = [(name, given["value"])]

    def handle_data(self, text):
        if self.textarea:
            self.form.fields[-1] = (self.textarea, text.removeprefix("\n"))
        elif self.button:
            self.button["text"] += text

    def handle_endtag(self, tag):
        if tag in ("form", "button", "textarea", "select"):
            setattr(self, tag, None)
        self.in_template &= tag != "template"


def post_forms(client, page):
    """Every row of a list is ticked."""
    reader = _Reader(page)
    reader.feed(client.get(page).text)
    for form in reader.forms:
        form.buttons += [each for each in reader.outside if each.get("form") == form.attributes.get("id", "")]
    return [form for form in reader.forms if form.attributes.get("method") == "post"]
