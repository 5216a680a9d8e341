"""Subclasses of dict that keep an index of their own, which must stay true through every kind of write."""

import pytest

from evoundo_engine import guard, probe


class Logged(dict):
    """Keeps its values in a log, with the position of each, as format-preserving TOML libraries do."""

    def __init__(self, **entries):
        self._log, self._at = [], {}
        for key, value in entries.items():
            self[key] = value

    def __setitem__(self, key, value):
        self._at[key] = len(self._log)
        self._log.append(value)
        super().__setitem__(key, value)

    def __delitem__(self, key):
        del self._at[key]
        super().__delitem__(key)

    def __copy__(self):
        return type(self)(**self)

    def indexed(self):
        return {key: self._log[at] for key, at in self._at.items()}


class Index:
    __slots__ = ("keys",)


class Hidden(Logged):
    """Its index is an object that is not looked into, as in sorted containers."""

    def __init__(self, **entries):
        self._index = Index()
        self._index.keys = frozenset()
        dict.update(self, entries)
        self._index.keys |= set(entries)

    def __setitem__(self, key, value):
        self._index.keys |= {key}
        dict.__setitem__(self, key, value)

    def __delitem__(self, key):
        self._index.keys -= {key}
        dict.__delitem__(self, key)

    def indexed(self):
        return {key: self[key] for key in self._index.keys}


class Dotted(dict):
    def __init__(self, **entries):
        super().__init__(entries)
        self.__dict__ = self

    def indexed(self):
        return {key: getattr(self, key) for key in self}


@pytest.fixture(params=[Logged, Hidden, Dotted])
def config(request):
    return request.param(a=1, z=2)


def test_rollback(config):
    with guard([config], check=lambda _: False):
        config["b"] = 3
        del config["a"]
    assert config == config.indexed() == {"a": 1, "z": 2}


def test_undo_under_a_later_edit(config):
    with guard([config]) as change:
        config["b"] = 3
        del config["a"]
    config["k"] = 4
    change.undo()
    assert config == config.indexed() == {"a": 1, "z": 2, "k": 4}


def test_probe(config):
    agreed = []

    def install(harness):
        agreed.append(harness[0] == harness[0].indexed())
        harness[0]["x"] = 1

    verdict = probe([config], install, lambda h, _: h[0].__delitem__("x"))
    assert verdict.counterexample[0].indexed() == {"x": 2}
    assert set(agreed) == {True}
    assert config == config.indexed() == {"a": 1, "z": 2}
