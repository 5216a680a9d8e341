import asyncio
import contextvars
import threading
from collections import ChainMap, Counter, OrderedDict, UserDict, defaultdict, deque, namedtuple
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import msgspec
import pydantic
import pytest

from evoundo_engine import BadInput, Conflict, guard


def never(_):
    return False


class Hostile:
    """It cannot be compared, hashed, printed or copied."""

    def _refuse(self, *_):
        raise RuntimeError("touched")

    __eq__ = __hash__ = __repr__ = __bool__ = __deepcopy__ = __copy__ = _refuse


def test_an_edit_that_passes_is_kept():
    harness = {"config": {"retries": 3}}
    with guard(harness, check=lambda h: h["config"]["retries"] > 3) as change:
        harness["config"]["retries"] = 5
    assert change.kept
    assert harness == {"config": {"retries": 5}}
    assert change.addresses == ['config["retries"]']


def test_a_failed_check_restores_in_place_and_in_order():
    config, chain = {"a": 1, "b": 2, "c": 3}, [len, print]
    harness = {"config": config, "middleware": chain}
    with guard(harness, check=never) as change:
        config["a"] = config.pop("a")
        del config["b"]
        chain.reverse()
        harness["middleware"] = []
    assert not change.kept
    assert harness["config"] is config
    assert harness["middleware"] is chain
    assert list(config.items()) == [("a", 1), ("b", 2), ("c", 3)]
    assert chain == [len, print]


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("where", ["block", "check"])
def test_whatever_is_raised_rolls_back_and_goes_on(error, where):
    harness = {"tools": []}

    def fail(h):
        h["tools"].append("second")
        raise error

    def edit():
        with guard(harness, check=fail if where == "check" else None):
            harness["tools"].append("first")
            if where == "block":
                fail(harness)

    with pytest.raises(error):
        edit()
    assert harness == {"tools": []}


def test_one_and_true_differ_as_values_and_as_keys():
    harness = {"flag": 1, "by": {1: "a"}, "among": {1}}
    with guard(harness, check=never) as change:
        harness["flag"] = True
        harness["by"][True] = harness["by"].pop(1)
        harness["among"].clear()
        harness["among"].add(1.0)
    assert repr(harness) == "{'flag': 1, 'by': {1: 'a'}, 'among': {1}}"
    assert {address.partition("[")[0] for address in change.addresses} == {"flag", "by", "among"}


def test_the_standard_containers_are_looked_into():
    pair = namedtuple("pair", "name items")

    def make():
        return {
            "tuple": ([1], pair("x", [2])),
            "ordered": OrderedDict(a=1, b=2),
            "default": defaultdict(list, a=[1]),
            "counter": Counter(a=2),
            "deque": deque([1, 2], maxlen=2),
            "set": {1},
            "wrapped": ChainMap(UserDict(a=1)),
        }

    harness = make()
    with guard(harness, check=never):
        harness["tuple"][0].append(9)
        harness["tuple"][1].items.clear()
        harness["ordered"].move_to_end("a")
        harness["default"]["b"].append(2)
        harness["counter"].update("ab")
        harness["deque"].append(3)
        harness["set"].add(2)
        harness["wrapped"]["a"] = 2
    assert repr(harness) == repr(make())


def test_a_subclass_gets_back_its_attributes_even_if_it_refuses_deletion():
    class Registry(dict):
        def __init__(self):
            self.order = []

        def __setitem__(self, key, value):
            self.order.append(key)
            super().__setitem__(key, value)

        def __delitem__(self, key):
            raise TypeError("append only")

    registry = Registry()
    registry["a"] = 1
    with guard({"tools": registry}, check=never):
        registry["b"] = registry["a"] = 2
    assert (registry, registry.order) == ({"a": 1}, ["a"])


def test_dataclasses_and_structs_frozen_or_slotted():
    @dataclass(frozen=True, slots=True)
    class Limits:
        tags: list
        rate: int = 1

    class Model(msgspec.Struct, frozen=True):
        stops: list

    @dataclass
    class Agent:
        limits: Limits
        model: Model
        notes: dict = field(default_factory=dict)

    agent = Agent(limits := Limits([]), Model([]))
    with guard(agent, check=never):
        object.__setattr__(limits, "rate", 2)
        limits.tags.append("x")
        agent.model.stops.append("x")
        msgspec.structs.force_setattr(agent.model, "stops", None)
        agent.limits, agent.extra = None, 1
        del agent.notes
    assert vars(agent) == {"limits": Limits([]), "model": Model([]), "notes": {}}
    assert agent.limits is limits


def test_pydantic_gets_back_its_private_extra_and_set_fields():
    class Settings(pydantic.BaseModel, extra="allow", validate_assignment=True):
        retries: int = 3
        _calls: list = pydantic.PrivateAttr(default_factory=list)

    settings = Settings()
    with guard({"settings": settings}, check=never):
        settings.retries, settings.colour = 5, "red"
        settings._calls.append(1)
    assert settings == Settings()
    assert settings.model_dump(exclude_unset=True) == {}


