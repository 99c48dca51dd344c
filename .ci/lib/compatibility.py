"""Finds what a later listing of the public API has removed from the released one, or narrowed.

Each listing is split into entries: a method, an impl, a variant, a field, a macro's argument. An
entry has a signature and a set of requirements, such as bounds. It is kept if the same item still
has an entry with that signature and no further requirement.

Signatures are compared as text, without the names that no caller can write: those of parameters
and of hidden items. A compatible change of any other kind, such as `&str` to `impl AsRef<str>`, is
reported too, since it can break type inference.
"""

import re
from collections import defaultdict
from typing import NamedTuple

# The names in the released listing that are hidden from the docs, and so may change.
HIDDEN = {"AsComponent", "AsEvent", "AsSingleton", "Data", "DeclaredAs", "Ids", "Passes", "Pointers", "Term"}
# Traits that the released listing never names, but that must not pass for hidden ones.
STANDARD = {"Any", "RefUnwindSafe", "Unpin", "UnwindSafe"}
# The traits that a game implements by hand. The others are sealed, so they may gain required items.
OPEN_TRAITS = {"Checksum", "Lerp"}
TYPE_NAME = r"\b[A-Z][a-z]\w*"


class Entry(NamedTuple):
    signature: str
    requirements: frozenset = frozenset()


def outside_brackets(text):
    """The index of each character that no brackets enclose, and of the outermost brackets."""
    depth = 0
    for index, character in enumerate(text.replace("->", "--")):
        depth -= character in ">)]}"
        if depth == 0:
            yield index
        depth += character in "<([{"


def split(text, separator=","):
    """Splits at each separator that is outside brackets."""
    cuts = [index for index in outside_brackets(text) if text[index] == separator]
    parts = (text[start + 1 : end].strip() for start, end in zip([-1, *cuts], [*cuts, len(text)]))
    return [part for part in parts if part]


def bracketed(text):
    """For a text that starts with a bracket: what that encloses, and what follows."""
    end = list(outside_brackets(text))[1]
    return text[1:end], text[end + 1 :]


def rename(text, names):
    return re.sub(r"'?\w+", lambda word: names.get(word[0], word[0]), text)


def tidy(text):
    """Removes what depends on how rustdoc wraps a line or qualifies an associated type."""
    while (shorter := re.sub(r"<([\w:]+) as \w+>::", r"\1::", text)) != text:
        text = shorter
    return re.sub(r",? (?=[)>])|(?<=[(<]) ", "", " ".join(text.split()))


def bounds(clause):
    """`T: A + B` as {`T: A`, `T: B`}. A hidden trait loses its arguments; a hidden type, its bounds."""
    subject, _, traits = clause.partition(": ")
    if "Hidden" in subject:
        return set()
    return {f"{subject}: {'Hidden' if bound.startswith('Hidden') else bound}" for bound in split(traits, "+")}


def generics(text, outer_names, prefix):
    """Takes apart `<parameters> rest where clauses`, and numbers the parameters.

    Returns the parameters that a caller can give, the rest, the bounds, and the new names.
    """
    declared, rest = bracketed(text) if text.startswith("<") else ("", text)
    rest, _, where = rest.partition(" where ")
    names, parameters, clauses = dict(outer_names), [], split(where)
    for parameter in split(declared):
        clause, *default = split(parameter.removeprefix("const "), "=")
        name = clause.partition(":")[0]
        clauses.append(clause)
        if name.startswith("'"):
            # An impl may name its lifetime or elide it. A function's ties its arguments together.
            names[name] = f"'{len(names)}" if prefix == "F" else "'_"
            continue
        names[name] = f"{prefix}{len(parameters)}"
        parameters.append(" = ".join([names[name], *default]))
        clauses.append(f"{name}: Sized")
    required = {bound for clause in clauses for bound in bounds(rename(clause, names))}
    for relaxed in [bound for bound in required if "?" in bound]:
        required -= {relaxed, relaxed.replace("?", "")}
    return f"<{', '.join(parameters)}>" if parameters else "", rename(rest, names), frozenset(required), names


def function(text, owner="", required=frozenset(), names=()):
    qualifiers, name, rest = re.fullmatch(r"(.*?)fn (\w+)(.*)", text).groups()
    parameters, rest, own, _ = generics(rest, names, "F")
    arguments, result = bracketed(rest)
    types = ", ".join(re.sub(r"^[^:]+: ", "", argument) for argument in split(arguments))
    unsafe = "unsafe " if "unsafe" in qualifiers else ""
    signature = f"{owner}{unsafe}fn {name}{parameters}({types}){result}"
    yield Entry(signature, required | own)
    if "const" in qualifiers:
        yield Entry(f"{signature} is const", required | own)


def fields(owner, body, extensible):
    """A game can build, and match in full, whatever is not extensible. That cannot gain a field."""
    inner = split(bracketed(body)[0]) if body.startswith(("(", "{")) else []
    if not extensible and "private fields" not in body:
        yield Entry(f"{owner} is exactly {body[:1]}{', '.join(inner)}")
    for position, field in enumerate(inner):
        if "private fields" not in field and field != "_":
            yield Entry(f"{owner} has {field}" + (f" at {position}" if body.startswith("(") else ""))


def variants(body, extensible):
    names = []
    for variant in split(bracketed(body)[0]):
        attribute, name, rest = re.fullmatch(r"(#\[non_exhaustive\] )?(\w+) ?(.*)", variant).groups()
        names.append(name)
        yield Entry(f"variant {name}")
        yield from fields(name, rest, extensible=bool(attribute))
    if not extensible:
        yield Entry(f"the variants are exactly {', '.join(sorted(names))}")


