"""Where an episode's lesson goes, so that people decide each thing once.

A repeat of an approved experience becomes evidence; one that adds to it, a proposed change; a repeat of a
draft joins that draft's group. Nothing here changes what is served.
"""

from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from experiences import blanks
from experiences.lesson import Lesson, Tip
from experiences.likeness import Route
from experiences.models import (
    Decision,
    Episode,
    Evidence,
    Experience,
    Library,
    OutcomeSource,
    Revision,
    User,
)
from experiences.readers.records import EpisodeRecord
from experiences.services import activity
from experiences.services.desk import changes, review, wordings
from experiences.services.desk.changes import Authorship, changing
from experiences.services.desk.same_task import asking_the_same as asking_the_same
from experiences.services.desk.same_task import look_alikes as look_alikes
from experiences.services.errors import Refused

State = Experience.State
How = Evidence.How


def repeated(route: Route, alikes: list[Experience]) -> Experience | None:
    """The approved experience to which an episode adds nothing."""
    for experience in alikes:
        if experience.state == State.APPROVED and experience.live:
            known = [r.route for r in (experience.live, experience.current) if r.route]
            if any(k.covers(route) for k in known) if known else route.is_told_by(experience.live.lesson):
                return experience
    return None


def add_repeat(
    experience: Experience, episode: Episode, record: EpisodeRecord, draft: Lesson | None = None
) -> None:
    """`draft` is what the built-in drafter makes of the episode, which shows where its values stand."""
    _link(experience, episode, How.REPEAT)
    lesson = experience.current.lesson
    asked = (
        blanks.in_terms_of(lesson, draft).all_wordings if draft else [record.request, record.round_request]
    )
    wordings.suggest(experience, asked)
    if draft and experience.current.route and _may_be_changed(experience, experience.current.route):
        wordings.reconcile(experience, draft)
    activity.record(
        activity.WORKER, activity.Verb.FOLDED, experience, f"Session {episode.session_id} repeats it."
    )


def place(lesson: Lesson, authorship: Authorship, alikes: list[Experience]) -> None:
    """File a new draft. Call it in a transaction that holds the library's lock."""
    episode, route = authorship.episode, authorship.route
    assert episode and route
    alikes = still_standing(alikes)
    similar = [e for e in alikes if _has_similar_steps(e, lesson.kind, route)]
    if target := next((e for e in similar if _has_rejected(e, route)), None):
        _link(target, episode, How.DECLINED)
        return
    if target := next((e for e in similar if _may_be_changed(e, route)), None):
        _propose_change(target, lesson, authorship)
        return
    draft = changes.create(lesson, authorship)
    _link(draft, episode, How.ORIGIN)
    if main := next((e for e in similar if e.state == State.PENDING), None):
        _join(draft, main)
    elif turned_down := next((e for e in alikes if e.is_turned_down), None):
        Experience.objects.filter(pk=draft.pk).update(resembles=turned_down)


def place_again(draft: Experience, alikes: list[Experience]) -> None:
    """Fold a waiting draft, with its group, into what it turns out to repeat. Hold the library's lock."""
    group = [*draft.members.order_by("pk"), draft]
    routes = [item.current.route for item in group if item.current.route]
    if draft.state != State.PENDING or draft.folded_into_id or len(routes) < len(group):
        return
    if not all(item.is_untouched for item in group):
        return
    others = [
        alike for alike in still_standing(alikes) if alike != draft and not _was_split_by_a_person(alike)
    ]
    similar = [e for e in others if all(_has_similar_steps(e, draft.current.kind, route) for route in routes)]
    targets = [
        *((e, How.GROUPED) for e in others if all(repeated(route, [e]) for route in routes)),
        *((e, How.DECLINED) for e in similar if all(_has_rejected(e, route) for route in routes)),
        *((e, How.GROUPED) for e in similar if e.state == State.PENDING),
    ]
    if targets:
        main, how = targets[0]
        for item in group:
            main = _join(_release(item) if item.folded_into_id else item, main, how)


def _was_split_by_a_person(experience: Experience) -> bool:
    return (
        experience.events.filter(verb=activity.Verb.BROUGHT_BACK).exists()
        or experience.evidence.filter(how=How.ORIGIN, episode__kept_apart=True).exists()
    )


def _has_similar_steps(experience: Experience, kind: str, route: Route) -> bool:
    head = experience.current
    return head.kind == kind and head.route is not None and head.route.resembles(route)


