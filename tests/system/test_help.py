"""--help, the man page and the sample settings file stay true to the program."""

import re

from harness import ROOT, run_muster

SCREEN_LINES, SCREEN_COLUMNS = 48, 100


def commands():
    listing = run_muster("--help").stdout.partition("Commands")[2]
    names = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    assert "run" in names
    return names


def test_each_help_starts_with_an_example_and_fits_a_screen():
    for words in [], *([name] for name in commands()):
        lines = run_muster(*words, "--help").stdout.splitlines()
        assert lines[0].startswith(" ".join(["Example: muster", *words]))
        assert len(lines) <= SCREEN_LINES, words
        assert [line for line in lines if len(line) > SCREEN_COLUMNS] == []


def test_the_man_page_has_every_command_and_option():
    page = (ROOT / "conf/muster.1").read_text().replace("\\-", "-")
    helps = run_muster("--help").stdout + run_muster("run", "--help").stdout
    options = re.findall(r"^ +(--[a-z-]+)", helps, re.MULTILINE)
    entries = re.findall(r'^\.TP\n\.B[IR]? "?([a-z-]+)', page, re.MULTILINE)
    assert set(commands() + options) - set(entries) == set()


def test_the_sample_settings_file_starts_a_broker_without_a_warning(start_broker):
    assert "WARN" not in start_broker(ROOT / "conf/muster.properties", durable=True).log.upper()
