def fails(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__


print(int(), int(-2.9), int(" -1_000 "), int("+7"), int("ff", 16), int("0b101", 0), int(True))
print(
    [fails(lambda: int(text)) for text in ["", "1.5", "1__0", "+-1", "0x1"]], fails(lambda: int([]))
)
print(
    float(), float(3), float("1e-3"), float("-inf"), float(" 1_0.5"), fails(lambda: float("0x10"))
)
print(
    bool(),
    bool([0]),
    bool(""),
    abs(-3),
    abs(-0.0),
    abs(True),
    divmod(-7, 2),
    divmod(7.5, -2),
    pow(2, -1),
)
print(
    round(0.5),
    round(1.5),
    round(-2.5),
    round(2.675, 2),
    round(1250, -2),
    round(1350.0, -2),
    round(7, 1),
)
print(bin(5), oct(-8), hex(255), (255).bit_length(), (-7).bit_count(), (2.0).is_integer())
print(
    7 // -2,
    7 % -2,
    -7.5 // 2,
    2**10,
    1 << 40,
    -5 >> 1,
    ~5,
    6 & 3,
    6 | 3,
    6 ^ 3,
    True + True,
    True & False,
)
print(0.1 + 0.2, 1e16, 1e15, 1e-5, 0.0001, 1 / 3, 2.0**-44, 5e-324, 123456789.125, -0.0)
print(1 < 2 < 3, 1 == 1.0, 2**53 + 1 == 2.0**53, fails(lambda: 1 / 0), fails(lambda: 1 << -1))
print(
    f"{1234567:,} {255:#06x} {-3:+05d} {0.256:.1%} {1e-7:g} {12.5:>8.3e}",
    f"{5:^5}| {1234:08,} {True:d} {2.0:.3}",
)
print("%5d|%-5s|%05.1f|%x|%r|%.3d|%%" % (42, "ab", 2.55, 255, "q", 7), "%(a)s" % {"a": 1})
