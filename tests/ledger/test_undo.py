import json
import os
import random
import shutil
from contextlib import suppress

import pytest

from evoundo_engine import BadInput, Conflict, case_from_data, verify
from evoundo_engine.language.interpreter import apply
from tests.ledger.folder import SETTINGS, Folder, hooks


def test_a_conflict_names_the_address_and_the_change_and_a_chain_takes_only_those(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"model": "a", "n": 0}})
    for model, n in [("b", 0), ("b", 1), ("c", 1), ("d", 1)]:
        folder.settings({"model": model, "n": n})
    with pytest.raises(Conflict, match="by change 3") as caught:
        folder.ledger.undo(1)
    assert caught.value.addresses == ['routing["model"]']
    assert folder.labels() == {1: "blocked by 3", 2: "can be undone", 3: "blocked by 4", 4: "can be undone"}
    assert folder.ledger.undo(1, chain=True).undoes == [4, 3, 1]
    assert folder.json() == {"model": "a", "n": 1}


def test_in_text_the_blocker_is_the_change_to_the_same_lines(tmp_path):
    lines = [f"line {number}\n" for number in range(12)]
    folder = Folder(tmp_path, {"CLAUDE.md": "".join(lines)})
    for places in [(0, 10), (4,), (0,), (6,), (10,), (8,)]:
        for place in places:
            lines[place] = f"edited {lines[place]}"
        folder.change({"CLAUDE.md": "".join(lines)})
    assert folder.labels()[1] == "blocked by 3"
    assert folder.ledger.undo(1, chain=True).undoes == [3, 5, 1]
    assert [line[-1] for line in folder.text("CLAUDE.md").splitlines() if "edited" in line] == ["4", "6", "8"]


def test_a_change_that_was_undone_is_not_blamed(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"n": 0}})
    folder.settings({"n": 1})
    folder.ledger.undo(folder.settings({"n": 2}).id)
    folder.settings({"n": 3})
    assert folder.labels()[1] == "blocked by 4"


def test_a_change_that_came_back_is_blocked_by_what_came_after_that(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"n": 0}})
    folder.settings({"n": 1})
    folder.settings({"n": 2})
    folder.ledger.undo(1, chain=True)
    folder.settings({"n": 2})
    folder.settings({"n": 3})
    assert folder.labels()[2] == "blocked by 5"


def test_one_address_goes_back_whatever_came_later(tmp_path):
    folder = Folder(tmp_path, {".mcp.json": {"mcpServers": {"gh": {"command": "a", "n": 0}}}})
    folder.change({".mcp.json": {"mcpServers": {"gh": {"command": "b", "n": 1}}}})
    folder.change({".mcp.json": {"mcpServers": {"gh": {"command": "c", "n": 2}}}})
    folder.ledger.undo(1, only='tools["gh"]["command"]')
    assert folder.json(".mcp.json") == {"mcpServers": {"gh": {"command": "a", "n": 2}}}
    with pytest.raises(BadInput, match="did not touch"):
        folder.ledger.undo(1, only='tools["other"]')


def test_the_log_of_a_large_file_foretells_each_undo_too(tmp_path):
    rules = [f"Bash(command number {number})" for number in range(1500)]
    folder = Folder(tmp_path, {SETTINGS: {"allow": rules, "n": 0}})
    for extra, n in [(["a"], 0), (["a", "b"], 0), (["a", "b"], 1), (["b"], 1), (["b"], True)]:
        folder.settings({"allow": rules + extra, "n": n})
    assert list(folder.labels().values())[2:] == ["blocked by 5", "can be undone", "blocked by 4"]
    with pytest.raises(Conflict):
        folder.ledger.undo(1)
    folder.ledger.undo(2)
    assert folder.json() == {"allow": rules, "n": True}


def test_an_undo_can_be_undone_again_and_again(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"n": 0}})
    last = folder.settings({"n": 1})
    for value, label in [(0, "undone by 2"), (1, "can be undone"), (0, "undone by 2"), (1, "can be undone")]:
        last = folder.ledger.undo(last.id)
        assert (folder.json(), folder.labels()[1]) == ({"n": value}, label)


def test_edits_not_yet_recorded_are_recorded_first_and_kept(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"n": 0}})
    folder.settings({"n": 1})
    folder.write({SETTINGS: {"n": 1, "mine": True}})
    assert folder.ledger.undo(1).id == 3
    assert folder.json() == {"n": 0, "mine": True}
    assert folder.ledger.record() is None


def test_a_plan_is_refused_once_its_file_has_changed(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"n": 0}})
    plan = folder.ledger.plan(folder.settings({"n": 1}).id)
    folder.write({SETTINGS: {"n": 1, "mine": True}})
    with pytest.raises(Conflict, match="changed during the undo"):
        folder.ledger.apply(plan)
    assert folder.json() == {"n": 1, "mine": True}


