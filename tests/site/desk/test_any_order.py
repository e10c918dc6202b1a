"""Whatever people and the worker do, in any order."""

import uuid
from copy import deepcopy

from django.db import transaction
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from experiences.models import Episode, Evidence, Experience, Library, Revision
from experiences.services.desk import folding, review, undoing
from experiences.services.errors import Refused
from tests.site.desk.snapshots import snapshot
from tests.site.helpers import summarise_all, taught

RUNS = [
    ("Freeze the top row", ("View", "Zoom", "Freeze Panes")),
    ("Freeze the top row please", ("!Split", "View", "Freeze Panes")),
    ("Insert a chart", ("Insert", "Chart")),
    ("Rename the sheet", ("Sheet", "Rename")),
]
PICK, YES_OR_NO = st.integers(0, 11), st.booleans()


def pick(rows, number):
    rows = list(rows.order_by("pk"))
    return rows[number % len(rows)] if rows else None


def unfolded():
    return Experience.objects.filter(folded_into=None)


class Desk(RuleBasedStateMachine):
    def __init__(self, agent, reviewer, seen):
        super().__init__()
        self.agent, self.by, self.seen = agent, reviewer, seen
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        # The indexes must not take this example's versions for the last one's.
        Library.lock()
        Library.objects.update(identity=uuid.uuid4())
        # By experience, the text that must be served, and the text that was served until a merge.
        self.served, self.merged_away = {}, {}
        self.before_last = None

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def act(self, name, action, regret):
        """`action` does it, and updates what is expected. With `regret`, it is undone at once."""
        before, expected = snapshot(), deepcopy((self.served, self.merged_away))
        last = undoing.last_action(self.by)
        try:
            action()
        except Refused:
            assert snapshot() == before, "A refusal changed something."
            return
        if undoing.last_action(self.by) == last:
            assert snapshot() == before, "A change was not recorded."
            return
        self.before_last = expected
        self.seen.add(name)
        if regret:
            self.check_served()
            if self.undo_last().keeps_edits:
                self.undo_last()
            assert snapshot() == before, "An action and its undo changed something."
            self.seen.add(f"undo {name}")

    def undo_last(self):
        undone = undoing.undo_last(undoing.last_action(self.by), by=self.by)
        self.served, self.merged_away = deepcopy(self.before_last)
        return undone

    @initialize(approved=st.sets(st.integers(0, 2)))
    def start(self, approved):
        for number in (0, 2, 3, 1):
            self.fold(number)
        for number in sorted(approved, reverse=True):
            self.approve(number, with_edits=False, regret=False)

    @rule(number=PICK)
    def fold(self, number):
        taught(self.agent, *RUNS[number % len(RUNS)])

    @rule(number=PICK, regret=YES_OR_NO)
    def edit(self, number, regret):
        item = pick(unfolded(), number)
        text = item.current.lesson.changed(tips=[{"text": f"Tip {number % 2}."}])
        self.act("edit", lambda: review.edit(item, text, by=self.by, seen=item.version), regret)

    @rule(number=PICK, with_edits=YES_OR_NO, regret=YES_OR_NO)
    def approve(self, number, with_edits, regret):
        item = pick(unfolded(), number)
        text = item.current.lesson
        if with_edits:
            text = text.changed(tips=[*text.tips, {"text": f"Mind {item.version}."}])

        def action():
            review.approve(item, by=self.by, seen=item.version, edited=text)
            self.served[item.pk] = text.digest

        self.act("approve", action, regret)

    @rule(number=PICK, regret=YES_OR_NO)
    def reject(self, number, regret):
        if item := pick(Experience.objects.in_queue(), number):
            self.act(
                "reject", lambda: review.reject(item, by=self.by, seen=item.version, reason="No"), regret
            )

    @rule(reason=st.sampled_from([None, "No"]), regret=YES_OR_NO)
    def decide_all(self, reason, regret):
        shown = {item.pk: (item.version, item.current.digest) for item in Experience.objects.in_queue()}

        def action():
            pairs = [(pk, version) for pk, (version, _) in shown.items()]
            report = review.decide_many(pairs, by=self.by, reject_reason=reason)
            self.served |= {item.pk: shown[item.pk][1] for item in report.decided if reason is None}

        self.act("bulk", action, regret)

    @rule(number=PICK, regret=YES_OR_NO)
    def suspend(self, number, regret):
        def action():
            review.suspend(item, by=self.by, reason="Harmful")
            del self.served[item.pk]
            for member in item.members.all():
                self.merged_away.pop(member.pk, None)

        if item := pick(Experience.objects.approved(), number):
            self.act("suspend", action, regret)

    @rule(number=PICK, other=PICK, regret=YES_OR_NO)
    def merge(self, number, other, regret):
        def action():
            folding.merge(item, into, by=self.by, seen=item.version)
            if item.pk in self.served:
                self.merged_away[item.pk] = self.served.pop(item.pk)

        item = pick(unfolded(), number)
        if into := pick(unfolded().exclude(pk=item.pk), other):
            self.act("merge", action, regret)

    @rule(number=PICK, regret=YES_OR_NO)
    def split(self, number, regret):
        if member := pick(Experience.objects.exclude(folded_into=None), number):
            self.act("split", lambda: self.is_back(folding.split(member, by=self.by)), regret)

    @rule(number=PICK, regret=YES_OR_NO)
    def bring_back(self, number, regret):
        if link := pick(Evidence.objects.exclude(how="origin"), number):
            self.act("bring back", lambda: self.is_back(folding.bring_back(link, by=self.by)), regret)
            summarise_all()

    def is_back(self, item):
        if item and item.pk in self.merged_away:
            self.served[item.pk] = self.merged_away.pop(item.pk)

    @rule()
    def undo_later(self):
        """The worker may have been busy since."""
        if self.before_last is not None:
            before = snapshot()
            try:
                self.undo_last()
            except Refused:
                assert snapshot() == before

    @invariant()
    def check_served(self):
        assert dict(Revision.objects.servable().values_list("experience", "digest")) == self.served

    @invariant()
    def every_run_is_behind_something_that_people_see(self):
        shown = Evidence.objects.filter(experience__folded_into=None).values_list("episode", flat=True)
        assert sorted(shown) == sorted(Episode.objects.values_list("pk", flat=True))
        assert not Experience.objects.filter(folded_into__folded_into__isnull=False).exists()

    @invariant()
    def members_share_the_fate_of_their_group(self):
        fates = {"merged", "pending"}, {"merged", "rejected"}
        allowed = dict(zip(["pending", "rejected"], fates, strict=True))
        for state, mains in Experience.objects.exclude(folded_into=None).values_list(
            "state", "folded_into__state"
        ):
            assert state in allowed.get(mains, {"merged"})
        assert not unfolded().filter(state="pending", waiting_since=None).exists()


def test_only_approved_text_is_served_no_run_is_lost_and_undo_changes_nothing(agent, reviewer, embedder):
    seen = set()
    limits = settings(
        max_examples=10,
        stateful_step_count=20,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(1)(lambda: Desk(agent, reviewer, seen)), settings=limits)
    kinds = ["edit", "approve", "reject", "bulk", "suspend", "merge", "split", "bring back"]
    assert seen >= {*kinds, *(f"undo {kind}" for kind in kinds)}, "The seed no longer reaches every action."
