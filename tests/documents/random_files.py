"""Random config files, and edits of them. Each knows its own spelling, so the right text of an undo is known."""

import copy
import json
from dataclasses import dataclass, field


@dataclass
class Item:
    number: int
    kind: str  # map, list, leaf or text
    spelling: int
    inline: bool
    content: int
    above: str = ""
    beside: str = ""
    children: list = field(default_factory=list)


class Author:
    def __init__(self, random):
        self.random = random
        self.count = 0

    def number(self):
        self.count += 1
        return self.count

    def comment(self, chance=0.25):
        return f"note, é{self.number()}" if self.random.random() < chance else ""

    def item(self, depth, kind=None):
        choose = self.random.choice
        kind = kind or choose(["leaf", "leaf", "text"] + ["map", "map", "list"] * (depth > 0))
        item = Item(self.number(), kind, choose(range(60)), choose([0, 0, 0, 1]), self.number())
        item.above, item.beside = self.comment(), self.comment()
        if kind in ("map", "list"):
            of = "map" if kind == "list" and depth > 1 and choose([0, 1]) else None
            item.children = [self.item(depth - 1, of) for _ in range(choose([0, 1, 2, 3, 3]))]
        return item

    def edit(self, root, kinds):
        """One edit, as data, so that it can be made to any version that has its target."""
        places = list(walk(root))
        kind = self.random.choice(kinds)
        parent, item = self.random.choice(places)
        if kind == "add" or parent is None:
            holder = item if item.kind in ("map", "list") else parent
            follows = self.random.choice([None, *(child.number for child in holder.children)])
            return "add", holder.number, (follows, self.item(2))
        value = {
            "content": self.number,
            "above": lambda: self.comment(0.7),
            "beside": lambda: self.comment(0.7),
            "inline": lambda: not item.inline,
            "spelling": lambda: self.random.randrange(60),
            "replace": lambda: self.item(2),
            "move": lambda: self.random.randrange(len(parent.children)),
            "remove": lambda: None,
        }[kind]()
        return kind, item.number, value


def walk(item, parent=None):
    yield parent, item
    for child in item.children:
        yield from walk(child, item)


def edited(root, edits):
    """Raises LookupError where a target is missing."""
    root = copy.deepcopy(root)
    for kind, number, value in copy.deepcopy(edits):
        parent, item = {item.number: (parent, item) for parent, item in walk(root)}[number]
        if kind == "add":
            after = {None: 0} | {child.number: index + 1 for index, child in enumerate(item.children)}
            item.children.insert(after[value[0]], value[1])
        elif kind in ("remove", "move"):
            parent.children.remove(item)
            if kind == "move":
                parent.children.insert(value, item)
        elif kind == "replace":
            item.kind, item.children, item.content = value.kind, value.children, value.content
        else:
            setattr(item, kind, value)
    return root


def as_json(root, indent="  "):
    def value(item, pad, inline):
        if item.kind == "text":
            return json.dumps(f"one {item.number}\ntwo {item.content}\n")
        if item.kind == "leaf":
            return ['"v, {}"', "'😀{}'", "{}", "{}.50", "+{}"][item.spelling % 5].format(item.content)
        opening, closing = "{}" if item.kind == "map" else "[]"
        inline = inline or item.inline or not indent
        parts = [key(item, child) + value(child, pad + indent, inline) for child in item.children]
        if inline or not parts:
            return opening + (", " if indent else ",").join(parts) + closing
        text = opening
        for child, part in zip(item.children, parts, strict=True):
            comma = "," if child is not item.children[-1] or item.spelling % 2 else ""
            text += f"\n{pad}{indent}// {child.above}" * bool(child.above)
            text += f"\n{pad}{indent}{part}{comma}" + f" // {child.beside}" * bool(child.beside)
        return f"{text}\n{pad}{closing}"

    def key(parent, item):
        spelled = ['"k{}":', "k{}:", "'k{}':"][item.spelling % 3].format(item.number) + " " * bool(indent)
        return spelled if parent.kind == "map" else ""

    return value(root, "", False) + "\n"


