import json
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cfcore.grading.typed import LONGEST, Reading, Unreadable, read_number

CASES = json.loads((Path(__file__).parents[1] / "cases/typed-answers.json").read_text(encoding="utf-8"))
quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def each(table):
    """One case for each spelling, where two spaces or a new line separate spellings."""
    return [text for line in table.splitlines() for text in line.strip().split("  ") if text]


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["typed"]))
def test_collected_spellings(case):
    if case["reads_as"] is None:
        with pytest.raises(Unreadable):
            read_number(case["typed"])
    else:
        assert read_number(case["typed"]).value == pytest.approx(case["reads_as"], abs=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        *each(r"""
            ٠٫٨١  ۰٫۸۱  ०.८१  ০.৮১  ๐.๘๑  ０，８１  0。81  𝟎.𝟖𝟏
            ,81  0⋅81  81 %  ٨١٪  ８１％  8.1E-1  8,1e−1  81e-2
            "0.81"  '0.81'  “0.81”  „0,81“  «0,81»  `0.81`
            **0.81**  0.81,  0.81;  0.81?  0.81!  0.81…  "0.81".
            [0.81]  {0.81}  （0.81）  【0.81】  ((0.81))  (0,81)  float(0.81)  array([0.81])  np.float32(0.81)
            ~0.81  ~ 0.81  ≃0.81  ≅ 0.81  ~=0.81  == 0.81  => 0.81  about 0.81  approx. 0.81  ca. 0,81
            sim: 0.81  sim(M1, M3): 0.81  cos θ = 0.81  d₁₃ = 0.81  x=0.81  r* = 0.81  The answer is 0.81.
            sim(M1,M3) = 22/(√35 x √21) = 22/27.11 ≈ 0.81  22/√735 ~ 0.81  22/√735 -> 0.81  22/√735 (≈0.81)
            0.81 (2 d.p.)  0.81 to 2 dp  0.81 (2sf)  0.81 (rounded)  sim = 22/sqrt 735 = 0.81
            $0.81$  $$0.81$$  \(0.81\)  \[0.81\]  0{,}81  \approx 0.81  \boxed{0.81}  81\%  \mathbf{0.81}
            \text{sim}(M_1, M_3) = \frac{22}{\sqrt{735}} \approx 0{,}81  $d_{13} \simeq 0.81$
        """),
        "\u200e0.81\u200f",
        "\ufeff0.\u200b81",
        "\u202a0.81\u202c",
        "\u20660,81\u2069",
        "\u20090.81\u3000\r\n",
    ],
)
def test_spellings_of_a_plain_number(text):
    assert read_number(text) == Reading(0.81, 2, "")


@pytest.mark.parametrize("minus", [*"-−‐‑‒–—―﹣－➖", "− ", "\u200e-", "= -", "≈−"])
def test_minus_signs(minus):
    assert read_number(f"{minus}0,81") == Reading(-0.81, 2, "")


