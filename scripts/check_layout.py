"""Checks that the Rust sources keep the layout of docs/architecture.md.

Usage: check_layout.py [REPOSITORY]

The compiler lets any module of a crate use any other, so nothing else keeps the imports in one direction.
This script reads tokens and expands no macro. It misses a bare name that arrives through a glob import.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

# A layer may use only those before it. `model` is the top-level folder that both crates include.
LAYERS = {
    "host": ["model", "base", "runtime", "client", "home", "workers", "app", "fronts"],
    "guest/src": [
        "model",
        "base",
        "store",
        "engine",
        "discussion",
        "followup",
        "lifecycle",
        "report",
        "project",
        "repair",
        "component",
    ],
}
MOST_ENTRIES = 12
MOST_LOOK_UPS = 60
# The guest's `schema` exists only in tests. It describes every layer's types, and they name its helpers.
SCHEMA = ("schema",)

TOKEN = re.compile(
    r"""(?P<comment> //[^\n]* | /\* )
      | (?P<string> [bc]?r(?P<hashes>\#*)".*?"(?P=hashes) | [bc]?"(?:\\.|[^"\\])*" )
      | b?'(?:\\.[^']*|[^'\\])'
      | (?:r\#)?\w+ | :: | \S""",
    re.VERBOSE | re.DOTALL,
)
COMMENT_BRACKET = re.compile(r"/\*|\*/")
# Every string literal becomes this token, so that nothing inside one is taken for code.
STRING = '""'
# After one of these words, `[` opens an array. After any other word it opens an index.
KEYWORDS = {"in", "return", "mut", "let", "match", "if", "else", "break"}
LOOK_UP_METHODS = {"get", "get_mut", "pointer", "pointer_mut"}
TERMINAL_PATH = re.compile(
    r"^(console|indicatif|signal_hook)\b|\bio::(std|Std)(out|err)(Lock)?\b|\bsignals\b"
)

# A path such as `crate::base::disk`, or a module by its names from the crate's root.
Names = tuple[str, ...]


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass
class Module:
    """What one module's own code holds, without that of its child modules."""

    paths: list[tuple[Names, Place]] = field(default_factory=list)
    imports: dict[str, Names] = field(default_factory=dict)
    globs: list[Names] = field(default_factory=list)
    prints: list[Place] = field(default_factory=list)
    look_ups: list[Place] = field(default_factory=list)


def tokenize(source: str) -> Iterator[tuple[str, int]]:
    """Yields each token with its line, and drops the comments."""
    position, line = 0, 1
    while match := TOKEN.search(source, position):
        line += source.count("\n", position, match.start())
        position = match.end()
        if not match["comment"]:
            yield STRING if match["string"] else match[0].removeprefix("r#"), line
        # Block comments nest, which a regular expression cannot follow.
        depth = int(match[0] == "/*")
        while depth and (bracket := COMMENT_BRACKET.search(source, position)):
            depth += 1 if bracket[0] == "/*" else -1
            position = bracket.end()
        line += source.count("\n", match.start(), position)


def expand_use(words: list[str], at: int) -> Iterator[tuple[Names, str, int]]:
    """Yields each path of the `use` tree at `at`, with the name that it binds and its last token's index."""
    groups: list[Names] = [()]
    path: Names = ()
    alias = ""
    for index in range(at, len(words)):
        word = words[index]
        if word == "{":
            groups.append(path)
        elif word in (",", "}", ";"):
            if len(path) > len(groups[-1]):
                path = path[:-1] if path[-1] == "self" and len(path) > 1 else path
                yield path, alias or path[-1], index - 1
            if word == ";":
                return
            if word == "}":
                groups.pop()
            path, alias = groups[-1], ""
        elif words[index - 1] == "as":
            alias = word
        elif word not in ("::", "as", "$"):
            path += (word,)


def is_look_up(words: list[str], at: int) -> bool:
    """Whether the string at `at` is the key in `value["key"]`, `.get("key")` or `.pointer("/key")`."""
    before, opening = words[at - 2], words[at - 1]
    if opening == "(":
        return before in LOOK_UP_METHODS and words[at - 3] == "."
    ends_a_value = before in (")", "]", "?") or (re.match(r"\w", before) and before not in KEYWORDS)
    return opening == "[" and words[at + 1] == "]" and bool(ends_a_value)


class Crate:
    def __init__(self, repository: Path, folder: str) -> None:
        self.folder = folder
        self.modules: dict[Names, Module] = {}
        self.test_modules: set[Names] = set()
        for sources, prefix in ((repository / folder, ()), (repository / "model", ("model",))):
            for file in sorted(sources.rglob("*.rs")):
                names = prefix + file.relative_to(sources).with_suffix("").parts
                names = names[:-1] if names[-1] == "mod" or names == ("lib",) else names
                self.read(names, file.relative_to(repository).as_posix(), file.read_text(encoding="utf-8"))

    def read(self, names: Names, file: str, source: str) -> None:
        tokens = list(tokenize(source))
        # The padding lets a rule look a few tokens past either end of the file.
        words = [word for word, _ in tokens] + [";"] * 8
        module = self.modules.setdefault(names, Module())
        # For each brace that is open, this holds the module that goes on after it.
        enclosing: list[Names] = []
        is_test_item, skip_to = False, 0
        for at, (word, line) in enumerate(tokens):
            place = Place(file, line)
            if re.fullmatch("e?print(ln)?", word) and words[at + 1] == "!":
                module.prints.append(place)
            if at < skip_to:
                continue
            if words[at : at + 7] == ["#", "[", "cfg", "(", "test", ")", "]"]:
                is_test_item = True
            elif word in ("{", ";"):
                child = (*names, words[at - 1]) if words[at - 2] == "mod" else None
                if child and is_test_item:
                    self.test_modules.add(child)
                is_test_item = False
                if word == "{":
                    enclosing.append(names)
                    names = child or names
                    module = self.modules.setdefault(names, Module())
            elif word == "}":
                names = enclosing.pop()
                module = self.modules[names]
            elif word == "use" and words[at + 1] != "<":
                for path, name, last in expand_use(words, at + 1):
                    module.paths.append((path, Place(file, tokens[last][1])))
                    if name == "*":
                        module.globs.append(path[:-1])
                    else:
                        module.imports[name] = path
                skip_to = words.index(";", at)
            elif word == STRING and is_look_up(words, at):
                module.look_ups.append(place)
            elif word.isidentifier() and words[at + 1] == "::" and words[at - 1] != ".":
                skip_to = at + 1
                while words[skip_to] == "::" and words[skip_to + 1].isidentifier():
                    skip_to += 2
                module.paths.append((tuple(words[at:skip_to:2]), place))

    def resolve(self, module: Names, path: Names, seen: frozenset[Names] = frozenset()) -> Names | None:
        """Returns the module that defines what `path` names, or None if that is outside the crate.

        Imports are followed, because a re-export in a parent would otherwise hide a cycle among its children.
        """
        for index, name in enumerate(path):
            if name == "crate":
                module = ()
            elif name == "super":
                module = module[:-1]
            elif name != "self":
                found = self.look_in(module, name, seen)
                if found is None:
                    return module if index > 0 else None
                module = found
        return module

    def look_in(self, module: Names, name: str, seen: frozenset[Names]) -> Names | None:
        """Returns the child module called `name`, or the module that `name` is imported from."""
        key = (*module, name)
        if key in self.modules:
            return key
        if key in seen or module not in self.modules:
            return None
        seen |= {key}
        if name in self.modules[module].imports:
            return self.resolve(module, self.modules[module].imports[name], seen)
        for glob in self.modules[module].globs:
            source = self.resolve(module, glob, seen)
            if source is not None and (found := self.look_in(source, name, seen)) is not None:
                return found
        return None

    def uses(self) -> Iterator[tuple[Names, Names, Place]]:
        """Yields the using module, the used module and the place of each path into the crate."""
        for user, module in self.modules.items():
            for path, place in module.paths:
                used = self.resolve(user, path)
                if used is not None:
                    yield user, used, place

    def is_test(self, names: Names) -> bool:
        return "tests" in names or any(names[: len(test)] == test for test in self.test_modules)


def check_entries(repository: Path, folder: str) -> Iterator[str]:
    entries = sorted((repository / folder).glob("[!.]*"))
    if len(entries) > MOST_ENTRIES:
        yield f"{folder}: has {len(entries)} entries, and at most {MOST_ENTRIES} are allowed"
    for entry in entries:
        if entry.is_dir() and entry.name not in LAYERS[folder]:
            yield f"{folder}/{entry.name}: is not one of the layers ({', '.join(LAYERS[folder])})"


def check_layers(crate: Crate) -> Iterator[str]:
    rank: dict[Names, int] = {(layer,): index for index, layer in enumerate(LAYERS[crate.folder])}
    for user, used, place in crate.uses():
        if user[:1] == ("model",) and used[:1] != ("model",):
            yield f"{place}: model uses something outside itself, though both crates must compile it"
        elif user[:1] in rank and used[:1] in rank and rank[user[:1]] < rank[used[:1]]:
            yield f"{place}: {user[0]} uses {used[0]}, which is a later layer"


def check_cycles(crate: Crate) -> Iterator[str]:
    # A use counts between the two siblings under which the modules lie. Parent and child are not siblings.
    edges: dict[Names, dict[Names, Place]] = {}
    for user, used, place in crate.uses():
        differences = (
            index for index, pair in enumerate(zip(user, used, strict=False)) if pair[0] != pair[1]
        )
        fork = next(differences, None)
        if fork is not None and not (crate.folder == "guest/src" and used[:1] == SCHEMA):
            edges.setdefault(user[: fork + 1], {}).setdefault(used[: fork + 1], place)
    reported: set[Names] = set()
    for start in sorted(edges):
        if start not in reported and (cycle := shortest_cycle(edges, start)):
            reported.update(cycle)
            places = [edges[user][used] for user, used in pairwise(cycle)]
            route = " -> ".join("::".join(names) for names in cycle)
            yield f"{places[0]}: import cycle {route}, closed by {', '.join(map(str, places[1:]))}"


def shortest_cycle(edges: dict[Names, dict[Names, Place]], start: Names) -> list[Names]:
    routes, reached = [[start]], {start}
    for route in routes:
        for used in edges.get(route[-1], {}):
            if used == start:
                return [*route, start]
            if used not in reached:
                reached.add(used)
                routes.append([*route, used])
    return []


def check_engine(repository: Path) -> Iterator[str]:
    """Comments and strings count too, because the engine must serve other kinds of task unchanged."""
    for file in filter(Path.is_file, sorted((repository / "guest/src/engine").rglob("*"))):
        for line, text in enumerate(file.read_bytes().lower().split(b"\n"), 1):
            if b"discussion" in text:
                yield f"{file.relative_to(repository)}:{line}: the engine must not name a discussion"


def check_app(host: Crate) -> Iterator[str]:
    """Every front shares `app`, and some of them own neither the terminal nor the process's signals."""
    for names, module in host.modules.items():
        if names[:1] == ("app",):
            uses = [place for path, place in module.paths if TERMINAL_PATH.search("::".join(path))]
            for place in sorted(module.prints + uses):
                yield f"{place}: app must leave printing and signals to the fronts"


def look_ups(host: Crate) -> list[Place]:
    counted = (names for names in host.modules if names[:1] != ("model",) and not host.is_test(names))
    return sorted(place for names in counted for place in host.modules[names].look_ups)


def check(repository: Path) -> tuple[list[str], int]:
    """Returns the problems, and the number of look-ups by name in the host."""
    crates = {folder: Crate(repository, folder) for folder in LAYERS}
    problems = [*check_engine(repository), *check_app(crates["host"])]
    for folder, crate in crates.items():
        problems += [*check_entries(repository, folder), *check_layers(crate), *check_cycles(crate)]
    places = look_ups(crates["host"])
    if len(places) > MOST_LOOK_UPS:
        problems += [f"{place}: look-up by name" for place in places]
        problems.append(f"host: has {len(places)} look-ups by name, and at most {MOST_LOOK_UPS} are allowed")
    # Both crates read `model`, and one line may hold several paths, so a problem can be found twice.
    return list(dict.fromkeys(problems)), len(places)


def main() -> None:
    problems, count = check(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent)
    if problems:
        sys.exit("\n".join(problems))
    print(f"The layout holds. host/ has {count} look-ups by name, of at most {MOST_LOOK_UPS}.")


if __name__ == "__main__":
    main()
