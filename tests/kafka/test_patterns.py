"""Random patterns and names, on muster's matcher and on RE2/J, which Kafka uses."""

import os
import random
from pathlib import Path

from harness import ROOT, kafka_tool, run
from pytest_muster.broker import find_binary

COUNT = int(os.environ.get("MUSTER_PATTERNS", "20000"))
ATOMS = r"""a a a b b k A B 1 - _ . . \. [ab] [^a] [a-z] [^A-Z] []a] [a-] [\w-.] [^\W_] \d \D \w \W
    \s \S [[:alpha:]] [[:^upper:]] [[:punct:]] \pL \PL \p{Lu} \P{Ll} \p{^Pd} \p{Latin} \p{Greek}
    \p{Any} \x61 \x{62} \141 \n é [à-ü] ^ $ \A \z \b \B \Qa.\E \Q\E (?i) (?-i) (?s) (?m) (?U)"""
REPEATS = "* + ? *? +? {0} {2} {1,3} {0,2}? {2,} {124,126} {0,249} {250}"
OPENERS = "( ( (?: (?i: (?s-i: (?P<n> (?<m>"
NOISE = r"""( ) [ ] [^ [: :] { } {, {1, {01} {1001} {2,1} \ \p \p{ \x \x{ \1 \8 \C \Z \Q \E
    (? (?P (?- - | * ^ [:d:] \p{Xan} z-a"""


def expression(rng, depth):
    def term():
        nests = depth > 0 and rng.random() < 0.35
        atom = f"{pick(OPENERS)}{expression(rng, depth - 1)})" if nests else pick(ATOMS)
        # RE2/J spells out each count, so large ones are kept from multiplying.
        repeats = REPEATS.split()[: None if depth == 2 and rng.random() < 0.2 else -3]
        return atom + (rng.choice(repeats) if rng.random() < 0.45 else "")

    def pick(words):
        return rng.choice(words.split())

    branches = rng.choice([1, 1, 1, 2, 3])
    return "|".join("".join(term() for _ in range(rng.randrange(4))) for _ in range(branches))


def case(rng):
    pattern = expression(rng, 2)
    for _ in range(rng.choice([0, 0, 0, 1, 3])):
        at = rng.randint(0, len(pattern))
        pattern = pattern[:at] + rng.choice(NOISE.split()) + pattern[at:]
    names = ["".join(rng.choices("aaabbAK1.-_¶é", k=rng.randrange(6))) for _ in range(16)]
    return [pattern, *names, *("a" * size for size in (125, 249, 250))]


def every_named_class():
    source = (ROOT / "broker/group/consumer/char_class.c").read_text()
    words = set(source.replace('"', ",").split(","))
    ascii_names = [chr(code) for code in range(1, 128) if chr(code) not in "\t\n\r"]
    for word in sorted(word for word in words if word.isidentifier()):
        for form in (r"\p{%s}", r"(?i)\P{%s}", "[[:%s:]]", "(?i)[[:^%s:]]"):
            yield [form % word, *ascii_names]


def agrees(words, ours, theirs):
    if not theirs.isdigit() or not ours.isdigit():
        return theirs in (ours, "overflow")
    # Only a transactional id can be outside ASCII or this long, and muster may refuse to judge it.
    return all(
        mine == other or (mine == "2" and (not name.isascii() or len(name) > 249))
        for name, mine, other in zip(words[1:], ours, theirs, strict=True)
    )


def test_patterns_match_and_fail_as_in_re2j():
    rng = random.Random(1)
    cases = [*every_named_class(), *(case(rng) for _ in range(COUNT))]
    text = "".join("\t".join(words) + "\n" for words in cases)
    java = kafka_tool(str(ROOT / "tests/kafka/MatchPatterns.java"))
    java.insert(1, "-Dstdin.encoding=UTF-8")
    theirs = run(java, stdin=text, timeout=600).stdout.splitlines()
    program = Path(find_binary()).parent / "tests/kafka/match_patterns"
    ours = run([program], stdin=text, timeout=600).stdout.splitlines()

    assert sum(line.isdigit() and "1" in line for line in theirs) > COUNT / 3
    assert theirs.count("overflow") < COUNT / 50
    results = zip(cases, ours, theirs, strict=True)
    assert [result for result in results if not agrees(*result)][:5] == []