@pytest.mark.parametrize(
    "text",
    each(r"""
        22÷√735  22∕√735  22 / √ 735  22/√(735)  22/sqrt735  22/Sqrt[735]  22/root(735)  22/√735 =
        22/(√35√21)  22/(√35 √21)  22/(√35×√21)  22/(√35⋅√21)  22/(√35 x √21)  22/(√35X√21)  22/√35/√21
        22/[(√35)(√21)]  22/{sqrt(35)sqrt(21)}  22/(sqrt(35)xsqrt(21))
        22/√(35*21)  22/√(35⋅21)  22/√(35 · 21)
        22/(7√15)  22√735/735  22/735**.5  22/735^(1/2)  22/735^½  22/735^0,5  22*735^-0.5  |-22|/√735
        (1×2+5×4)/(√(1²+5²+3²)·√(2²+4²+1²))  (1·2+5·4)/(√35·√21)  (1x2+5x4)/√735  ２２／√７３５
        =22/SQRT(735)  =22/POWER(735,0.5)  =22/POWER(735;0,5)  =22/POWER(735,1/2)  =SUM(2;20)/SQRT(735)
        =SUM(2, 20, 0)/SQRT(735)  =ABS(-22)/SQRT(735)  =22/SQRT(POWER(7,2)*15)  =+22/SQRT(735)
        22/np.sqrt(735)  22/numpy.sqrt(35*21)  22/pow(735, .5)  22/np.power(735, 0.5)  sum([2, 20])/735**0.5
        $\dfrac{22}{\sqrt{35}\sqrt{21}}$  \(\tfrac{22}{\sqrt{35}\cdot\sqrt{21}}\)  22\div\sqrt{735}
        \frac{22}{\sqrt{35} \times \sqrt{21}}  22/\left(\sqrt{35}\,\sqrt{21}\right)  22/735^{0{,}5}
        \frac{22}{\sqrt[2]{735}}  22/735^{\frac12}  \frac{\left|-22\right|}{\sqrt{735}}  22/735^\frac{1}{2}
    """),
)
def test_spellings_of_an_expression(text):
    reading = read_number(text)
    assert reading.value == pytest.approx(22 / 735**0.5, abs=1e-12)
    assert reading.decimals is None
    assert read_number(reading.shown) == reading


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("5²", 25),
        ("2¹⁰", 1024),
        ("8.1×10⁻¹", 0.81),
        ("8,1·10^-1", 0.81),
        ("½", 0.5),
        ("1½", 1.5),
        ("-1 ½", -1.5),
        ("1 1/2", 1.5),
        ("1⁄2", 0.5),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("3--1", 4),
        ("0.81+-0.77", 0.04),
        ("1,58", 1.58),
        ("1,577", 1.577),
        ("1·58", 1.58),
        ("0·81+0·77", 1.58),
        ("0,81+0,77", 1.58),
        ("0.811... + 0.765...", 1.576),
        ("0.5·4", 2),
        ("22/27,5", 0.8),
        ("|0.5|+|−0.25|", 0.75),
        ("||-2|-3|", 1),
        ("2(3+4)", 14),
        ("=SUM(0.81,0.77)", 1.58),
        ("=SUM(0,81;0,77)", 1.58),
        ("=SUM(0,81+0,77;0)", 1.58),
        ("=ROUND(22/SQRT(735),2)", 0.81),
        ("=ROUND(0,425;2)", 0.43),
        ("round(-2.675, 2)", -2.68),
        (r"\sqrt[3]{8}", 2),
        ("3.", 3),
        ("3.5 stars", 3.5),
    ],
)
def test_values(text, value):
    assert read_number(text).value == pytest.approx(value)


@pytest.mark.parametrize(
    "text",
    [
        *each(r"""
            22/√35√21  1/2√3  22/(√35)(√21)  6/2(1+2)  2·3
            22/27·11  35·21  29/√1,435  29/1,435^0.5  811/1,000
            1,234.5  1.234,5  1,2,3  0, 81  0. 81  0 .81
            0'81  1 000  1٬000  =SUM(1,2)  =ROUND(0,81)  0.81; 0.77
            22:27  sim = 22:27  sqrt(4):2  a=0.81, b=0.77  x=0.81 or x=0.77  M1: 0.81, M2: 0.77  0.81 (0.77)
            22/~27  0.81 + ≈0.77  -~0.81  2*(x=3)  !=0.81  <=0.81
            >0.81  ≠0.81  ±0.81  +-0.81  --0.81  0.8+/-0.1
            0.81 = sim  not about 3  3!  36°  2x  2e  e  pi  inf
            -inf  None  True  1j  0b1  1_000  ①  ₁  1₂  ⌊1.5⌋
            (1+2]  (1  1)  )1(  ()  |1  0.(3)  0..81  1\frac{1}{2}  1.5½  {22 \over 27}  cos(36)  A1/B1  0^-1
            (-8)^(1/3)  9^9^9^9  9**9**9**9  1e308*10  1/(1e308*10)  1e99999999  round(1, 999)  round(1, 0.5)
            49$45  $0.5$$3$  0.5\[3  __import__('os')  (1).__class__  =  ...
        """),
        "",
        "0.81\n0.77",
        "\xad0.81",
        "1\x00",
        "1\ud800",
        "(" * 50 + "1" + ")" * 50,
        "1" * (LONGEST + 1),
        "1+" * 500_000,
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_text_without_one_sure_value_is_refused(text):
    with pytest.raises(Unreadable) as refusal:
        read_number(text)
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("22/√35√21", "22 ÷ (√35 × √21)"),
        ("0.81abc", "“abc”"),
        ("22/", "before it is complete"),
        ("22/(3", "brackets do not match"),
        ("1/0", "divides by zero"),
        ("√(-1)", "negative"),
        ("9^9^9^9", "too large"),
    ],
)
def test_a_refusal_names_its_cause(text, advice):
    with pytest.raises(Unreadable) as refusal:
        read_number(text)
    assert advice in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "decimals"),
    [
        ("0.80", 2),
        (".8", 1),
        ("80%", 2),
        ("81.1%", 3),
        ("8.1e-1", 2),
        ("3", 0),
        ("1e2", 0),
        ("22/√735 ≈ 0.8", 1),
        ("(-0.8)", 1),
        ("ROUND(22/√735; 1)", 1),
        ("4/5", None),
    ],
)
def test_decimals(text, decimals):
    assert read_number(text).decimals == decimals


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("22/sqrt(35)*sqrt(21)", "(22 ÷ √35) × √21"),
        ("1+2/3+4", "1 + (2 ÷ 3) + 4"),
        ("735^1/2", "735^1 ÷ 2"),
        ("-2^2", "−(2^2)"),
        ("1-(2-3)", "1 − (2 − 3)"),
        ("1½", "1 + (1 ÷ 2)"),
        ("6.*2", "6 × 2"),
    ],
)
def test_the_grouping_is_shown(text, shown):
    assert read_number(text).shown == shown