def still_standing(alikes: list[Experience]) -> list[Experience]:
    """Reloads them, and leaves out any that was folded or got another request in the meantime."""
    fresh = Experience.objects.filter(folded_into=None).select_related("head", "live")
    by_id = fresh.in_bulk([e.pk for e in alikes])
    return [by_id[e.pk] for e in alikes if e.pk in by_id and by_id[e.pk].current.request == e.current.request]


def detach(episode: Episode) -> None:
    """Unfold an episode whose steps or outcome have changed, since it may now teach something else."""
    for link in episode.evidence.exclude(how=How.ORIGIN).select_related("experience", "draft"):
        _unlink(link)
    for link in episode.evidence.filter(how=How.ORIGIN, experience__state=State.PENDING):
        if successor := link.experience.members.filter(state=State.PENDING).first():
            _hand_over(link.experience, successor)


def dissolve(face: Experience) -> None:
    """Take a group's main draft, `face`, out of it. Another member takes its place."""
    if successor := face.members.filter(state=face.state).order_by("pk").first():
        _hand_over(face, successor)
    for member in face.members.all():
        _release(member)


@transaction.atomic
def bring_back(link: Evidence, *, by: User) -> Experience | None:
    """Undo a fold. Returns the draft that is back in the queue, unless one has yet to be written."""
    Library.lock()
    if link.how == How.ORIGIN or not Evidence.objects.filter(pk=link.pk).exists():
        raise Refused("That is not folded away.")
    draft = _unlink(link)
    episode = Episode.objects.filter(pk=link.episode_id)
    episode.update(kept_apart=True, awaits_folding=False)
    if draft is None:
        episode.enqueue(released=True)
    activity.record(
        by, activity.Verb.BROUGHT_BACK, draft or link.episode.session, f"From {link.experience_id}."
    )
    return draft


@transaction.atomic
def split(member: Experience, *, by: User) -> Experience:
    """Take an experience out of the one that it was folded or merged into, as a draft of its own."""
    Library.lock()
    member.refresh_from_db()
    if member.folded_into_id is None:
        raise Refused("That is not folded away.")
    activity.record(by, activity.Verb.BROUGHT_BACK, member, f"From {member.folded_into_id}.")
    return _release(member)


@transaction.atomic
def merge(other: Experience, into: Experience, *, by: User, seen: int) -> Experience:
    """Fold `other` into `into`, and propose its tips and wordings there."""
    with changing(other, seen) as other:
        into.refresh_from_db()
        changes.refuse_if_folded(other)
        if other.pk == into.pk or into.folded_into_id or into.is_turned_down:
            raise Refused("Merge into another draft or approved experience.")
        if other.current.kind != into.current.kind:
            raise Refused("A pitfall and a procedure cannot be merged.")
        if other.state == State.APPROVED and into.state != State.APPROVED:
            raise Refused("Merge the draft into the approved one instead, so that agents keep getting it.")
        review.decide(other, other.current, Decision.Verdict.MERGED, by, f"Into experience {into.pk}.")
        other.state, other.folded_into, other.waiting_since = State.MERGED, into, None
        other.members.update(folded_into=into, state=State.MERGED, version=other.version)
        for link in other.evidence.all():
            is_own = link.how == How.ORIGIN
            _link(
                into, link.episode, How.GROUPED if is_own else How(link.how), other if is_own else link.draft
            )
        other.evidence.exclude(how=How.ORIGIN).delete()
        changes.recount(other)
    ours = into.current.lesson
    theirs = blanks.in_terms_of(ours, other.current.lesson)
    merged = ours.changed(
        blanks=theirs.blanks or ours.blanks,
        tips=_joined_tips(ours.tips, [Tip(text=text) for text in theirs.tip_texts]),
        wordings=[text for text in [*ours.wordings, *theirs.all_wordings] if text != ours.request],
        applications=[*ours.applications, *theirs.applications],
    )
    return review.edit(
        into, blanks.pruned(merged), by=by, seen=into.version, note=f"Merged with experience {other.pk}."
    )


def _link(experience: Experience, episode: Episode, how: How, draft: Experience | None = None) -> None:
    experience.evidence.get_or_create(episode=episode, defaults={"how": how, "draft": draft})
    changes.recount(experience)


def _unlink(link: Evidence) -> Experience | None:
    if link.draft and link.draft.folded_into_id:
        return _release(link.draft)
    link.delete()
    changes.recount(link.experience)
    return None


