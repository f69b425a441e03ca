text = "  conv2d_nchw, größe ,x "
print(
    text.split(),
    text.split(","),
    text.split(None, 1),
    text.rsplit(None, 1),
    text.rsplit(",", 1),
    "".split(),
    "".split(","),
)
print(
    repr(text.strip()),
    repr(text.lstrip(" c")),
    repr(text.rstrip(" x,")),
    "a\nb\r\n\nc".splitlines(),
    "a\nb".splitlines(True),
)
print(
    text.find("e"),
    text.rfind(","),
    text.find("z"),
    text.index("ß"),
    text.find("c", 3),
    text.count(" "),
    "ab".count(""),
)
print(text.partition("_"), text.rpartition(","), "a".partition("."), "a".rpartition("."))
print(
    "aXbX".replace("X", "--"),
    "aaa".replace("a", "b", 2),
    "añ".replace("", "."),
    "-".join("abc"),
    ", ".join([]),
)
print(
    "float32".startswith(("int", "float")),
    "float32".endswith("16"),
    "float32".removeprefix("float"),
    "a.py".removesuffix(".py"),
)
print(
    "fuse ops".title(),
    "fUSE".capitalize(),
    "aB".upper(),
    "aB".lower(),
    "12".isdigit(),
    "".isalpha(),
    "A1".isupper(),
    "a_1".isidentifier(),
)
print("ab".center(5, "*"), "abc".center(6, "*"), "é".ljust(3, "."), "ab".rjust(1), "-7".zfill(4))
print("{} {name} {!r:>5} {{}}".format(1, "a", name="n"), "{0[1]} {1:{2}}|".format([5, 6], "x", 3))
print(
    text[2],
    text[-2],
    text[15:20],
    text[::-1],
    text[1:9:3],
    "ab" * 2,
    "b" in "abc",
    "a" < "b",
    str(),
    str(1.0),
    str(("a",)),
)
width = 6
print(
    f"{text.strip()[:4]!r} {width=} {3.14159:{width}.2f} {'ab'} {{x}}",
    'say "it\'s"\t',
    repr('say "it\'s"\t'),
)