def test_zero_has_no_sign():
    assert [str(read_number(text).value) for text in ("-0.00", "0*-1")] == ["0.0", "0.0"]


def test_plain_numbers_need_no_parser():
    script = "import sys, cfcore.grading.typed as t; t.read_number('≈ −0,81'); print('lark' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_threads_do_not_disturb_each_other():
    with ThreadPoolExecutor(8) as pool:
        values = pool.map(lambda n: read_number(f"√({n}²) + 1/2").value, range(500))
    assert list(values) == [n + 0.5 for n in range(500)]


@quick
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_reads_back_exactly(number):
    assert read_number(repr(number)).value == number


@quick
@given(st.floats(-999, 999), st.integers(1, 6), st.sampled_from(".,٫"), st.sampled_from("0٠०０"))
def test_any_digits_and_decimal_mark(number, places, point, zero):
    plain = f"{number:.{places}f}"
    text = plain.translate({ord("."): point} | {ord("0") + n: ord(zero) + n for n in range(10)})
    assert read_number(text) == Reading(float(plain), places)


OPERATIONS = [
    (lambda a, b: a + b, ["({}+{})", "[{} + {}]", "SUM({}; {})"]),
    (lambda a, b: a - b, ["({}-{})", "({} − {})"]),
    (lambda a, b: a * b, ["({}*{})", "({} x {})", "(({})({}))", r"{{{}\cdot {}}}"]),
    (lambda a, b: a / (b * b + 1), ["({}/({}²+1))", r"(\frac{{{}}}{{{}**2+1}})"]),
    (lambda a, b: -a * abs(b) ** 0.5, ["(-{}√|{}|)", "(–{}*np.sqrt(abs({})))"]),
]


@st.composite
def expressions(draw, depth=3):
    if depth == 0 or draw(st.integers(0, 3)) == 0:
        number = draw(st.integers(0, 999)) / 100
        return number, str(number).replace(".", draw(st.sampled_from(".,")))
    (a, left), (b, right) = draw(expressions(depth - 1)), draw(expressions(depth - 1))
    operation, spellings = draw(st.sampled_from(OPERATIONS))
    return operation(a, b), draw(st.sampled_from(spellings)).format(left, right)


@quick
@given(expressions())
def test_any_expression_has_its_value_and_so_has_what_is_shown(expression):
    value, text = expression
    reading = read_number(text)
    assert reading.value == pytest.approx(value, abs=1e-6)
    assert read_number(reading.shown or text).value == pytest.approx(value, abs=1e-6)


PIECES = [*"0123456789.,;+-*/^()[]{}|√%=≈:·²½xe ", "sqrt(", "round(", "pow(", "sum(", r"\frac", "1e308"]


@quick
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_a_finite_float_or_unreadable(text):
    try:
        value = read_number(text).value
    except Unreadable:
        return
    assert type(value) is float and math.isfinite(value)
