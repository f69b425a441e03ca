"""What random programs are made of.

`<int>` stands for an expression of that type, `<@int>` for a variable of it, and `<=int>` for one
that may be assigned. `<+int>` brings in a new one, which `<_>`, an integer, may use. A template
that starts with `!` may raise; one that starts with `~` uses the package `foreign`, which the
interpreter does not have.
"""


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


PRELUDE = """\
import contextlib, copy, dataclasses, enum, functools, itertools, math, operator
from collections import Counter, defaultdict, deque, namedtuple
Pair = namedtuple("Pair", "left right", defaults=[1])
class Mode(enum.Enum):
    A = enum.auto()
    B = enum.auto()
class Refusal(ValueError):
    pass
@dataclasses.dataclass(order=True)
class Record:
    rank: int
    shape: list = dataclasses.field(default_factory=list)
calls = [0]
def counted(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        calls[0] += 1
        return function(*args, **kwargs)
    return wrapper
"""

# Each gives a value of its type without a variable.
LITERALS = {
    "int": ["0", "1", "2", "3", "7", "-1", "-4", "12", "100", "0x1f"],
    "float": ["0.5", "-1.25", "2.0", "1e3", "0.1", "1e-7", "123456.789", "-0.0", "1e16"],
    "bool": ["True", "False"],
    "str": ["''", "'a'", "'ab c'", "' x,y,,z '", "'Relu_2'", "'12'", "'a.b.a'", "'größe'", "'-7'"],
    "list": ["[]", "[1]", "[3, 1, 2]", "[0, 0, 5, -2]"],
    "tuple": ["()", "(1,)", "(2, 3)", "(4, 1, 4)"],
    "dict": ["{}", "{'a': 1}", "{'b': 2, 'a': 0, '12': 5}"],
    "set": ["set()", "{1}", "{0, 3, 5}"],
    "rows": ["[[1]]", "[[1, 2], [3]]", "[[], [5], [2, 2]]"],
    "function": ["abs", "(lambda n: n + 1)", "operator.neg"],
    "items": ["iter([1, 2, 3])", "(n * n for n in range(4))"],
}

