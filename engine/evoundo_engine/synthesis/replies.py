"""Checks what a synthesizer returns, whoever it is, before any of it becomes a case."""

import re
from collections.abc import Iterable, Mapping
from typing import Final

from msgspec import json, structs, to_builtins

from evoundo_engine.documents.reading import read_value
from evoundo_engine.errors import BadInput
from evoundo_engine.harness.equivalence import equivalent
from evoundo_engine.harness.tree import Value
from evoundo_engine.language.case import Case, Programs
from evoundo_engine.language.validation import case_from_data, programs_from_data
from evoundo_engine.synthesis.synthesizer import NoCandidate, Reply

_FENCED: Final = re.compile(r"^```(?:json)?\s*?$(.*?)^```", re.DOTALL | re.MULTILINE)


def candidate_from(reply: Reply, case: Case, *, proposing: bool) -> Case:
    """`case` with the reply's programs. Only a proposal may bring a mutation."""
    try:
        data = _as_data(reply)
        if proposing:
            case = structs.replace(case, mutation=case_from_data({"mutation": data.pop("mutation", None)}).mutation)
            if not case.mutation:
                raise BadInput("its mutation is empty.")
        elif "mutation" in data:
            raise BadInput("the mutation is frozen, so give only a witness, a recovery and a contract.")
        return case.with_programs(programs_from_data(data))
    except BadInput as error:
        raise NoCandidate("malformed", f"The reply cannot be used: {error}") from None


def refuse_cut_off(finish_reason: str) -> None:
    if finish_reason == "length":
        raise NoCandidate("cut off", "The reply reached the token limit before it ended.")


def refuse_mask(candidate: Case, given: Case) -> None:
    """A model sees secrets masked. A program that wrote the mask back would put it in the secret's place."""
    if _holds_mask(candidate) and not _holds_mask(given):
        raise NoCandidate("malformed", "The reply cannot be used: it copies the mask of a secret into a program.")


def refuse_repeat(candidate: Case, judged: Iterable[tuple[int, Case]]) -> None:
    for number, earlier in judged:
        # `==` is quick, but takes 1 and true as equal.
        if earlier.programs == candidate.programs and equivalent(*to_builtins([earlier.programs, candidate.programs])):
            raise NoCandidate("repeated", f"The reply repeats the programs of attempt {number}.")


def _as_data(reply: Reply) -> dict[str, Value]:
    data: Value = reply
    if isinstance(reply, str):
        if not reply.strip():
            raise NoCandidate("empty", "The reply is empty.")
        fenced = _FENCED.search(reply)
        data = read_value(fenced[1] if fenced else reply, "json")
    elif isinstance(reply, Programs):
        try:
            data = to_builtins(reply)
        except TypeError, RecursionError:
            raise BadInput("it holds a value that JSON has no form for.") from None
    if not isinstance(data, Mapping):
        raise BadInput("expected one object, with a witness, a recovery and a contract.")
    return dict(data)


def _holds_mask(case: Case) -> bool:
    from evoundo_engine.harness.masking import MASK

    return MASK.encode() in json.encode([case.mutation, case.programs])
