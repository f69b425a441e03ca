"""Makes a Python program from a seed."""

import contextlib
import random
import re

from templates import EXPRESSIONS, FORMATS, LITERALS, PRELUDE, STATEMENTS, UNIONS, WORDS

TYPES = list(EXPRESSIONS)
PRINTABLE = [kind for kind in TYPES if kind not in ("function", "items")]
HOLE = re.compile(r"<([@=+]?)([a-z_]+)>")


class Program:
    """With `has_unknowns` it uses the package `foreign`, and raises nothing that it does not catch.

    Each line that it prints starts with a label: `top` outside functions and loops, else `inner`.
    """

    def __init__(self, seed, has_unknowns):
        self.seed = seed
        self.random = random.Random(seed)
        self.has_unknowns = has_unknowns
        self.has_jumps = not has_unknowns or seed % 2 == 0
        self.likings = {}
        self.depth = self.random.choice([2, 2, 3, 1 + (not has_unknowns)])
        self.lines = []
        self.count = 0
        self.indent = 0
        self.variables = []  # Name, type, and whether it may be assigned here.
        self.functions, self.generators, self.classes, self.managers = [], [], [], []
        self.in_loop = self.in_function = self.in_generator = self.is_inner = False
        self.write()
        imports = "from foreign import choose, holder, maybe, meddle, number\n"
        self.text = (imports if has_unknowns else "") + PRELUDE + "\n".join(self.lines) + "\n"

    def chance(self, share):
        return self.random.random() < share

    def name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def pick(self, templates):
        while True:
            template = self.random.choice(templates)
            # Each program prefers a few, so that they meet.
            if not self.chance(self.likings.setdefault(template, self.random.random() ** 4 + 0.01)):
                continue
            if template[0] == "!" and (self.has_unknowns or self.chance(0.4)):
                continue
            if template[0] == "~" and (not self.has_unknowns or self.chance(0.7)):
                continue
            if self.classes or not re.search("<@?(object|class|record)>|Record", template):
                return template.lstrip("!~")

    def variable(self, kind, is_assigned=False):
        kinds = PRINTABLE if kind == "any" else [kind]
        names = [n for n, k, own in self.variables if k in kinds and (own or not is_assigned)]
        return self.random.choice(names) if names else None

    def fill(self, template, depth=2):
        fresh = [(self.name("v"), m[2], False) for m in HOLE.finditer(template) if m[1] == "+"]
        names = iter(fresh)

        def part(match):
            mark, kind = match.groups()
            if mark == "+":
                return next(names)[0]
            if mark:
                return self.variable(kind, mark == "=") or self.expression(kind, 0)
            if kind != "_":
                return self.expression(kind, depth - 1)
            with self.state(variables=self.variables + fresh * 6):
                return self.expression("int", max(depth - 1, 1))

        return HOLE.sub(part, template)

    def expression(self, kind, depth=2):
        if kind in UNIONS:
            return self.fill(self.pick(UNIONS[kind]), depth + 1)
        if kind in WORDS:
            return self.fill(self.random.choice(WORDS[kind]), 1)
        if kind in FORMATS:
            return "".join(self.random.choice(choices) for choices in FORMATS[kind])
        if kind == "class":
            return self.random.choice(self.classes)
        if kind == "defined":
            return self.random.choice(self.functions or ["abs"])
        if kind == "generator":
            name = self.random.choice(self.generators or ["range"])
            return self.fill(f"iter({name}(<int> % 4))", depth + 1)
        if kind == "call":
            forms = [
                "(<int>)",
                "(<int>, <list>)",
                "(<int>, <list>, 1, 2)",
                "(*[<int>], k=<int>)",
                "(<int>, **{'k': 2, 'z': <int>})",
                "!(<int>, <list>, p=1)",
                "!()",
            ]
            if not self.functions:
                return "1"
            return self.random.choice(self.functions) + self.fill(self.pick(forms), depth + 1)
        if depth > 0 and kind in ("function", "items") and self.chance(0.4):
            return self.expression("defined" if kind == "function" else "generator", depth - 1)
        if depth > 0 and self.chance(0.08):
            return self.fill(f"(<{kind}> if <bool> else <{kind}>)", depth)
        if depth > 0 and self.chance(0.7):
            return "(" + self.fill(self.pick(EXPRESSIONS[kind]), depth) + ")"
        variable = self.variable(kind)
        if variable and (kind not in LITERALS or self.chance(0.7)):
            return variable
        if kind not in LITERALS:
            return "Record(1)" if kind == "record" else self.classes[0] + "(1)"
        literal = self.random.choice(LITERALS[kind])
        return f"({literal})" if kind in ("int", "float") else literal

    @contextlib.contextmanager
    def state(self, **changes):
        earlier = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        yield
        vars(self).update(earlier)

    def line(self, template):
        self.lines.append(
            "    " * self.indent + self.fill(template, self.random.choice([2, self.depth]))
        )

    def under(self, heading, **changes):
        self.line(heading)
        return self.state(indent=self.indent + 1, **changes)

    def block(self, heading, **changes):
        with self.under(heading, **changes):
            for _ in range(self.random.randint(1, 3)):
                self.statement()

    def show(self, template):
        self.line(f"print('{self.name('inner' if self.is_inner else 'top')}', str(({template})))")

    def assign(self, name, kind):
        self.line(f"{name} = <{kind}>" + (" % 1000" if kind == "int" else ""))

    def statement(self):
        roll = self.random.random()
        if roll < 0.25 and self.indent < 4:
            self.random.choice([self.branch, self.branch, self.loop, self.attempt, self.managed])()
        elif roll < 0.33 and self.has_jumps and (self.in_loop or self.in_function):
            leave = "return" if self.in_generator else "return <int> % 1000"
            jumps = ["break", "continue"] * self.in_loop + [leave] * self.in_function
            self.line(f"if {self.condition()}: {self.random.choice(jumps)}")
        elif roll < 0.45 and self.in_generator:
            self.line(self.random.choice(["yield <int> % 1000", "yield from <tuple>"]))
        elif roll < 0.55:
            name, kind, _ = self.random.choice([v for v in self.variables if v[2]])
            self.assign(name, kind)
        elif roll < 0.62:
            self.show(
                self.random.choice(["<call>", "<call>", "next(<@items>, 0)", "<@function>(1)"])
            )
        elif roll < 0.72:
            self.show(self.random.choice(["<any>", "<@any>"]))
        else:
            template = self.pick(STATEMENTS)
            # What is assigned must be the function's own.
            kinds = [kind for mark, kind in HOLE.findall(template) if mark == "="]
            self.line(template if all(self.variable(kind, True) for kind in kinds) else "pass")

    def condition(self):
        return "maybe()" if self.has_unknowns and self.chance(0.3) else "<bool>"

    def branch(self):
        self.block(f"if {self.condition()}:")
        if self.chance(0.2):
            self.block("elif <any>:")
        if self.chance(0.4):
            self.block("else:")

    def loop(self):
        name = self.name("i")
        kind = "list" if self.chance(0.25) else "int"
        inside = {
            "in_loop": True,
            "is_inner": True,
            "variables": self.variables + [(name, kind, False)] * 3,
        }
        if kind == "list":
            self.block(f"for {name} in <rows>[:3]:", **inside)
        elif self.chance(0.25):
            self.line(f"{name} = 0")
            self.block(f"while ({name} := {name} + 1) < 4 and <bool>:", **inside)
        else:
            self.block(f"for {name} in <iterable>:", **inside)
        if self.chance(0.2):
            self.block("else:")

    def attempt(self):
        self.block("try:")
        if self.has_unknowns and self.chance(0.5):
            self.line("    raise Refusal(1)")
        has_handler = self.has_unknowns or self.chance(0.8)
        if has_handler:
            with self.under(f"except {'Refusal' if self.has_unknowns else '<caught>'} as error:"):
                self.show("type(error).__name__, isinstance(error, Refusal) and error.args")
                self.statement()
                if not self.has_unknowns and self.chance(0.15):
                    self.line("raise")
            if self.chance(0.3):
                self.block("else:")
        # A generator that is dropped would run its `finally` whenever CPython collects it.
        if not self.in_generator and (not has_handler or self.chance(0.3)):
            self.block("finally:")
        elif not has_handler:
            self.block("except KeyError:")

    def managed(self):
        if not self.managers or self.in_generator:
            return self.branch()
        name = self.name("m")
        heading = f"with {self.random.choice(self.managers)}(<int>) as {name}:"
        self.block(heading, variables=[*self.variables, (name, "int", False)])

    @contextlib.contextmanager
    def body(self, heading, parameters, **changes):
        """Of a function, which may assign a few of the variables around it."""
        outer = [(name, kind, False) for name, kind, _ in self.variables]
        own = [(name, kind, True) for name, kind in parameters] * 3
        shared = [v for v in dict.fromkeys(self.variables) if v[2] and self.chance(0.1)]
        # A variable that a function is given must not lead back to that function.
        outer = [v for v in outer if v[1] not in ("function", "items")]
        shared = [
            v for v in shared if v[1] not in ("function", "items") and v[0] not in dict(parameters)
        ]
        state = {
            "in_loop": False,
            "in_function": True,
            "in_generator": False,
            "is_inner": True,
        } | changes
        with self.under(heading, variables=outer + own + shared * 3, **state):
            for name, _, _ in shared:
                self.line(f"{'global' if name[0] == 'g' else 'nonlocal'} {name}")
            local = self.name("t")
            self.assign(local, "int")
            self.variables.append((local, "int", True))
            yield

    def statements(self, most):
        for _ in range(self.random.randint(0, most)):
            self.statement()

    def function(self):
        name = self.name("f")
        if self.chance(0.2):
            self.line("@counted")
        p, q = self.name("p"), self.name("q")
        heading = f"def {name}({p}, {q}=<list>, *rest, k=<int>, **options):"
        with self.body(
            heading,
            [(p, "int"), (q, "list"), ("rest", "tuple"), ("options", "dict")],
            functions=list(self.functions),
        ):
            if self.indent < 2 and self.chance(0.3):
                self.function()
            if self.has_jumps and self.chance(0.3):
                self.line(f"if {self.condition()}: return {p}")
            self.statements(3)
            self.line("return (<int> + k) % 1000")
        self.functions.append(name)

    def generator(self):
        name = self.name("generate")
        with self.body(f"def {name}(n):", [("n", "int")], in_generator=True):
            self.statements(3)
            self.line("yield <int> % 1000")
            self.statements(2)
        self.generators.append(name)

    def manager(self):
        name = self.name("Manager")
        if self.chance(0.5):
            self.line("@contextlib.contextmanager")
            with self.body(f"def {name}(n):", [("n", "int")], in_function=False):
                self.statements(1)
                self.line("try: yield n")
                self.block("finally:")
        else:
            with self.under(f"class {name}:"):
                self.line("def __init__(self, n): self.n = n")
                self.line("def __enter__(self): return self.n")
                with self.body("def __exit__(self, kind, error, trace):", [], in_function=False):
                    self.show("kind and kind.__name__")
                    self.statements(1)
                    self.line("return kind is KeyError")
        self.managers.append(name)

    def method(self, heading, result, share, effects=1):
        if not self.chance(share):
            return
        self.lines.extend("    " * self.indent + line for line in heading[:-1])
        parameters = [("n", "int")] if ", n)" in heading[-1] else []
        with self.body(heading[-1], parameters, in_function=False):
            if effects and self.chance(0.4):
                self.line(
                    self.random.choice(
                        ["self.size += 1", "self.parts.append(1)", "type(self).made += 1"]
                    )
                )
            self.statements(effects if self.chance(0.4) else 0)
            self.line(result)

    def a_class(self):
        name = self.name("Class")
        # The latest first, which is always an order that the bases can have.
        bases = [base for base in reversed(self.classes) if self.chance(0.6)] or self.classes[:1]
        share = 0.4 if bases else 1
        with self.under(f"class {name}({', '.join(bases)}):", classes=[]):
            self.line("made = 0" if self.chance(share) else "pass")
            start = (
                "super().__init__(size + 1, parts)"
                if bases
                else "self.size, self.parts = size % 1000, parts or [size % 9]"
            )
            self.method(["def __init__(self, size, parts=None):"], start, share, 0)
            self.method(
                ["def step(self, n):"],
                f"return ({'super().step(n)' if bases else 'self.size'} + <int>) % 1000",
                share,
                2,
            )
            self.method(["def __call__(self, n):"], "return self.step(n)", share)
            self.method(["def __getitem__(self, n):"], "return self.size + n", share)
            self.method(["def __len__(self):"], "return len(self.parts)", share)
            self.method(
                ["def __add__(self, n):"], "return type(self)(self.size + n, self.parts)", share
            )
            self.method(
                ["def __eq__(self, other):"],
                "return self.size == getattr(other, 'size', 0)",
                0.3,
                0,
            )
            self.method(
                ["def __repr__(self):"],
                "return f'{type(self).__name__}:{self.size}:{self.parts}'",
                share,
                0,
            )
            self.method(["def share(self):"], "return self.parts", share)
            self.method(
                ["@classmethod", "def make(cls):"], "cls.made += 1; return cls(cls.made)", share, 0
            )
            if self.chance(share):
                self.method(["@property", "def scaled(self):"], "return 2 * self.size", 1)
                self.method(["@scaled.setter", "def scaled(self, n):"], "self.size = n // 2", 1)
            # Without it, `__getitem__` would give items without end.
            self.line("def __iter__(self): return iter(self.parts[:5])")
        self.classes.append(name)

    def declare(self, kinds):
        for kind in kinds:
            name = self.name("g")
            self.lines.append(f"{name} = {self.expression(kind, 0)}")
            self.variables.append((name, kind, True))

    def show_all(self):
        for name, kind, _ in self.variables:
            if kind in PRINTABLE or self.chance(0.3):
                self.show(
                    {"function": f"{name}(1)", "items": f"next({name}, None)"}.get(kind, name)
                )
        self.show("calls[0], " + ", ".join(f"{name}.made" for name in self.classes))

    def write(self):
        self.declare([*LITERALS, "int", "list", "list"])
        for _ in range(self.random.randint(1, 3)):
            self.a_class()
        self.declare(["object", "object", "record"])
        for _ in range(5):
            for _ in range(self.random.randint(0, 2)):
                self.random.choice([self.function, self.function, self.generator, self.manager])()
            # Fresh values, in the place of those that have become unknown.
            for name, kind, _ in self.variables:
                if self.chance(0.6):
                    with self.state(variables=[]):
                        self.lines.append(
                            f"{name} = {self.expression(kind, int(kind not in PRINTABLE))}"
                        )
            for _ in range(self.random.randint(1, 4)):
                if self.has_unknowns and self.chance(0.3):
                    with self.under("if maybe():"):
                        self.statement()
                elif self.has_unknowns or self.chance(0.03):
                    self.statement()
                else:
                    self.block("try:")
                    self.line("except Exception as error: print('raised', type(error).__name__)")
            self.show_all()