# Sets hold integers below 8, which CPython too gives in rising order. No list of rows is empty.
EXPRESSIONS = {
    "int": lines("""
        (<int> + <int>)
        (<int> - <int>)
        (<int> * <int> % 1009)
        (<int> // (<int> or 3))
        (<int> % (<int> or -5))
        !(<int> // <int>)
        (<int> & <int> | <int> ^ <int>)
        (<int> % 9 << <int> % 5 >> 1)
        ((<int> % 7) ** (<int> % 4))
        (-<int>)
        (~<int>)
        (<bool> + <bool>)
        abs(<int>)
        round(<int>, -1)
        round(<float>) % 1000
        int(<float> % 50)
        !int(<str>) % 1000
        len(<sized>)
        sum(<iterable>) % 1000
        sum(<_> for <+int> in <iterable> if <bool>) % 1000
        max(<int>, <int>, <int>)
        min(<iterable>, default=<int>)
        max(<list>, key=<function>, default=0)
        !max(<iterable>)
        !<list>[<int>]
        !<tuple>[<int> % 3 - 1]
        !<dict>[<str>]
        (<list> or [0])[-1]
        <dict>.get(<str>, <int>)
        <dict>.setdefault(<str>, <int>)
        <dict>.pop(<str>, <int>)
        !<list>.pop()
        !<list>.pop(<int>)
        (<list> or [1]).pop()
        <list>.count(<int>)
        !<tuple>.index(<int>)
        !<list>.index(<int>, <int>)
        <str>.find(<str>)
        <str>.rfind(<str>, <int>, <int>)
        <str>.count(<str>, <int>)
        !<str>.index(<str>)
        !ord(<str>)
        (<int>).bit_length()
        divmod(<int>, 7)[<int> % 2]
        math.gcd(<int>, <int>)
        math.prod(<tuple>[:3]) % 1000
        math.ceil(<float> % 9)
        next(<items>, <int>)
        !next(<items>)
        <function>(<int>)
        <call>
        <call>
        <object>.size
        <object>.scaled
        <object>.step(<int>)
        <object>(<int>)
        <object>[<int>]
        getattr(<object>, 'size', <int>)
        type(<object>).made
        <record>.rank
        Pair(<int>).right
        Mode(<int> % 2 + 1).value
        functools.reduce(operator.add, <iterable>, <int>) % 1000
        Counter(<list>)[<int>]
        ~number()
    """),
    "float": lines("""
        (<float> + <int>)
        (<float> - <float>)
        (<float> * <float> % 1e6)
        (<int> / (<int> or 3))
        !(<float> / <float> % 1e6)
        (<float> // (<int> or 2))
        (<float> % (<float> or -0.75))
        abs(<float>)
        round(<float>, <int> % 6 - 2)
        float(<int>)
        !float(<str>)
        !math.sqrt(<float>)
        !math.log2(<int>)
        max(<float>, <float>)
    """),
    "bool": lines("""
        (<int> < <int>)
        (<int> <= <float> != <int>)
        (<int> == <int>)
        (<str> >= <str>)
        (<list> < <list>)
        (<tuple> > <tuple>)
        (<set> <= <set>)
        (<any> == <any>)
        (<any> != <any>)
        (<object> == <object>)
        (<object> is <object>)
        (<@list> is <@list>)
        (<record> < <record>)
        (<int> in <iterable>)
        (<str> not in <str>)
        (<str> in <dict>)
        (<list> in <rows>)
        (not <any>)
        (<bool> and <bool> or <bool>)
        any(<bool> for <+int> in <iterable>)
        all(<iterable>)
        isinstance(<any>, (int, str))
        isinstance(<object>, <class>)
        hasattr(<object>, <str>)
        <str>.startswith(<str>)
        <str>.endswith((<str>, <str>), <int>)
        <str>.isdigit()
        <set>.isdisjoint(<list>)
        ~maybe()
    """),
    "str": lines("""
        (<str> + <str>)[:20]
        (<str> * (<int> % 3))[:20]
        <str>[<slice>]
        !<str>[<int>]
        <str>.strip()
        <str>.rstrip(<str>)
        <str>.replace(<str>, <str>)[:20]
        <str>.replace('a', <str>, <int>)[:20]
        <str>.replace('ö', 'o').replace('ß', 's').title()
        <str>.center(<int> % 12, '*')
        <str>.zfill(<int> % 7)
        <str>.removeprefix(<str>)
        <str>.rpartition(<str> or ',')[<int> % 3]
        '|'.join(<str>.split())
        '|'.join(<str>.rsplit(None, <int>))
        '|'.join(<str>.split(<str> or 'a', <int>))
        <str>[:1].join(map(str, <iterable>))[:20]
        str(<any>)[:20]
        repr(<any>)[:20]
        f"{<@any>}:{<@any>!r:>6}"[:20]
        f"{<@int> + 1=} {<@float>:.{<@int> % 4}f}"[:20]
        !format(<int>, '<format>')
        !format(<float>, '<format>')
        !format(<str>, '<format>')
        !format(<bool>, '<format>')
        !('<percent>' % <scalar>)
        ('%s-%03d' % (<any>, <int>))[:20]
        '{1}{0:4}{x}'.format(<int>, <str>, x=<any>)[:20]
        type(<object>).__name__
        hex(<int>)
    """),
    "list": lines("""
        [<int>, <int>]
        [<int>, *<iterable>][:8]
        (<list> + <list>)[:8]
        (<list> * (<int> % 3))[:8]
        <list>[<slice>]
        <list>.copy()
        list(<iterable>)
        sorted(<iterable>)
        sorted(<list>, key=<function>, reverse=<bool>)
        [<_> for <+int> in <iterable>]
        [<_> for <+int> in <iterable> if <bool> for <+int> in range(2)][:8]
        [<_> for <+list> in <rows>[:3]]
        [a - b for a, b in zip(<iterable>, <iterable>)]
        [i * n for i, n in enumerate(<iterable>, <int> % 5)]
        list(map(<function>, <iterable>))
        list(filter(<function>, <iterable>))
        <rows>[0]
        <rows>[<int> % 1]
        <rows>[-1]
        max(<rows>, key=len)
        min(<list>, <list>)
        sum(<rows>, [])[:8]
        {'a': <list>}.get(<str>, <list>)
        <object>.parts
        <object>.share()
        <record>.shape
        Pair(<list>, <list>)[<int> % 2]
        copy.copy(<list>)
        (<list> or <list>)
        ~choose(<list>, <list>)
    """),
    "tuple": lines("""
        (<int>, <int>)
        tuple(<iterable>)
        (<tuple> + <tuple>)[:6]
        <tuple>[<slice>]
        (*<iterable>, <int>)[:6]
        Pair(right=<int>, left=<int>)
        Pair(<int>)._replace(right=<int>)
        next(itertools.product(<list> or [1], <tuple> or [2]))
        (list(itertools.combinations(<list>[:5], 2)) or [()])[-1]
    """),
    "dict": lines("""
        {<str>: <int>, <str>: <int>}
        {**<dict>, <str>: <int>}
        (<dict> | <dict>)
        dict(<dict>, a=<int>)
        dict(zip(<str>, <iterable>))
        dict.fromkeys(<str>, <int>)
        {<str>: <_> for <+int> in <iterable>}
        {k: v + 1 for k, v in <dict>.items() if v}
        <dict>.copy()
    """),
    "set": lines("""
        {<int> % 8, <int> % 8}
        {<_> % 8 for <+int> in <iterable>}
        (<set> | <set>)
        (<set> & <set>)
        (<set> - <set>)
        (<set> ^ <set>)
        <set>.intersection(<list>)
    """),
    "rows": lines("""
        [<list>, <list>]
        ([<list>] * 2)
        (<rows> + <rows>)[:4]
        <rows>[::-1]
        sorted(<rows>)
        list(<rows>)
        [<list> for <+int> in range(2)]
        [row for row, _ in zip(<rows>, [0, *<list>])]
        copy.deepcopy(<rows>)
    """),
    "function": lines("""
        (lambda <+int>: <_> % 1000)
        (lambda <+int>, m=<int>: (<_> + m) % 1000)
        functools.partial(max, <int>)
        <object>.step
        <defined>
    """),
    "items": lines("""
        iter(<tuple>)
        iter(<list>[:5])
        (<_> % 1000 for <+int> in <tuple>)
        map(<function>, <tuple>)
        reversed(<tuple>)
        itertools.chain(<tuple>, <items>)
        itertools.islice(<items>, <int> % 3, 4)
        itertools.accumulate(<tuple>)
        <generator>
    """),
    "object": lines("""
        <class>(<int>)
        <class>(parts=<list>, size=<int>)
        <class>.make()
        (<object> + <int>)
        copy.copy(<object>)
        copy.deepcopy(<object>)
    """),
    "record": lines("""
        Record(<int>)
        Record(<int>, shape=<list>)
        dataclasses.replace(<record>, rank=<int>)
    """),
}