def test_a_created_settings_file_keeps_what_was_added_later(tmp_path):
    folder = Folder(tmp_path)
    folder.settings({"permissions": {"allow": ["a"]}})
    folder.settings({"permissions": {"allow": ["a", "b"]}})
    folder.ledger.undo(1)
    assert folder.json() == {"permissions": {"allow": ["b"]}}


def test_a_comment_alone_is_a_change(tmp_path):
    folder = Folder(tmp_path, {"opencode.jsonc": '{\n  // why\n  "a": 1,\n\n  "b": 1\n}\n'})
    change = folder.change({"opencode.jsonc": '{\n  "a": 1,\n\n  "b": 1\n}\n'})
    folder.change({"opencode.jsonc": '{\n  "a": 1,\n\n  "b": 2\n}\n'})
    assert change.edits[0].effects[0].note == "comments, order or layout"
    folder.ledger.undo(change.id)
    assert folder.text("opencode.jsonc") == '{\n  // why\n  "a": 1,\n\n  "b": 2\n}\n'


def replace_link_with_file(root):
    (root / "link.md").unlink()
    (root / "link.md").write_text("now a file")


def replace_folder_with_file(root):
    shutil.rmtree(root / "private")
    (root / "private").write_text("now a file")


def replace_file_with_folder(root):
    (root / "plain.md").unlink()
    (root / "plain.md").mkdir()
    (root / "plain.md/inner").write_text("inner")


@pytest.mark.parametrize(
    "damage",
    [
        replace_link_with_file,
        replace_folder_with_file,
        replace_file_with_folder,
        lambda root: (root / "linked").unlink(),
        lambda root: (root / "another").symlink_to("../outside"),
        lambda root: (root / "loop").symlink_to("."),
        lambda root: (root / "dangling").symlink_to("nowhere"),
        lambda root: (root / "plain.md").write_text("seen under two names"),
        lambda root: (root / "plain.md").unlink(),
        lambda root: (root / "plain.md").write_bytes(b"\xff\x00binary"),
        lambda root: (root / "\udcff\n.md").write_text("a name that is not UTF-8"),
        lambda root: (root / "empty.json").touch(),
        lambda root: shutil.rmtree(root),
    ],
)
def test_links_folders_and_odd_files_come_back_exactly(tmp_path, damage):
    root, outside = tmp_path / "harness", Folder(tmp_path / "outside", {"theirs.md": "not ours to delete"})
    (root / "private").mkdir(0o700, parents=True)
    (root / "link.md").symlink_to("./plain.md")
    (root / "linked").symlink_to("../outside")
    folder = Folder(root, {"plain.md": "plain", "private/a.md": "a"}, include=["**"])
    before, theirs = folder.snapshot(), outside.snapshot()
    damage(root)
    change = folder.ledger.record()
    assert verify(folder.ledger.case(change.id)).evidence == "proved"
    folder.ledger.undo(change.id)
    assert (folder.snapshot(), outside.snapshot()) == (before, theirs)
    assert folder.ledger.record() is None


def test_a_folder_swapped_for_a_link_is_refused_both_ways(tmp_path):
    folder = Folder(tmp_path / "harness", {".claude/skills/a.md": "a"})
    skills = folder.path / ".claude/skills"
    skills.symlink_to(skills.rename(tmp_path / "dotfiles"))
    folder.ledger.record()
    assert folder.labels() == {1: "cannot be undone"}
    skills.unlink()
    shutil.copytree(tmp_path / "dotfiles", skills)
    with pytest.raises(Conflict, match="swapped a folder and a link"):
        folder.ledger.undo(2)
    assert (folder.text(".claude/skills/a.md"), (tmp_path / "dotfiles/a.md").read_text()) == ("a", "a")


def test_a_case_has_the_profiles_surfaces_and_its_mutation_makes_the_change(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: hooks("a", "b") | {"model": "x"}, ".gemini/settings.json": {"model": "y"}})
    change = folder.change(
        {
            SETTINGS: hooks("c", "a", "a") | {"model": "z"},
            ".gemini/settings.json": {"model": "w"},
            ".mcp.json": {"mcpServers": {"gh": {"command": "gh"}}},
            ".hermes/config.yaml": "toolsets: [web]\nday: 2020-01-01\nlimit: .inf\nhooks: {x: !!js f}\n",
            "CLAUDE.md": "Be brief.",
        }
    )
    case = case_from_data(folder.ledger.case(change.id).to_data())
    after = apply(case.mutation, case.state)
    assert [entry["hooks"][0]["command"] for entry in after["listeners"]["Stop"]] == ["c", "a", "a"]
    assert after["routing"] == {"model": "z", "model in .gemini/settings.json": "w"}
    assert after["tools"] == {"gh": {"command": "gh"}, "toolsets": {"value": ["web"]}}
    assert after["prompts"] == {"CLAUDE.md": "Be brief."}
    assert verify(case).evidence == "proved"


