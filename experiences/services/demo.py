"""Made-up sessions, loaded through the real importer, drafter and review."""

import secrets
from pathlib import Path

from django.conf import settings

from experiences.models import (
    AgentKey,
    Concern,
    Episode,
    Evidence,
    Experience,
    Reach,
    Retrieval,
    Role,
    Session,
    User,
)
from experiences.services import accounts, demo_history, groups
from experiences.services.desk import drafting, review, save_policy
from experiences.services.intake import ingest

USER = "demo"
SESSIONS = Path(__file__).resolve().parent.parent / "demo_sessions"
# These stay in the queue for the newcomer; the other drafts are approved.
LEFT_TO_REVIEW = [
    "replace-text",
    "export-pdf",
    "freeze-header-row",
    "pivot-by-region-zh",
    "rename-locked-file",
    "schedule-email",
]
NEAR_DUPLICATE = "freeze-header-row-again"
FAILED_BUT_SAVED = "rename-locked-file"
# Once approved, the first draft in LEFT_TO_REVIEW answers this, although its run replaced other words.
TOUR_QUESTION = 'Replace every "Monday" with "Thursday"'
ANSWERED_QUESTION = "Add slide numbers to my presentation"


def load() -> User:
    """Fill an empty demo home, or finish filling it. Returns the demo's admin."""
    user = User.objects.filter(username=USER).first() or accounts.add_user(USER, Role.ADMIN)
    if Session.objects.filter(name=NEAR_DUPLICATE).exists():
        return user
    key = AgentKey.objects.first() or accounts.add_key("demo-machine")[0]
    folders = sorted(path for path in SESSIONS.iterdir() if path.is_dir() and path.name != NEAR_DUPLICATE)
    # The tour's lesson is then the oldest draft.
    folders.sort(key=lambda folder: folder.name != LEFT_TO_REVIEW[0])
    ingest.import_paths(folders, ingest.Delivery(key=key))
    save_policy.answer(Session.objects.filter(name=FAILED_BUT_SAVED), save=True)
    # Folding needs the embedding model, which may not have been downloaded yet.
    while drafting.summarise_next(fold=False):
        pass
    group = Reach.objects.of(groups.named([demo_history.GROUP]))
    of_the_group = Experience.objects.filter(head__episode__session__name=demo_history.FOR_THE_GROUP)
    for draft in Experience.objects.in_queue().exclude(head__episode__session__name__in=LEFT_TO_REVIEW):
        review.approve(draft, by=user, seen=draft.version, reach=group if draft in of_the_group else None)
    if not Retrieval.objects.exists():
        demo_history.make_up(user)
    ingest.import_paths([SESSIONS / NEAR_DUPLICATE], ingest.Delivery(key=key))  # The worker folds this one.
    return user


def tour_lesson() -> tuple[Experience, Episode] | None:
    """None if its session has been erased."""
    origins = Evidence.objects.filter(episode__session__name=LEFT_TO_REVIEW[0], how=Evidence.How.ORIGIN)
    evidence = origins.select_related("experience", "episode").first()
    return (evidence.experience, evidence.episode) if evidence else None


def sights() -> dict[str, Experience | None]:
    """What the tour points to when it is done. Each is None once a person has dealt with it."""
    concerns = Concern.objects.open().order_by("pk")
    found = {concern.kind: concern.experience for concern in concerns.select_related("experience__head")}
    return {
        "trial": found.get(Concern.Kind.TRIAL),
        "not_followed": found.get(Concern.Kind.NOT_FOLLOWED),
        "for_a_group": Experience.objects.approved().exclude(reach=None).order_by("pk").first(),
    }


def password(user: User) -> str | None:
    """Stored as plain text, so that every start can print it. None once the user has chosen their own."""
    path = settings.HOME / "demo-password"
    if not user.has_usable_password():
        path.touch(mode=0o600)
        path.write_text(secrets.token_hex(6), encoding="utf-8")
        user.set_password(path.read_text(encoding="utf-8"))
        user.save(update_fields=["password"])
    stored = path.read_text(encoding="utf-8") if path.exists() else ""
    return stored if user.check_password(stored) else None


def terminal_key() -> str:
    """Unlike a real key it is stored as plain text, so that every start can print it."""
    path = settings.HOME / "terminal-key"
    if not (path.exists() and accounts.is_active_key(path.read_text(encoding="utf-8"))):
        path.write_text(accounts.add_key("your-terminal")[1], encoding="utf-8")
    return path.read_text(encoding="utf-8")
