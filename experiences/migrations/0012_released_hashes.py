"""Mark what was stored or erased by the hashes of release 0.1.0. UFO's and plain sessions keep theirs."""

from django.db import migrations


def forwards(apps, schema_editor):
    sessions, erased = (
        apps.get_model("experiences", name).objects.using(schema_editor.connection.alias)
        for name in ("Session", "ErasedSession")
    )
    sessions.exclude(format="plain").exclude(format__startswith="ufo").update(has_released_hashes=True)
    erased.update(has_released_hashes=True)


class Migration(migrations.Migration):
    dependencies = [("experiences", "0011_copies_of_a_run")]

    operations = [migrations.RunPython(forwards, migrations.RunPython.noop)]