def trait(name, supertraits, body):
    # Losing a supertrait breaks the trait's users, and gaining one breaks its implementers.
    yield Entry("supertraits " + ", ".join(sorted(bounds(f"Self{supertraits}"))))
    required = set()
    members = re.sub(r"// (Required|Provided) methods?", "", bracketed(body)[0])
    for member in split(members.replace("{ ... }", "= default;"), ";"):
        declaration, *default = split(member, "=")
        if "fn " in declaration:
            yield from function(declaration)
        else:
            yield Entry(re.sub(r"<Hidden = [^>]*>", "", declaration))
        if not default and name in OPEN_TRAITS:
            required.add(re.search(r"(fn|type|const) \w+", declaration)[0])
    yield Entry("what an impl must define", frozenset(required))


def declaration(text):
    found = re.fullmatch(r"(.*?)pub (struct|enum|trait) (\w+)(.*)", text)
    if text.startswith("#[derive"):
        yield from (Entry(attribute) for attribute in re.findall(r"#\[.*?\]", text))
    elif found:
        attributes, kind, name, rest = found.groups()
        start = next(index for index in outside_brackets(rest) if rest[index] in "({;")
        parameters, head, required, names = generics(rest[:start].rstrip(), {}, "T")
        body, extensible = rename(rest[start:], names), "non_exhaustive" in attributes
        yield Entry(f"{kind} {name}{parameters}", required)
        yield from (Entry(layout) for layout in re.findall(r"#\[repr.*?\]", attributes))
        if kind == "struct":
            yield from fields(name, body, extensible)
        elif kind == "enum":
            yield from variants(body, extensible)
        else:
            yield from trait(name, head, body)
    elif re.match(r"pub (\w+ )*fn ", text):
        yield from function(text)
    else:
        yield Entry(text)


def members(lines):
    """The entries of the indented lines below an item."""
    for line in lines:
        text = line.strip()
        if text.startswith("arguments: "):
            yield from (Entry(f"argument {name}") for name in split(text.removeprefix("arguments: ")))
        elif re.match(r"impl\b", text):
            _, owner, required, names = generics(text.removeprefix("impl"), {}, "T")
            owner = owner.strip()
            names["Self"] = owner
            # `!Send` promises nothing, and an inherent impl matters only through its members.
            if " for " in owner and not owner.startswith("!"):
                yield Entry(f"impl {owner}", required)
        elif re.match(r"pub (\w+ )*fn ", text):
            yield from function(text, f"{owner}: ", required, names)
        elif text.startswith("pub "):
            yield Entry(f"{owner}: {rename(text, names)}", required)


def items(listing):
    """Each line that is not indented, as its path, its text and the lines below it."""
    for block in re.split(r"\n(?! )", listing.strip()):
        head, *lines = block.splitlines()
        yield *head.split(": ", 1), lines


def page_name(page):
    """`calendar/struct.Calendar` as (`calendar`, `Calendar`). The root module is `.`."""
    module, _, file = page.rpartition("/")
    return module or ".", file.partition(".")[2]


def entries(listing, public_names):
    """The entries of each item, and the (module, name) of each re-export."""

    def normal(text):
        # A type parameter has no page either, but is told from a hidden item by its declaration.
        known = public_names | set(re.findall(r"[<,] ?(\w+)(?=[:,>]| =)", parameters_of(text)))
        return tidy(re.sub(TYPE_NAME, lambda name: name[0] if name[0] in known else "Hidden", text))

    found, reexports = defaultdict(set), []
    for path, text, lines in items(listing):
        if path == "features":
            found[path] = {Entry(feature) for feature in split(text)}
        elif text.startswith("pub use "):
            reexports.append((path, re.findall(r"\w+", text)[-1]))
        else:
            found[path] = {*declaration(normal(text)), *members(map(normal, lines))}
    for module, name in reexports + [page_name(page) for page in found if page != "features"]:
        found[module].add(Entry(f"exports {name}"))
    return found, reexports


def parameters_of(text):
    start = re.search(r"(\bimpl|\b(fn|struct|enum|trait) \w+)(?=<)", text)
    return f"<{bracketed(text[start.end():])[0]}>" if start else ""


def breaks(released, built):
    """A line for each entry of the listing `released` that the listing `built` does not keep."""
    public_names = set(re.findall(TYPE_NAME, released)) - HIDDEN | STANDARD
    public_names |= {page_name(path)[1] for path, _, _ in items(built)} - HIDDEN
    before, _ = entries(released, public_names)
    after, reexports = entries(built, public_names)

    problems = []
    for path, promised in before.items():
        offered = set(after.get(path, ()))
        if page_name(path) in reexports:
            # Its page is now elsewhere, and its old module re-exports it.
            file = path.rpartition("/")[2]
            offered.update(*(kept for page, kept in after.items() if page.rpartition("/")[2] == file))
        if not offered:
            problems.append(f"{path}: removed")
            continue
        for entry in promised:
            added = [it.requirements - entry.requirements for it in offered if it.signature == entry.signature]
            if not added:
                problems.append(f"{path}: removed or changed: {entry.signature}")
            elif all(added):
                problems.append(f"{path}: {entry.signature} now requires {', '.join(sorted(added[0]))}")
    return sorted(problems)
