"""This program runs in the project's interpreter, after the project was installed without `-e`.

It replaces the installed copies of the project's packages with their source folders, so that no process can import
the unpatched code. The files that the build generated move to those folders.
"""

import json
import shutil
import sysconfig
from pathlib import Path
from urllib.parse import unquote


def link_to_source(installed: Path, project: Path) -> None:
    for root in (project / "src", project / "lib", project):
        source = root / installed.name
        if not source.exists():
            continue
        if installed.is_dir():
            for file in installed.rglob("*"):
                target = root / file.relative_to(installed.parent)
                if file.is_file() and file.suffix != ".pyc" and not target.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(file, target)
            shutil.rmtree(installed)
        else:
            installed.unlink()
        (installed.parent / (installed.name + ".pth")).write_text("{}\n".format(root), encoding="utf-8")
        return


def main() -> None:
    packages = Path(sysconfig.get_path("purelib"))
    for origin_file in packages.glob("*.dist-info/direct_url.json"):
        origin = json.loads(origin_file.read_text(encoding="utf-8"))
        if "dir_info" not in origin or origin["dir_info"].get("editable"):
            continue
        project = Path(unquote(origin["url"][len("file://") :]))
        rows = (origin_file.parent / "RECORD").read_text(encoding="utf-8").splitlines()
        for name in {row.split(",")[0].split("/")[0] for row in rows} - {"..", "__pycache__", origin_file.parent.name}:
            link_to_source(packages / name, project)


if __name__ == "__main__":
    main()