def test_sharing_cycles_and_any_depth_survive():
    shared = [1]
    harness = {"a": shared, "b": shared, "deep": (inner := [])}
    harness["self"] = harness
    for _ in range(20_000):
        inner.append(inner := [])
    with guard(harness, check=never) as change:
        harness["b"] = [1]
        del harness["self"]
        inner.append("x")
    assert harness["a"] is harness["b"] is shared
    assert harness["self"] is harness
    assert inner == []
    assert {address.partition("[")[0] for address in change.addresses} == {"self", "deep"}


def test_other_objects_are_kept_by_reference_and_named():
    client = Hostile()
    harness = {"clients": [client], "log": print, "path": b"x"}
    with guard(harness, check=never) as change:
        client.timeout = 5
        harness["clients"] = [Hostile()]
    assert harness["clients"][0] is client
    assert client.timeout == 5
    assert change.addresses == ["clients[0]"]
    assert sorted(change.unseen) == ["clients[0]", "log"]
    assert change.unseen["clients[0]"] is client


def test_look_into_takes_objects_and_classes_within_reach_or_not():
    class Box:
        __slots__ = ("__hidden", "content")

    named, other, apart = Box(), Box(), Box()
    with guard([named, other], check=never, look_into=[named, apart]) as change:
        named.content = named._Box__hidden = other.content = apart.content = 1
    assert [hasattr(box, "content") for box in (named, other, apart)] == [False, True, False]
    assert not hasattr(named, "_Box__hidden")
    assert list(change.unseen) == ["harness[1]"]
    with guard([other], check=never, look_into=[Box]):
        other.content = 2
    assert other.content == 1


def test_a_key_whose_hash_the_block_changed_is_found_again():
    @dataclass(unsafe_hash=True)
    class Key:
        name: str

    old, new = Key("old"), Key("new")
    harness = {"by": {old: 1}}
    with guard(harness, check=never):
        harness["by"][new] = 2
        old.name, new.name = "x", "y"
    assert harness["by"] == {Key("old"): 1}


@pytest.mark.parametrize("harness", [None, "text", object(), dict])
def test_a_harness_with_nothing_to_look_into_is_refused(harness):
    for _ in range(2):  # the first refusal must not hold its turn
        with pytest.raises(BadInput, match="nothing to look into"), guard(harness):
            pass


def test_an_outer_rollback_takes_back_what_inner_guards_kept_or_undid():
    harness = {}
    with guard(harness) as early:
        harness["early"] = 1
    with guard(harness, check=never):
        with guard(harness) as inner:
            harness["inner"] = 1
        with guard(harness, check=never):
            harness["dropped"] = 1
        early.undo()
        assert harness == {"inner": 1}
    assert harness == {"early": 1}
    assert (inner.kept, early.undone) == (False, False)


def test_an_async_check_is_awaited_and_a_plain_with_refuses_it():
    harness = {}

    async def check(h):
        await asyncio.sleep(0)
        return "good" in h

    async def main():
        for key in ("bad", "good"):
            async with guard(harness, check=check):
                harness[key] = 1

    asyncio.run(main())
    with pytest.raises(BadInput, match="async with"), guard(harness, check=check):
        harness["unchecked"] = 1
    assert harness == {"good": 1}


def test_cancellation_rolls_back_and_lets_the_next_task_in():
    harness = {}

    async def edit(key, seconds):
        async with guard(harness):
            harness[key] = 1
            await asyncio.sleep(seconds)

    async def main():
        holder, waiter, last = (asyncio.create_task(edit(*job)) for job in [("a", 60), ("b", 60), ("c", 0)])
        await asyncio.sleep(0.01)
        with pytest.raises(Conflict, match="async with"), guard(harness):
            pass
        waiter.cancel()
        holder.cancel()
        await asyncio.wait([holder, waiter, last])

    asyncio.run(main())
    assert harness == {"c": 1}


def test_one_tasks_rollback_spares_what_another_kept():
    harness = {}

    async def edit(key, seconds, keep):
        async with guard(harness, check=lambda _: keep):
            harness[key] = 1
            await asyncio.sleep(seconds)

    async def main():
        async with guard(harness):
            await asyncio.gather(edit("slow", 0.02, False), edit("quick", 0, True))

    asyncio.run(main())
    assert harness == {"quick": 1}


def test_threads_take_turns():
    harness = {"kept": []}

    def edit(number):
        with guard(harness, check=lambda _: number % 2):
            harness["kept"].append(number)
            threading.Event().wait(0.002)

    threads = [threading.Thread(target=edit, args=[number]) for number in range(10)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(harness["kept"]) == [1, 3, 5, 7, 9]


def test_a_thread_that_the_block_waits_for_gives_up_or_nests():
    harness = {}

    def edit():
        with guard(harness, timeout=0.01):
            harness["inner"] = 1

    with ThreadPoolExecutor(1) as pool, guard(harness):
        with pytest.raises(Conflict, match="copy_context"):
            pool.submit(edit).result()
        assert harness == {}
        pool.submit(contextvars.copy_context().run, edit).result()
    assert harness == {"inner": 1}


def test_a_task_that_the_block_waits_for_gives_up():
    harness = {}

    async def edit():
        async with guard(harness, timeout=0.01):
            harness["inner"] = 1

    async def main():
        async with guard(harness):
            with pytest.raises(Conflict, match="has held this harness"):
                await asyncio.create_task(edit(), context=contextvars.Context())
        await edit()

    asyncio.run(main())
    assert harness == {"inner": 1}
