"""Builds a wheel with the Go command in it, and an sdist with its source. It needs no package, so pip can build offline."""

import base64
import hashlib
import os
import shutil
import subprocess
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
MODULE = HERE / "go" if (HERE / "go").is_dir() else HERE.parent.parent
PROJECT = tomllib.loads((HERE / "pyproject.toml").read_text())["project"]
STEM = f"{PROJECT['name']}-{PROJECT['version']}"
METADATA = (
    f"Metadata-Version: 2.2\nName: {PROJECT['name']}\nVersion: {PROJECT['version']}\nSummary: {PROJECT['description']}\n"
    f"Requires-Python: {PROJECT['requires-python']}\n" + "".join(f"Requires-Dist: {name}\n" for name in PROJECT["dependencies"])
)
SOURCES = sorted([*HERE.glob("src/shardwright/*.py"), HERE / "src/shardwright/py.typed"])


def go(*args: str) -> str:
    if not shutil.which("go"):
        raise SystemExit("shardwright: building this package needs Go on PATH; get it from https://go.dev/dl")
    if not (MODULE / "go.mod").is_file():
        raise SystemExit("shardwright: the Go source is missing; install from tools/python in a whole clone")
    return subprocess.check_output(["go", *args, "./tools/shardwright"], cwd=MODULE, env=os.environ | {"CGO_ENABLED": "0"}, text=True)


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
    files = {f"shardwright/{path.name}": path.read_bytes() for path in SOURCES}
    with tempfile.TemporaryDirectory() as folder:
        go("build", "-ldflags=-s -w", "-o", folder)
        files |= {f"shardwright/bin/{path.name}": path.read_bytes() for path in Path(folder).iterdir()}
    info = f"{STEM}.dist-info"
    files[f"{info}/METADATA"] = METADATA.encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: shardwright\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = ""
    for name, data in files.items():
        record += f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    with zipfile.ZipFile(path := Path(wheel_directory, f"{STEM}-{tag}.whl"), "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if "/bin/" in name else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    lists = ("GoFiles", "SFiles", "EmbedFiles", "IgnoredGoFiles", "IgnoredOtherFiles")
    each = "".join("{{range ." + name + "}}{{$.Dir}}/{{.}}\n{{end}}" for name in lists)
    listed = go("list", "-deps", "-f", "{{if and .Module .Module.Main}}" + each + "{{end}}").splitlines()
    with tarfile.open(path := Path(sdist_directory, f"{STEM}.tar.gz"), "w:gz") as sdist, tempfile.TemporaryDirectory() as folder:
        Path(folder, "PKG-INFO").write_text(METADATA)
        sdist.add(Path(folder, "PKG-INFO"), f"{STEM}/PKG-INFO")
        for file in (HERE / "pyproject.toml", HERE / "build_backend.py", *SOURCES):
            sdist.add(file, f"{STEM}/{file.relative_to(HERE)}")
        for file in (MODULE / "go.mod", MODULE / "go.sum", *map(Path, filter(None, listed))):
            sdist.add(file, f"{STEM}/go/{file.resolve().relative_to(MODULE)}")
    return path.name
