"""Changing the run: a user's edit, more repair, and saving what came of it."""

import re
from functools import partial
from pathlib import Path
from typing import Final

from msgspec import structs

from evoundo_engine.errors import BadInput
from evoundo_engine.language.case import Case, Programs
from evoundo_tui.actions import action
from evoundo_tui.screens.debugger.view import DebuggerView

_GROUP: Final = "Edit and fork"


class Forking(DebuggerView):
    _draft: tuple[Case, str] | None = None  # an edit that was left unfinished

    @action("e", "Edit the witness, recovery and contract", hint="edit", group=_GROUP)
    async def action_edit(self) -> None:
        await self._edit(externally=False)

    @action("E", "Edit them in $EDITOR", group=_GROUP)
    async def action_edit_externally(self) -> None:
        await self._edit(externally=True)

    async def _edit(self, externally: bool) -> None:
        from evoundo_tui.programs_text import programs_text
        from evoundo_tui.screens.editor import EditorScreen

        case = self._case_here()
        if self.app.veil.mask(case.programs) != case.programs:
            raise BadInput(f"These programs hold a secret. Press {self.app.key_for('reveal')} to reveal it, then edit.")
        text = self._draft[1] if self._draft and self._draft[0] is case else programs_text(case.programs)

        def keep(draft: str) -> None:
            self._draft = case, draft

        editor = EditorScreen(case, text, self._submit, keep)
        if not (externally and editor.edit_externally(self.app)):
            await self.app.push_screen(editor)

    def _submit(self, programs: Programs) -> None:
        self.session.submit(programs)
        self._draft = None
        self._follow_the_loop()

    @action("r", "Repair on from here, with the model if there is one", group=_GROUP)
    def action_repair(self) -> None:
        self._go_on(solver=False)

    @action("R", "Repair on from here, with the solver", group=_GROUP)
    def action_repair_with_solver(self) -> None:
        self._go_on(solver=True)

    def _go_on(self, solver: bool) -> None:
        self.session.require_programs()
        if (verdict := self.cursor.attempt.verdict) and verdict.is_final:
            return self.tell(
                "This attempt needs no repair."
                if verdict.admitted
                else "No repair can help: the mutation itself is at fault."
            )
        self.session.go_on(self.cursor.position.attempt, solver=solver)
        return self._follow_the_loop()

    def _follow_the_loop(self) -> None:
        self.trailing = True
        self.keep_up()

    @action("x", "Cancel the attempt that is running", hint="cancel", group=_GROUP)
    def action_cancel_attempt(self) -> None:
        self.session.cancel()

    @action("s", "Save the repaired case", group=_GROUP)
    async def action_save_case(self) -> None:
        attempts, here = self.cursor.entry.attempts, self.cursor.position.attempt
        admitted = [number for number, each in enumerate(attempts) if each.admitted]
        number = here if here in admitted or not admitted else admitted[-1]
        state = "admitted" if admitted else "still rejected"
        await self._offer_to_save(
            self._case_here(number), f"Save attempt {number} ({state}) as", "repaired" * bool(admitted)
        )

    @action("S", "Save the counterexample as a case of its own", group=_GROUP)
    async def action_save_counterexample(self) -> None:
        case, verdict = self._case_here(), self.cursor.attempt.verdict
        if not verdict or verdict.counterexample is None:
            return self.tell("This attempt has no counterexample.")
        # The goal was written for the case's own state, and on this one could hide the fault.
        case = structs.replace(case, name=f"{case.name}-counterexample", state=verdict.counterexample, goal=[])
        return await self._offer_to_save(case, "Save the counterexample as", "")

    def _case_here(self, number: int | None = None) -> Case:
        """As an attempt has it or, if that has no programs, the last before it."""
        self.session.require_programs()
        earlier = range(self.cursor.position.attempt if number is None else number, -1, -1)
        case = next(filter(None, (self.cursor.attempt_at(each).case for each in earlier)), self.cursor.opened.given)
        if not case.mutation and "proposing" in self.cursor.opened.repair:
            raise BadInput("No change has been proposed yet.")
        return case

    async def _offer_to_save(self, case: Case, question: str, suffix: str) -> None:
        name = re.sub(r"[^\w.-]+", "-", f"{case.name} {suffix}").strip("-.")[:100]
        await self.ask(question, partial(self._save_as, case), f"{name}.json")

    async def _save_as(self, case: Case, name: str) -> None:
        from os.path import expanduser

        from evoundo_engine.language.saving import save_case

        def save() -> None:
            save_case(case, path)
            self.tell(f"Saved {path}", "good")

        path = Path(expanduser(name.strip()))  # noqa: PTH111  # unlike Path's, it takes an unknown ~name as it is
        if path.is_file():
            await self.confirm(f"{path} exists. Replace it?", save)
        else:
            save()
