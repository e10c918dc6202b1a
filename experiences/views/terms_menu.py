"""The menu beside Approve: which groups get the text, and whether it goes on trial."""

from contextlib import suppress
from dataclasses import dataclass

from django.http import QueryDict
from django.utils.http import urlencode

from experiences.models import Experience, KeyGroup, Reach
from experiences.services import groups
from experiences.services.desk import terms
from experiences.services.desk.terms import KEEP, Keep, Terms
from experiences.services.errors import Refused

SHARES = (5, 10, 20, 50)


def reach_in(sent: QueryDict) -> Reach | Keep | None:
    ticked = _groups_in(sent)
    return KEEP if ticked is None else Reach.objects.of(ticked)


def percent_in(sent: QueryDict) -> int | Keep | None:
    if "trial" not in sent:
        return KEEP
    return terms.percent_in(share) if (share := sent.get("trial", "")) else None


@dataclass
class Menu:
    # What it holds until somebody changes it.
    offered: Terms
    all_groups: list[KeyGroup]
    ticked: list[KeyGroup]
    percent: int | None

    @property
    def shares(self) -> list[int]:
        return sorted({*SHARES, *filter(None, [self.percent, self.offered.percent])})

    @property
    def names(self) -> str:
        return ", ".join(group.name for group in self.ticked)

    @property
    def reach(self) -> Reach | None:
        """It is not saved, since only looking at a choice must change nothing."""
        ids = sorted(group.pk for group in self.ticked)
        return Reach(group_ids=" ".join(map(str, ids))) if ids else None

    @property
    def has_other_groups(self) -> bool:
        return _ids(self.reach) != _ids(self.offered.reach)

    @property
    def query(self) -> str:
        """What has been changed in it, for an address."""
        ticks = {"group": [group.name for group in self.ticked]} if self.ticked else {"everyone": ["yes"]}
        fields = ticks if self.has_other_groups else {}
        if self.percent != self.offered.percent:
            fields["trial"] = [str(self.percent or "")]
        return f"?{urlencode(fields, doseq=True)}" if fields else ""


def menu_of(offered: Terms, sent: QueryDict | None = None) -> Menu:
    """Only what the person changed is taken from `sent`, so an old page undoes nobody's newer choice."""
    everyone = list(KeyGroup.objects.all())
    ids = offered.reach.ids if offered.reach else frozenset()
    menu = Menu(offered, everyone, [group for group in everyone if group.pk in ids], offered.percent)
    if not sent:
        return menu
    # The page says what is wrong with a choice that cannot be read.
    with suppress(Refused):
        if (ticked := _groups_in(sent)) is not None:
            theirs = Menu(offered, everyone, [group for group in everyone if group in ticked], menu.percent)
            menu = theirs if _ids(theirs.reach) != sent.get("offered_groups") else menu
    with suppress(Refused):
        if (percent := percent_in(sent)) is not KEEP and sent.get("trial") != sent.get("offered_trial"):
            menu.percent = percent
    return menu


def for_approval(item: Experience, sent: QueryDict) -> Menu:
    # An approved text is approved again only with edits, which go on trial if it is.
    offered = terms.present(item) if item.served_id == item.head_id else terms.chosen(item)
    return menu_of(offered, sent)


def _groups_in(sent: QueryDict) -> list[KeyGroup] | None:
    """Empty for everyone, and None if it does not say."""
    if names := sent.getlist("group"):
        return groups.existing(names)
    return [] if "everyone" in sent else None


def _ids(reach: Reach | None) -> str:
    return reach.group_ids if reach else ""
