"""The numbers in docs/transform.md, recomputed from its own formulas."""

import cmath

from harness import ROOT

PAGE = (ROOT / "docs/transform.md").read_text().replace("\N{MINUS SIGN}", "-")
P, N, X, Q = 37, 4, 98765432109, 47
M = 2**P - 1
STARTS = [-(-P * j // N) for j in range(N + 1)]


def assert_row(title, cells):
    assert "| " + " | ".join([title, *map(str, cells)]) + " |" in PAGE.replace("| |", "|  |")


def complex_text(z):
    return f"{z.real:z.2f} {'-' if z.imag < -0.005 else '+'} {abs(z.imag):.2f}i"


def dft(values, sign):
    n = len(values)
    root = cmath.exp(sign * 2j * cmath.pi / n)
    return [sum(v * root ** (j * k) for j, v in enumerate(values)) for k in range(n)]


def bits_of(j):
    return STARTS[j + 1] - STARTS[j]


def split(word, j):
    bits = bits_of(j)
    carry = (word + 2 ** (bits - 1)) >> bits
    return word - (carry << bits), carry


def value_of(digits):
    return sum(digit << start for digit, start in zip(digits, STARTS, strict=False)) % M


def test_one_squaring():
    digits, rest = [0] * N, X
    for j in range(N):
        digits[j], rest = split(rest, j)
    digits[0] += rest
    weights = [2 ** (STARTS[j] - P * j / N) for j in range(N)]
    weighted = [digit * weight for digit, weight in zip(digits, weights, strict=True)]
    assert f"x = {value_of(digits)}:" in PAGE
    assert_row("First bit", STARTS[:N])
    assert_row("Digit", digits)
    assert_row("Weight", [f"{w:.4f}" for w in weights])
    assert_row("Weighted", [f"{a:.2f}" for a in weighted])

    bins = dft([complex(*weighted[j : j + 2]) for j in range(0, N, 2)], -1)
    roots = [cmath.exp(-2j * cmath.pi * k / len(bins)) for k in range(len(bins))]
    cs = [(b - bins[-k].conjugate()) ** 2 * (1 + roots[k]) / 4 for k, b in enumerate(bins)]
    squares = [b * b - c for b, c in zip(bins, cs, strict=True)]
    for title, row in [("Bin", bins), ("c", cs), ("Bin of the square", squares)]:
        assert_row(title, map(complex_text, row))

    outputs = [part / len(bins) for z in dft(squares, 1) for part in (z.real, z.imag)]
    words = [round(output / weight) for output, weight in zip(outputs, weights, strict=True)]
    assert_row("Rounded", words)
    carries = [""] * N
    for j in range(0, N, 2):
        _, carries[j + 1] = split(words[j + 1] + (words[j] >> bits_of(j)), j + 1)
        words[j + 1] -= carries[j + 1] << bits_of(j + 1)
    assert_row("Carry out", carries)
    assert_row("What is left", words)
    entered = [0] * N
    for j in range(0, N, 2):
        entered[j] = carries[j - 1]
        words[j], entered[j + 1] = split(words[j] + entered[j], j)
        words[j + 1] += entered[j + 1]
    assert_row("Carry in", entered)
    assert_row("New digit", words)
    assert value_of(words) == X * X % M
    assert f"make {X * X % M}," in PAGE
    assert_the_exact_check(digits, entered, words)


def assert_the_exact_check(digits, entered, new_digits):
    r = pow(2, pow(N, -1, (Q - 1) // 2), Q)
    phases = [N * STARTS[j] - P * j for j in range(N)]
    factors = [pow(r, phase, Q) for phase in phases]
    assert_row("Phase", phases)
    assert_row("Factor", factors)
    a, k, new_a = (
        sum(value * factor for value, factor in zip(row, factors, strict=True)) % Q
        for row in (digits, entered, new_digits)
    )
    c = (1 - r**P) % Q
    assert (a * a + c * k) % Q == new_a
    assert f"q = {Q}, which has r = {r} and 1 - r^p = {c}" in PAGE
    assert f"A = {a}, K = {k} and A' = {new_a}" in PAGE
    assert f"{a}² + {c} · {k} = {a * a + c * k}" in PAGE


def test_the_layers():
    for sequence in range(3):
        words = sorted(range(sequence, 12, 3), key=lambda j: j % 4)
        assert_row(f"Sequence {sequence}", words)
