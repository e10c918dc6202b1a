"""Work out what the undos and merges of release 0.1.0 belonged to."""

from django.db import migrations


def link_undos(decisions):
    for undo in list(decisions.filter(verdict="undone").only("revision")):
        undone = decisions.filter(revision=undo.revision_id, pk__lt=undo.pk).order_by("pk").last()
        decisions.filter(pk=undo.pk).update(undoes=undone)


def link_merged_groups(decisions, experiences):
    """A merge stamped the members that it moved with its own version."""
    merges = decisions.filter(verdict="merged", revision__experience__folded_into__isnull=False)
    for pk, main, version in list(
        merges.values_list("revision__experience", "revision__experience__folded_into", "version")
    ):
        experiences.filter(folded_into=main, version=version).exclude(pk=pk).update(came_with=pk)


def forwards(apps, schema_editor):
    decisions, experiences = (
        apps.get_model("experiences", name).objects.using(schema_editor.connection.alias)
        for name in ("Decision", "Experience")
    )
    link_undos(decisions)
    link_merged_groups(decisions, experiences)
    # These were left rejected when their group's main draft was approved after all.
    experiences.filter(state="rejected", folded_into__live__isnull=False).update(state="merged")


class Migration(migrations.Migration):
    dependencies = [("experiences", "0007_actions")]

    operations = [migrations.RunPython(forwards, migrations.RunPython.noop)]
