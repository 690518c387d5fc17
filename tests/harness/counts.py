"""The manual's counts of APIs, scenarios and clients. `make renew` writes them."""

import re
from collections import Counter
from pathlib import Path

from harness.api_table import PAGE, table_rows
from harness.toolchains import ROOT
from harness.workers import CLIENTS
from pytest_muster import Broker


def scenarios_by_folder() -> Counter[str]:
    sources = "\n".join(
        file.read_text() for file in (ROOT / "protocol/scenarios").rglob("*.scenario")
    )
    return Counter(re.findall(r"^scenario ([^/]+)/", sources, re.MULTILINE))


def renewed_pages(port: int) -> dict[Path, str]:
    """What each page should be, given the port of a broker on its default settings."""
    apis, scenarios = table_rows(port), scenarios_by_folder()
    folders = "".join(f"| `{name}/` | {count} |\n" for name, count in sorted(scenarios.items()))
    renewals = {
        r"(\| Key \| API .*\n.*\n)(?:\|.*\n)*": apis,
        r"(\| Area \| Scenarios .*\n.*\n)(?:\|.*\n)*": folders,
        r"(these\s)\d+(?=\sAPIs)": apis.count("\n"),
        r"(has\s|Its\s)\d+(?=\s(?:conformance\s)?scenarios)": scenarios.total(),
        r"(these\s|and\s)\d+(?=\s(?:real\s)?clients)": len(CLIENTS),
    }
    pages = {page: page.read_text() for page in (PAGE, ROOT / "README.md")}
    for pattern, value in renewals.items():
        assert re.search(pattern, pages[PAGE]), f"{PAGE.name} no longer has {pattern}"
        pages = {page: re.sub(pattern, rf"\g<1>{value}", text) for page, text in pages.items()}
    return pages


if __name__ == "__main__":
    with Broker() as broker:
        for page, text in renewed_pages(int(broker.bootstrap.rpartition(":")[2])).items():
            page.write_text(text)
