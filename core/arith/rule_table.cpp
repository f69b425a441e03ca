// One rule a line: `pattern => result`, or `pattern => result if guard`. The first that fits wins.
//
// The letters a to e match integer literals, and the others match anything. Square brackets match
// their two operands in either order. A guard must be proved, part by part from the left.
//
// Before the rules see an expression its literals are folded, `x > y` is `y < x`, and `x <= y` is
// `not y < x`. Many true rules are missing on purpose: the forms that come out must be TVM's.

#include "core/arith/rules.h"

namespace relax::rule_table {

const std::string_view for_any_dtype = R"(
x - x => 0
[x + y] - x => y
x - [x + y] => 0 - y
min(x, x) => x
max(x, x) => x
x == x => True
select(s, x, x) => x

not not s => s
not (s and t) => not s or not t
not (s or t) => not s and not t

s and not s => False
[x == y and x != y] => False
x <= y and y < x => False
y < x and x <= y => False
s and (t and u) => s and t and u

s or not s => True
[x == y or x != y] => True
x <= y or y < x => True
y < x or x <= y => True
x < y or y < x => x != y
[x < y or [x == y]] => x <= y
s or (t or u) => s or t or u
)";

const std::string_view for_min_and_max = R"(
# What is added cancels inside.
[min(x, y - z) + z] => min(x + z, y)
[min(x - z, y) + z] => min(x, y + z)
min(x + c, y) + d => min(x, y + d) if c + d == 0
min(x, y + c) + d => min(x + d, y) if c + d == 0
min(x, y) + [max(x, y)] => x + y
min(x, y) * max(x, y) => x * y
min(x, y) - x => min(0, y - x)
min(x, y) - y => min(x - y, 0)
x - min(x, y) => max(0, x - y)
y - min(x, y) => max(y - x, 0)
min([x + y], z) - x => min(y, z - x)
min((x + 1) * c, z) + d - x * c => min(c, z - x * c) + d
min(z, [x + y]) - x => min(z - x, y)
x - min([x + y], z) => max(0 - y, x - z)
x - min(z, [x + y]) => max(x - z, 0 - y)
min(x, y) - min(y, x) => 0

# An operand that cannot win goes.
[min([max(x, y)], [min(x, y)])] => min(x, y)
[min([max(x, y)], x)] => x
[min(min(x, y), x)] => min(x, y)
[min(min(x, y), y)] => min(x, y)
min(min(min(x, y), z), y) => min(min(x, y), z)
min(min(x, c), d) => min(x, min(c, d))

