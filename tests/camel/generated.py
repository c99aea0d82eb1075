"""Seeded Simple predicates and templates, over values that tempt a wrong comparison."""

import random

_TEXTS = ["", " ", "0", "7", "007", "10", "-3", "9.5", "10.5", "true", "False", "abc", "ABC", "b c"]
_NUMBERS = [("Integer", "7"), ("Integer", "0"), ("Long", "-3"), ("Long", "10")]
_HEADERS = {f"h{n}": value for n, value in enumerate([("String", t) for t in _TEXTS] + _NUMBERS)}
_WORDS = ["Hello World", "  padded  text ", "a,b,c", "xy", "Zürich", "order-17-eu"]
_NEGATABLE = ["=~", "contains", "~~", "startsWith", "endsWith"]
_OPERATORS = [*["==", "!=", ">", ">=", "<", "<="] * 2, *_NEGATABLE, *(f"!{o}" for o in _NEGATABLE)]


def predicates(seed, count):
    pick = random.Random(seed)

    def header():
        return f"${{header.{pick.choice([*_HEADERS, 'unset'])}}}"

    def test():
        text = pick.choice(_TEXTS)
        literal = pick.choice(["7", "10", "-3", "9.5", "null"])
        # Camel fails when it looks for a number among words.
        among = ",".join(pick.sample(["0", "7", "007", "10", "-3"], 2))
        return pick.choice(
            [
                f"{header()} {pick.choice(_OPERATORS)} {header()}",
                f"{header()} {pick.choice(_OPERATORS)} '{text}'",
                f"{header()} {pick.choice(_OPERATORS)} {literal}",
                f"${{header.h{pick.randrange(len(_TEXTS))}}} == {pick.choice(['true', 'false'])}",
                f"{header()} {pick.choice(['in', '!in'])} '{among}'",
                f"{header()} {pick.choice(['range', '!range'])} '0..{pick.randint(5, 10)}'",
                f"{header()} {pick.choice(['regex', '!regex'])} '[a-c0-7]+'",
            ]
        )

    def predicate():
        more = (f" {pick.choice(['&&', '||'])} {test()}" for _ in range(pick.choice([0, 0, 1, 2])))
        return test() + "".join(more)

    steps = [
        {"setHeader": {"name": name, "constant": _constant(value, f"java.lang.{kind}")}}
        for name, (kind, value) in _HEADERS.items()
    ]
    return {"steps": steps, "predicates": [predicate() for _ in range(count)]}


def templates(seed, count):
    pick = random.Random(seed)

    def text(depth):
        if depth > 0:
            functions = ["uppercase", "lowercase", "trim", "capitalize", "normalizeWhitespace"]
            return f"${{{pick.choice([*functions, 'quote', 'length'])}({text(depth - 1)})}}"
        method = pick.choice(["", "", ".trim()", ".toUpperCase()", ".substring(1)"])
        return f"${{header.w{pick.randrange(len(_WORDS))}{method}}}"

    # Camel splits arguments at the commas of nested calls too, so these stand only outermost.
    def call():
        inner = text(pick.randrange(3))
        return pick.choice(
            [
                inner,
                f"${{substring({pick.randint(0, 2)},{pick.randint(-2, 0)},{inner})}}",
                f"${{replace({pick.choice('ael-')},_,{inner})}}",
                f"${{pad({inner},{pick.choice([-14, 3, 14])},'.')}}",
                f"${{concat({inner},{text(0)},'+')}}",
            ]
        )

    def template():
        return pick.choice(["|", " - ", "$"]).join(call() for _ in range(pick.randint(1, 2)))

    steps = [
        {"setHeader": {"name": f"w{number}", "constant": _constant(word, "java.lang.String")}}
        for number, word in enumerate(_WORDS)
    ]
    return {"steps": steps, "expressions": [template() for _ in range(count)]}


def _constant(value, kind):
    return {"expression": value, "resultType": kind, "trim": "false"}
