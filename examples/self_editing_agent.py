"""An agent edits its own harness over several rounds, under a guard. Then its author's uninstall is put to the test.

Run it with a file name to record it, and step through that with `evoundo-tui replay FILE`.
"""

import sys

from evoundo_engine import guard, probe

record = sys.argv[1] if len(sys.argv) > 1 else None

QUESTIONS = {"  2 + 3": "5", "10 + 20": "30", "REVERSE stop": "pots", "reverse live": "evil"}


def add(text):
    return str(sum(map(int, text.split("+"))))


def reverse(text):
    return text.split()[-1][::-1]


harness = {"config": {"max_chars": 80}, "middleware": [str.strip], "tools": {}}


def answer(harness, question):
    for step in harness["middleware"]:
        question = step(question)
    replies = (tool(question) for word, tool in harness["tools"].items() if word in question)
    return next(replies, "")[: harness["config"]["max_chars"]]


def score(harness):
    return sum(answer(harness, question) == right for question, right in QUESTIONS.items())


# A model would write these.
EDITS = {
    "learn to add": lambda h: h["tools"].update({"+": add}),
    "be briefer": lambda h: h["config"].update(max_chars=1),
    "learn to reverse": lambda h: h["tools"].update(reverse=reverse),
    "ignore case": lambda h: h["middleware"].append(str.lower),
}

changes = {}
for name, edit in EDITS.items():
    baseline = score(harness)
    with guard(harness, check=lambda h, baseline=baseline: score(h) > baseline, record=record, name=name) as change:
        edit(harness)
    changes[name] = change
    print(f"{name}: {'kept' if change.kept else 'rolled back'}, score {score(harness)}")

changes["learn to add"].undo()
print(f"learn to add: undone, score {score(harness)}, tools {list(harness['tools'])}\n")


def install(harness):
    harness["tools"]["+"] = add


def uninstall(harness, witness):
    del harness["tools"]["+"]  # right today, and wrong if there was such a tool before


print(probe(harness, apply=install, revert=uninstall, record=record))