# Groups of types. What is gone through is a copy, or cannot change, so that the loop ends.
UNIONS = {
    "any": [
        "<int>",
        "<float>",
        "<bool>",
        "<str>",
        "<list>",
        "<tuple>",
        "<dict>",
        "<set>",
        "<rows>",
        "<object>",
        "<record>",
        "None",
    ],
    "scalar": ["<int>", "<float>", "<str>", "<bool>"],
    "sized": ["<str>", "<list>", "<tuple>", "<dict>", "<set>", "<rows>", "<object>"],
    "iterable": lines("""
        <list>[:5]
        <tuple>
        range(<int> % 4)
        range(<int> % 9, <int> % 4, -2)
        list(<dict>.values())[:5]
        sorted(<set>)
        <items>
    """),
    "slice": ["<int>:", ":<int>", "<int>:<int>", "::-1", "<int>:<int>:<int> or 2"],
}

STATEMENTS = lines("""
    <=int> += <int> % 10
    <=str> += <str>[:2]
    <=list> += <tuple>
    <=set> ^= <set>
    <=dict> |= <dict>
    <=int>, <=list> = <int> % 1000, <list>
    <=int>, *<=list> = <int> % 1000, *<iterable>
    <=list>, *_ = <rows>
    <=list> = <=list> = <list>
    !<=int>, <=int> = <iterable>
    <list>.append(<int> % 1000)
    <@list>.append(<int> % 1000)
    <@list>.extend(<iterable>)
    <@list>.insert(<int>, <int> % 1000)
    !<@list>.remove(<int>)
    <@list>.sort(key=None, reverse=<bool>)
    <list>.reverse()
    <@list>.clear()
    !<@list>[<int>] = <int> % 1000
    !<@list>[<int> % 3] -= <int> % 10
    <@list>[<int>:<int>] = <tuple>
    !<@list>[<slice>] = <tuple>
    del <@list>[<slice>]
    !del <@list>[<int>]
    <@rows>.append(<list>)
    <@rows>[0] = <list>
    <@rows>[-1] += [<int> % 1000]
    [row.append(<int> % 1000) for row in <rows>[:3]]
    list(map(<list>.append, <tuple>))
    <@dict>[<str>] = <int> % 1000
    !<@dict>[<str>] += 1
    !del <@dict>[<str>]
    !print(<@dict>.popitem())
    <@dict>.update(<dict>, z=<int> % 1000)
    <@set>.add(<int> % 8)
    <@set>.discard(<int>)
    !<@set>.remove(<int>)
    <object>.size = <int> % 1000
    <@object>.size += 1
    <@object>.scaled = <int> % 1000
    <@object>.parts = <list>
    setattr(<object>, 'size', <int> % 1000)
    vars(<@object>)['size'] = <int> % 1000
    <class>.made = <int> % 1000
    <@record>.rank = <int> % 1000
    <int>
    <call>
    !assert <bool>, <str>
    !raise <error>
    !print(<any> <operator> <any>)
    !print(<builtin>(<any>))
    !print(<any>[<any>])
    ~meddle(<any>)
    ~meddle(<@any>)
    ~meddle(<function>)
    ~meddle(<items>)
    ~holder.field = <list>
""")

