"""Compiles the static binary into the wheel, as a script that pip puts on PATH."""

import os
import platform
import subprocess
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def _platform_tag() -> str:
    """The binary's platform. Python's own can be wider, as universal2 is on macOS."""
    here = f"{platform.system().lower()}-{platform.machine()}"
    system, machine = os.environ.get("MUSTER_TARGET", here).split("-")
    if system == "linux":
        return f"linux_{machine}"
    return f"macosx_11_0_{machine.replace('aarch64', 'arm64')}"


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # `make package-python` names what it has built.
        build = os.environ.get("MUSTER_BUILD") or self._compile()
        build_data["shared_scripts"] = {f"{build}/static/muster": "muster"}
        build_data["extra_metadata"] = {
            f"{build}/THIRD-PARTY-NOTICES": "THIRD-PARTY-NOTICES",
        }
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + _platform_tag()

    def _compile(self) -> str:
        make = ["make", f"-j{os.cpu_count() or 1}", "BUILD=build", "SANITIZE=", "static"]
        try:
            subprocess.run(make, cwd=self.root, check=True)
        except (OSError, subprocess.CalledProcessError) as failure:
            raise SystemExit(
                f"muster did not compile: {failure}\n"
                "It needs a C compiler and the libraries listed in docs/install.md."
            ) from None
        return "build"
