"""Link the events of release 0.1.0 to their revisions, by replaying each experience's log."""

import re
from itertools import groupby

from django.db import migrations

NAMES_A_REVISION = re.compile(r"Revision (\d{1,9})\.")
BATCH = 500


def revision_numbers(events):
    """For each (id, verb, detail) of one experience, its id and the number of the revision it was about."""
    head, approved, last_decision = 1, [], ""
    for pk, verb, detail in events:
        named = verb != "commented" and NAMES_A_REVISION.match(detail)
        if not named:
            if approved and (verb, detail) == ("edited", "Withdrew the change."):
                head = approved[-1]
            yield pk, approved[-1] if approved and verb == "kept" else head
            continue
        number = int(named[1])
        if verb == "approved":
            approved.append(number)
        elif verb == "undone" and last_decision == "approved" and approved:
            approved.pop()
        if verb == "rejected" and approved:
            head = approved[-1]
        elif verb != "suspended":
            head = number
        last_decision = verb
        yield pk, number


def link_events(apps, schema_editor):
    database = schema_editor.connection.alias
    events, revisions, experiences = (
        apps.get_model("experiences", name).objects.using(database)
        for name in ("Event", "Revision", "Experience")
    )
    ids = list(experiences.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        texts = revisions.filter(experience__in=batch).values_list("experience", "number", "pk")
        revision_ids = {(experience, number): pk for experience, number, pk in texts}
        log = events.filter(experience__in=batch).order_by("experience", "pk")
        rows = log.values_list("experience", "pk", "verb", "detail")
        links = [
            (revision_ids.get((experience, number)), pk)
            for experience, own in groupby(rows, key=lambda row: row[0])
            for pk, number in revision_numbers(row[1:] for row in own)
        ]
        # Plain SQL, since `bulk_update` takes minutes over a long log.
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE experiences_event SET revision_id = %s WHERE id = %s", links)


class Migration(migrations.Migration):
    # Apart from the new column, as PostgreSQL cannot index a table that has updates pending.
    dependencies = [("experiences", "0004_text_of_events")]

    operations = [migrations.RunPython(link_events, migrations.RunPython.noop)]