WORDS = {
    "operator": ["+", "-", "<", ">=", "in", "/", "&", "|", "and"],
    "builtin": [
        "len",
        "abs",
        "float",
        "bool",
        "list",
        "sum",
        "sorted",
        "min",
        "dict",
        "divmod",
        "callable",
    ],
    "error": [
        "ValueError",
        "KeyError(<str>)",
        "Refusal(<int>, 2)",
        "IndexError()",
        "StopIteration",
    ],
    "caught": [
        "Exception",
        "ValueError",
        "LookupError",
        "(TypeError,KeyError)",
        "ArithmeticError",
        "Refusal",
    ],
}

# For each way to fill in a format, the choices of each of its parts.
FORMATS = {
    "format": [
        ["", "", "", "<", ">", "^", "=", "*^", "0>", "é<"],
        ["", "", "", "+", " ", "-"],
        ["", "", "", "", "#"],
        ["", "", "0"],
        ["", "1", "6", "9"],
        ["", "", "", ",", "_"],
        ["", "", ".0", ".2", ".5"],
        ["", "", "", "", *"bdeEfgGosxX%"],
    ],
    "percent": [
        ["%"],
        ["", "", "-", "+", "0", " ", "#", "+0", "-0", "+ "],
        ["", "3", "8"],
        ["", "", ".0", ".3"],
        list("ddefgiorsxX"),
    ],
}
