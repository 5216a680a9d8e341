"""A case: a state, a change to it, and the programs that claim to undo that change."""

from typing import Any, Final

from msgspec import Struct, field, structs, to_builtins

from evoundo_engine.harness.address import parse_address
from evoundo_engine.harness.diagnosis import Phase
from evoundo_engine.harness.tree import ABSENT, Path
from evoundo_engine.language.behaviours import Operation
from evoundo_engine.language.operations import MutationStep, RecoveryStep, WitnessStep

PHASES: Final[tuple[Phase, ...]] = ("witness", "mutation", "recovery")


class Check(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One part of a goal: the address is `present` or not, or it `equals` a value."""

    address: str
    present: bool | None = None
    equals: Any = ABSENT

    @property
    def path(self) -> Path:
        return parse_address(self.address)


class Programs(Struct, frozen=True, forbid_unknown_fields=True):
    """The part of a case that a repair may change."""

    witness: list[WitnessStep] = []
    recovery: list[RecoveryStep] = []
    contract: list[str] = []


class Case(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A change to an agent's harness, with the programs that claim to undo it."""

    schema: str = field(default="", name="$schema")  # lets an editor find the JSON Schema
    name: str = ""
    description: str = ""
    instruction: str = ""
    family: str = ""
    state: dict[str, Any] = {}
    mutation: list[MutationStep]
    witness: list[WitnessStep] = []
    recovery: list[RecoveryStep] = []
    contract: list[str] = []
    goal: list[Check] = []

    @property
    def programs(self) -> Programs:
        return Programs(self.witness, self.recovery, self.contract)

    def with_programs(self, programs: Programs) -> Case:
        return structs.replace(self, **structs.asdict(programs))

    def to_data(self) -> dict[str, Any]:
        """The case as a file holds it, with its state and programs spelled out even where they are empty."""
        data: dict[str, Any] = to_builtins(self)
        empty: dict[str, Any] = {"state": {}, "witness": [], "recovery": [], "contract": []}
        data = empty | data
        return {name: data[name] for name in self.__struct_encode_fields__ if name in data}

    def program(self, phase: Phase) -> list[Operation]:
        program: list[Operation] = getattr(self, phase)
        return program
