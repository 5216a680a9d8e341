"""A scripted model whose skill is known, so that each figure of a study can be predicted."""

import json

from msgspec import to_builtins

from evoundo_engine import case_from_data
from evoundo_engine.study.folder import Folder
from evoundo_engine.study.results import Row
from evoundo_engine.synthesis.solver import solve


def scripted(tasks):
    """Proposes each task's reference mutation with no undo. Only when told an address does it repair one."""

    def answer(body):
        task = body["messages"][-1]["content"]
        lines = dict(line.split(": ", 1) for line in task.splitlines() if ": " in line)
        if "Mutation" not in lines:
            mutation = next(each.mutation for each in tasks if json.dumps(each.instruction) == lines["Instruction"])
            return {"mutation": to_builtins(mutation), "witness": [], "recovery": [], "contract": []}
        if "undeclared effect at" in task or "writes, in order" in task:
            return solve(case_from_data({"mutation": json.loads(lines["Mutation"])}))
        return "I cannot."

    return answer


def figures(summary, title):
    """The text of each figure, by its line's label and its column."""
    table = next(table for table in summary.tables if table.title == title)
    return {line[0].text: dict(zip(table.columns, (each.text for each in line), strict=True)) for line in table.lines}


def all_rows(path) -> list[Row]:
    return Folder(path).rows(list(range(len((path / "rows.jsonl").read_bytes().splitlines()))))


def numbered(rows):
    rows = list(rows)
    for number, row in enumerate(rows):
        row.id = number
    return rows