def test_tangled_edits_of_a_real_history_come_out_in_a_chain(tmp_path, shared):
    rows = [json.loads(line) for line in (shared / "histories/claude-settings.jsonl").read_bytes().splitlines()]
    folder = Folder(tmp_path, {SETTINGS: rows[0]["text"]})
    changes = [change for row in rows[1:] if (change := folder.settings(row["text"]))]
    for change in changes[38:48:7]:
        assert folder.ledger.plan(change.id, chain=True).undoes[-1] == change.id


@pytest.mark.parametrize("seed", range(4))
def test_in_random_histories_the_log_foretells_each_undo_and_each_undo_can_be_undone(tmp_path, seed):
    rng = random.Random(seed)
    folder = Folder(tmp_path, {SETTINGS: {"allow": []}, "CLAUDE.md": "a\nb\nc\nd\ne\n"})
    for step in range(14):
        value, lines = folder.json(), folder.text("CLAUDE.md").splitlines(keepends=True)
        value[rng.choice("xyz")] = step
        value["allow"].insert(rng.randint(0, len(value["allow"])), f"rule {step}")
        lines[rng.randrange(len(lines))] = f"line {step}\n"
        folder.change(dict(rng.sample([(SETTINGS, value), ("CLAUDE.md", "".join(lines))], rng.randint(1, 2))))
        entry, before = rng.choice(folder.ledger.log()), folder.snapshot()
        undo = None
        with suppress(Conflict):
            undo = folder.ledger.undo(entry.change.id)
        assert (undo is not None) == (entry.state == "undoable")
        if entry.state == "blocked":
            assert entry.blockers
            assert folder.snapshot() == before
            undo = folder.ledger.undo(entry.change.id, chain=True)
        if undo and step % 2:
            folder.ledger.undo(undo.id)
            assert folder.snapshot() == before


def test_a_created_file_that_was_renamed_is_blocked_by_the_rename(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {}})
    before = folder.snapshot()
    folder.change({".claude/commands/a.md": "Do it.\n"})
    folder.change({".claude/commands/a.md": None, ".claude/commands/b.md": "Do it.\n"})
    assert folder.labels() == {1: "blocked by 2", 2: "can be undone"}
    folder.ledger.undo(1, chain=True)
    assert folder.snapshot() == before


def test_settings_edited_under_their_new_name_are_not_split_in_two(tmp_path):
    local = ".claude/settings.local.json"
    folder = Folder(tmp_path, {SETTINGS: {"a": 1}})
    folder.change({SETTINGS: None, local: {"a": 1}})
    folder.change({local: {"a": 1, "b": 2}})
    before = folder.snapshot()
    with pytest.raises(Conflict, match="change 2"):
        folder.ledger.undo(1)
    assert folder.snapshot() == before


def test_hard_links_that_change_together_stay_links_and_no_other_is_written_through(tmp_path):
    folder = Folder(tmp_path, {"CLAUDE.md": "old\n"})
    for name in ("AGENTS.md", "untracked.md"):
        (tmp_path / name).hardlink_to(tmp_path / "CLAUDE.md")
    folder.ledger.record()
    folder.ledger.undo(folder.change({"CLAUDE.md": "new\n"}).id)
    assert (tmp_path / "AGENTS.md").samefile(tmp_path / "CLAUDE.md")
    assert [folder.text(name) for name in ("CLAUDE.md", "untracked.md")] == ["old\n", "new\n"]


def test_extended_attributes_outlast_an_undo(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {"a": 1}})
    try:
        os.setxattr(tmp_path / SETTINGS, "user.note", b"kept")
    except AttributeError, OSError:
        pytest.skip("the file system has no extended attributes")
    folder.ledger.undo(folder.settings({"a": 2}).id)
    assert os.getxattr(tmp_path / SETTINGS, "user.note") == b"kept"


def test_a_pipe_in_the_place_of_a_deleted_file_is_left_alone(tmp_path):
    folder = Folder(tmp_path, {SETTINGS: {}, "CLAUDE.md": "a\n"})
    folder.change({"CLAUDE.md": None})
    os.mkfifo(tmp_path / "CLAUDE.md")
    with pytest.raises(Conflict, match="A pipe"):
        folder.ledger.undo(1)
    assert (tmp_path / "CLAUDE.md").is_fifo()
