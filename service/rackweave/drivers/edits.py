"""Opens, finishes and cancels edits on a Liqid-style director, and never cancels someone else's.

A director allows one open edit, and does not say whose it is. A cancel names only a group or a
machine. Nobody else edits our own, so an edit on those is cancelled whenever the journal has it.
Another group's owner may open an edit on it at any moment, and the journal cannot tell theirs from
ours. So an edit there is cancelled only by the call that saw it open, and has not seen it close.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from rackweave.common.director import (
    Director,
    DirectorError,
    DirectorState,
    Group,
    Machine,
    Refused,
    Unavailable,
)
from rackweave.drivers.errors import FabricBusy
from rackweave.drivers.journal import Edit, Journal


@dataclass
class Editor:
    director: Director
    journal: Journal
    save: Callable[[], None]
    group: str
    """The name of our own group."""
    is_ours: Callable[[DirectorState, Machine], bool]
    _seen_open: Edit | None = None
    """The edit that the director opened for the present call, unless it may have closed since."""

    @contextmanager
    def cancelling_open_edits(self) -> Iterator[None]:
        """Cancel our open edit first, and after an error: it would block all other tenants."""
        self._cancel()
        try:
            yield
        except DirectorError:
            with suppress(DirectorError):
                self._cancel()
            raise
        finally:
            self._seen_open = None

    def own_group(self, state: DirectorState) -> Group:
        return state.group_named(self.group) or self.director.create_group(self.group)

    def edit_pool(
        self, group: Group, add: Collection[str] = (), remove: Collection[str] = ()
    ) -> None:
        if not (add or remove):
            return
        with self._editing(("pool", group.id)):
            for device in sorted(add):
                self.director.add_to_group(group.id, device)
            for device in sorted(remove):
                self.director.remove_from_group(group.id, device)
            edit, self._seen_open = self._seen_open, None
            try:
                self.director.finish_pool_edit(group.id)
            except DirectorError:
                # The request may have closed the edit all the same. It has not if nothing moved.
                now = group.name != self.group and self.director.survey().group_named(group.name)
                if now and now.free.issuperset(remove) and now.free.isdisjoint(add):
                    self._seen_open = edit
                raise

    def reprogram(self, machine: Machine, connect: set[str], disconnect: set[str]) -> None:
        if connect or disconnect:
            with self._editing(("fabric", machine.id)):
                for device in sorted(disconnect):
                    self.director.disconnect(machine.id, device)
                for device in sorted(connect):
                    self.director.connect(machine.id, device)
                self.director.reprogram(machine.id)

    def check_none_is_open(self) -> None:
        """Raise `FabricBusy` if an edit is open. No call shows one, so try to open an empty one."""
        own = self.own_group(self.director.survey())
        with self._editing(("pool", own.id)):
            self.director.cancel_pool_edit(own.id)

    @contextmanager
    def _editing(self, edit: Edit) -> Iterator[None]:
        """Open an edit, which the body must finish or cancel. The journal has it meanwhile."""
        earlier, (kind, target) = self.journal.edits, edit
        self._record([*earlier, edit])
        try:
            (self.director.edit_pool if kind == "pool" else self.director.edit_fabric)(target)
        except Refused as error:
            self._record([*earlier, *sorted(self.journal.strays)])
            raise FabricBusy(
                f"waiting for the director to allow an edit: {error}{self._advice()}"
            ) from error
        self._seen_open = edit
        self._record([edit])  # It opened, so no earlier edit was still open.
        try:
            yield
        except Refused as error:
            if self._cancel():
                raise
            # There was no edit to cancel, so the director refused because it has restarted.
            raise Unavailable(f"the director has lost our edit: {error}") from error
        self._seen_open = None
        self._record([])

    def _advice(self) -> str:
        """What an admin can do about an edit that may be ours, but that we must not cancel."""
        doubtful = self._on_others_groups(self.director.survey()) if self.journal.edits else {}
        return "".join(
            f". Rackweave may have left an edit open on the group {name}. "
            "If its owner is not editing it, cancel that edit on the director"
            for name in doubtful.values()
        )

    def _on_others_groups(self, state: DirectorState) -> dict[Edit, str]:
        """The journal's edits on other people's groups, each with the name of its group."""
        names: dict[Edit, str] = {("pool", group.id): group.name for group in state.groups}
        return {e: names[e] for e in self.journal.edits if names.get(e, self.group) != self.group}

    def _cancel(self) -> bool:
        """Cancel an edit that we have left open, and no other. Return whether there was one."""
        if not self.journal.edits:
            return False
        state = self.director.survey()
        # Look the ids up again, since a machine's or a group's may be someone else's by now.
        ours: set[Edit] = {("fabric", m.id) for m in state.machines if self.is_ours(state, m)}
        ours |= {("pool", group.id) for group in state.groups if group.name == self.group}
        seen_open, self._seen_open = self._seen_open, None
        for edit in self.journal.edits:
            if edit in ours or edit == seen_open:
                with suppress(Refused):
                    if edit[0] == "pool":
                        self.director.cancel_pool_edit(edit[1])
                    else:
                        self.director.cancel_fabric_edit(edit[1])
                    self._record([])
                    return True
        self.journal.strays = ours & {*self.journal.strays, *self.journal.edits}
        # A refused cancel does not prove that an edit is closed, so keep it in the journal.
        kept = ours | self._on_others_groups(state).keys()
        self._record([edit for edit in self.journal.edits if edit in kept])
        return False

    def _record(self, edits: list[Edit]) -> None:
        self.journal.edits = list(dict.fromkeys(edits))
        self.save()