def as_yaml(root, indent="  "):
    def flow(item):
        if item.kind == "text":
            return json.dumps(f"one {item.number}\ntwo {item.content}\n")
        if item.kind == "leaf":
            return ["v {}", "'😀{}'", "{}", '"#{}"', "!env V{} "][item.spelling % 5].format(item.content)
        parts = ", ".join(f"k{child.number}: " * (item.kind == "map") + flow(child) for child in item.children)
        return f"{{{parts}}}" if item.kind == "map" else f"[{parts}]"

    def block(parent, pad):
        text = ""
        for item in parent.children:
            beside = f"  # {item.beside}" * bool(item.beside)
            text += "\n" * (item.spelling % 7 == 0) + f"\n{pad}# {item.above}" * bool(item.above) + f"\n{pad}"
            text += "-" if parent.kind == "list" else ["k{}:", '"k{}":'][item.spelling % 2].format(item.number)
            if item.kind == "text":
                text += f" |{beside}\n{pad}{indent}one {item.number}\n{pad}{indent}two {item.content}"
            elif item.kind == "leaf" and item.spelling % 11 == 0 and parent.kind == "map":
                text += beside
            elif item.inline or not item.children:
                text += f" {flow(item).rstrip()}{beside}"
            elif parent.kind == "list" and not beside:
                text += " " + block(item, pad + "  ").lstrip()
            else:
                flush = item.kind == "list" and parent.kind == "map" and item.spelling % 3 == 0
                text += (
                    f" &a{item.number}" * (item.spelling % 5 == 0) + beside + block(item, pad + indent * (not flush))
                )
        return text

    return (block(root, "")[1:] or "{}") + "\n"


def as_toml(root, indent="  "):
    def value(item, multiline=False):
        if item.kind == "text":
            return f'"""\none {item.number}\ntwo {item.content}\n"""'
        if item.kind == "leaf":
            return ['"v, {}"', "'😀{}'", "{}", "1_{}", "{:04}-01-02"][item.spelling % 5].format(item.content)
        if item.kind == "map":
            pairs = ", ".join(f"k{child.number} = {value(child)}" for child in item.children)
            return f"{{ {pairs} }}" if pairs else "{}"
        if not multiline or not item.children:
            return f"[{', '.join(map(value, item.children))}]"
        return "[" + "".join(line(child, value(child) + ",", indent) for child in item.children) + "\n]"

    def line(item, text, pad=""):
        return f"\n{pad}# {item.above}" * bool(item.above) + f"\n{pad}{text}" + f" # {item.beside}" * bool(item.beside)

    def table(parent, path, prefix):
        pairs = sections = ""
        for item in parent.children:
            name = ["k{}", '"k{}"'][item.spelling % 2].format(item.number)
            spread = item.children and not item.inline
            if spread and item.kind == "map" and item.spelling % 4 == 0:
                more = table(item, f"{path}{name}.", f"{prefix}{name}.")
                pairs, sections = pairs + more[0], sections + more[1]
            elif spread and item.kind == "map":
                own, below = table(item, f"{path}{name}.", "")
                header = "\n" + line(item, f"[{path}{name}]") if own or item.spelling % 3 else ""
                sections += header + own + below
            elif spread and all(child.kind == "map" for child in item.children):
                for child in item.children:
                    sections += "\n" + line(child, f"[[{path}{name}]]") + "".join(table(child, f"{path}{name}.", ""))
            else:
                pairs += line(item, f"{prefix}{name} = {value(item, not item.inline)}")
        return pairs, sections

    return ("".join(table(root, "", "")) + "\n").lstrip("\n")


WRITERS = {"json": as_json, "yaml": as_yaml, "toml": as_toml}