# What both operands share moves out.
min([max(x, y)], [max(x, z)]) => max(min(y, z), x)
min([min(x, y)], [min(x, z)]) => min(min(y, z), x)
min([y + x], [z + x]) => min(y, z) + x
min(y - x, z - x) => min(y, z) - x
min(x - y, x - z) => x - max(y, z)
min(x // c, y // c) => min(x, y) // c if c > 0
min(x / c, y / c) => min(x, y) / c if c > 0
min(x * c, y * c) => min(x, y) * c if c > 0
min(x * c, y * c) => max(x, y) * c if c < 0
min(x * c, d) => min(x, d // c) * c if c > 0 and d % c == 0
min(x * c, d) => max(x, d // c) * c if c < 0 and d % c == 0
min(min(x, c), y) => min(min(x, y), c)
min(c - x, d) => c - max(x, c - d) if d != 0

min(x * c, y) // d => min(x * (c // d), y // d) if d > 0 and c % d == 0
min(y, x * c) // d => min(y // d, x * (c // d)) if d > 0 and c % d == 0
)";

const std::string_view for_indices = R"(
# Sums: cancel, take out common factors, and move literals to the right.
[(x - y) + y] => x
[(x - y) + (y - z)] => x - z
x + c + d => x + (c + d)
x + x => x * 2
[[x * y] + x] => (y + 1) * x
[x * y] + [x * z] => (y + z) * x
[[x // y * y] + x % y] => x
x / c * c + rem(x, c) => x
x + (c - y) => x - y + c
c - y + x => x - y + c
x + c + y => x + y + c
x + (y + c) => x + y + c
x + max(y, z) => max(y, z) + x
x + min(y, z) => min(y, z) + x
x % c + y * c => y * c + x % c
select(s, x, y) + select(s, z, w) => select(s, x + z, y + w)

[x * y] - x => (y - 1) * x
x - [x * y] => (1 - y) * x
[x * y] - [x * z] => (y - z) * x
x + c - (y + d) => x - y + (c - d)
[x + y] - [x + z] => y - z
x - x // c * c => x % c if c != 0
x // c * c - x => 0 - x % c if c != 0
x - (x + y) // c * c => (x + y) % c - y if c != 0
(x + y) // c * c - x => y - (x + y) % c if c != 0
x - x / c * c => rem(x, c) if c != 0
(x + c) // e - (x + d) // e => ((x + d % e) % e + (c - d)) // e if e > 0
(x + c) // e - x // e => (x % e + c) // e if e > 0
(x + 1) * c // e - x * c // e => (x * c % e + c) // e if e > 0
x * c - x // d * e => x % d * c if d > 0 and e == c * d
x - c => x + (0 - c)
x + c - y => x - y + c
x - (y + c) => x - y + (0 - c)
x - (y - z) => x + z - y
x - y * c => x + y * (0 - c)
select(s, x, y) - select(s, z, w) => select(s, x - z, y - w)
select(s, x, y) - y => select(s, x - y, 0)
select(s, x, y) - x => select(s, 0, y - x)

(x - x % c) // d * d => x - x % c if c + d == 0
(x + c) * d => x * d + c * d if c != 1 and c != -1
x * c * d => x * (c * d)
c * x => x * c
(x - y) * c => (y - x) * (0 - c) if c < 0

# Quotients: multiples of the divisor come out whole.
x // c // d => x // (c * d) if c > 0 and d > 0
(x // c + d) // e => (x + c * d) // (c * e) if c > 0 and e > 0
x * c // d => x * (c // d) if d > 0 and c % d == 0
x * c // d => x // (d // c) if c > 0 and d > 0 and d % c == 0
(x * c + y) // d => x * (c // d) + y // d if d > 0 and c % d == 0
(y + x * c) // d => y // d + x * (c // d) if d > 0 and c % d == 0
[x * c + y] // d => x // (d // c) if c > 0 and d > 0 and d % c == 0 and y >= 0 and y < c
(x * c + y + z) // d => x * (c // d) + (y + z) // d if d > 0 and c % d == 0
(x * c - y + z) // d => x * (c // d) + (z - y) // d if d > 0 and c % d == 0
(x * c + y - z) // d => x * (c // d) + (y - z) // d if d > 0 and c % d == 0
(y + x * c + z) // d => x * (c // d) + (y + z) // d if d > 0 and c % d == 0
(x % 2 + c) // 2 => x % 2 * (c % 2) + c // 2
(x + c) // d => x // d + c // d if d > 0 and c % d == 0
x // x => 1
[x * c] // x => c
[x + y] // x => y // x + 1 if x >= 0
([x + y] + z) // x => (y + z) // x + 1 if x >= 0
[x * y] // y => x if y >= 0
([x * z] + y) // z => x + y // z if z >= 0
(y + [x * z]) // z => y // z + x if z >= 0
(x - x % c) // c => x // c if c > 0

x / x => 1
x / c / d => x / (c * d) if c > 0 and d > 0
x * c / d => x * (c / d) if d > 0 and c % d == 0
[x * y] / y => x if x >= 0 and y >= 0

# Remainders: multiples of the divisor vanish.
x * c % d => x * (c % d) % d if d > 0 and c % d != c
[x * c + y] % d => x % (d // c) * c + y if c > 0 and d > 0 and d % c == 0 and y >= 0 and y < c
(x * c + y) % d => (x * (c % d) + y) % d if d > 0 and c % d != c
(x + c) % d => (x + c % d) % d if d > 0 and c % d != c
(y + x * c) % d => (y + x * (c % d)) % d if d > 0 and c % d != c
x * c % (x * d) => x * (c % d) if d != 0
[x * y] % y => 0
x % c => x if c > 0 and x >= 0 and x < c

# Comparisons: cancel, then gather the literals on one side.
c == x => x == c
x + c == d => x == d - c
x - c == d => x == d + c
c - x == d => x == c - d
x * y == 0 => x == 0 or y == 0

[x + y] < [x + z] => y < z
y - x < z - x => y < z
x - y < x - z => z < y
x < [x + z] => 0 < z
x < x - z => z < 0
x * c < y * c => x < y if c > 0
x * c < y * c => y < x if c < 0
x * c < d => x < (d - 1) // c + 1 if c > 0
x * c < d => d // c < x if c < 0
d < x * c => d // c < x if c > 0
d < x * c => x < 0 - d // (0 - c) if c < 0
x // c < d => x < c * d if c > 0
d < x // c => (d + 1) * c - 1 < x if c > 0
x / c < d => x < c * d if c > 0 and d > 0
d < x / c => (d + 1) * c - 1 < x if c > 0 and d >= 0
x // c * c < x => 0 < x % c if c > 0
x // c * c < x + y => 0 < x % c + y if c > 0
x // c * c < x - y => y < x % c if c > 0
(x + d) // c * c < x => d < (x + d) % c if c > 0
(x + d) // c * c < x + y => d < (x + d) % c + y if c > 0
(x - d) // c * c < x + y => 0 - d < (x - d) % c + y if c > 0
min(x, y) < z => x < z or y < z
max(x, y) < z => x < z and y < z
z < min(x, y) => z < x and z < y
z < max(x, y) => z < x or z < y
x < c - y => x + y < c
c - y < x => c < x + y
x + c < d => x < d - c
x - c < d => x < d + c
d < x + c => d - c < x
d < x - c => d + c < x

# Two conditions on one value.
[x < c and d < x] => False if d + 1 >= c
[x < c and d <= x] => False if d >= c
[x <= c and d < x] => False if d >= c
[x <= c and d <= x] => False if d > c
x == c and x == d => x == c and c == d
[x == c and x != d] => x == c and c != d
[x // c == d and x % c == e] => x == c * d + e if c > 0 and e >= 0 and e < c
[x // c == d and e <= x % c] => x == c * d + e if c > 0 and e == c - 1
[x < c or d < x] => True if d < c
[x <= c or d < x] => True if d <= c
[x < c or d <= x] => True if d <= c
[x <= c or d <= x] => True if d <= c + 1
[x != c or x == d] => x != c or c == d
)";

}  // namespace relax::rule_table