def _release(member: Experience) -> Experience:
    main = member.folded_into
    assert main
    with changing(member) as member:
        member.folded_into, member.waiting_since = None, timezone.now()
        member.state = State.SUSPENDED if member.live_id else State.PENDING
    main.evidence.filter(draft=member).delete()
    changes.recount(main)
    wordings.withdraw(main, member.current.lesson)
    return member


def _may_be_changed(experience: Experience, route: Route) -> bool:
    """Not if it would replace a person's work: an open page, a waiting edit, or a corrected plan."""
    if experience.state != State.APPROVED or experience.is_claimed or experience.endorsed_by_id:
        return False
    head = experience.current
    if experience.has_proposal and head.origin == Revision.Origin.PERSON:
        return False
    brings_plan = head.route is not None and len(route.steps) > len(head.route.steps)
    written = experience.revisions.exclude(origin=Revision.Origin.PERSON)
    return not brings_plan or any(revision.lesson.plan == head.lesson.plan for revision in written)


def _has_rejected(experience: Experience, route: Route) -> bool:
    rejected = experience.revisions.filter(decisions__verdict=Decision.Verdict.REJECTED)
    return experience.state == State.APPROVED and any(r.route and r.route.covers(route) for r in rejected)


def _propose_change(target: Experience, draft: Lesson, authorship: Authorship) -> None:
    known, episode, route = target.current.route, authorship.episode, authorship.route
    assert known and episode and route
    lesson = target.current.lesson
    draft = blanks.in_terms_of(lesson, draft)
    lesson = lesson.changed(blanks=draft.blanks or lesson.blanks)
    # The page will show the new episode, in which the old tips' step numbers mean nothing.
    lesson = lesson.changed(tips=_joined_tips([Tip(text=text) for text in lesson.tip_texts], draft.tips))
    if len(route.steps) > len(known.steps):
        lesson = lesson.changed(plan=draft.plan, first_step=draft.first_step)
    lesson = blanks.pruned(lesson)
    if lesson.digest != target.current.digest:
        note = f"Session {episode.session_id} adds this."
        changes.propose(
            target, lesson, replace(authorship, route=known.joined_with(route), note=note), seen=None
        )
    _link(target, episode, How.REPEAT)
    wordings.suggest(target, [draft.request])


def _joined_tips(ours: list[Tip], theirs: list[Tip]) -> list[Tip]:
    known = {tip.text.casefold() for tip in ours}
    return [*ours, *(tip for tip in theirs if tip.text.casefold() not in known)]


def _join(draft: Experience, main: Experience, how: How = How.GROUPED) -> Experience:
    """Returns the group's main draft, which may now be the new one."""
    if main.is_untouched and _fitness_as_main(draft.current) > _fitness_as_main(main.current):
        _hand_over(main, draft)
        draft, main = main, draft
    with changing(draft) as draft:
        draft.folded_into, draft.waiting_since = main, None
        if main.live_id:
            draft.state = State.MERGED
    for link in draft.evidence.all():
        _link(main, link.episode, how, draft)
    if how != How.DECLINED:
        wordings.adopt(main, blanks.in_terms_of(main.current.lesson, draft.current.lesson).all_wordings)
        if main.is_untouched and not main.live_id:
            wordings.reconcile(main, draft.current.lesson)
    activity.record(activity.WORKER, activity.Verb.FOLDED, draft, f"Into experience {main.pk}.")
    return main


def _hand_over(main: Experience, successor: Experience) -> None:
    """Make `successor` the main draft of the rest of the group."""
    with changing(successor) as successor:
        successor.folded_into, successor.waiting_since = None, main.waiting_since
    Experience.objects.filter(pk=successor.pk).update(resembles=main.resembles, asked=main.asked)
    main.members.update(folded_into=successor)
    main.evidence.filter(draft=successor).delete()
    main.evidence.exclude(how=How.ORIGIN).update(experience=successor)
    changes.recount(main)
    changes.recount(successor)


def _fitness_as_main(revision: Revision) -> tuple[object, ...]:
    """What makes a good main draft: a more trusted outcome, then tips, screenshots and a shorter plan."""
    episode, lesson = revision.episode, revision.lesson
    trust = OutcomeSource.values.index(episode.outcome_source) if episode else 0
    pictured = bool(episode and episode.steps.exclude(screenshot=None).exists())
    return trust, min(len(lesson.tips), 3), pictured, -len(lesson.plan)
