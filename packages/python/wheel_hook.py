"""Compiles the static binary into the wheel, as a script that pip puts on PATH."""

import os
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build = os.environ.get("MUSTER_BUILD") or self._compile()
        build_data["shared_scripts"] = {f"{build}/static/muster": "muster"}
        build_data["extra_metadata"] = {
            f"{build}/THIRD-PARTY-NOTICES": "THIRD-PARTY-NOTICES",
        }
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")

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
