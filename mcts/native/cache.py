"""Kernels: compiled on first use, kept on disk under the hash of all that went into them."""

from __future__ import annotations

import contextlib
import ctypes
import hashlib
import json
import os
import sys
import tempfile
import threading
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import platformdirs

from mcts.game import GameError
from mcts.native.layout import Kind
from mcts.native.sources import Sources

ENTRY = "mcts_kernel"

_MOST_ENTRIES = 500
_lock = threading.RLock()
_loaded: dict[str, Code] = {}


class Image(NamedTuple):
    """A kernel as it is stored."""

    object_code: bytes
    imports: list[str]
    tables: dict[str, bytes]


class Code:
    """A kernel in memory. `address` stays valid for the life of the process."""

    def __init__(self, image: Image) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        for name, content in image.tables.items():
            llvm.add_symbol(name, table_address(content))
        if os.name == "nt" or not all(map(llvm.address_of_symbol, image.imports)):
            from mcts.native import compiler

            compiler.load_runtime()
            if missing := [name for name in image.imports if not llvm.address_of_symbol(name)]:
                raise GameError(f"@mcts.compiled cannot link {missing[0]}, which this code needs")
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(image.object_code))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(ENTRY)
        signature = (ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)
        self.call = ctypes.CFUNCTYPE(*signature)(self.address)
        self.call_holding_gil = ctypes.PYFUNCTYPE(*signature)(self.address)


class Kernel:
    """`function(record, integer)`, to be run as machine code. `kinds` are those of the classes it loads."""

    def __init__(self, function: Callable[..., int], record: type, kinds: tuple[Kind, ...] = ()) -> None:
        self.function, self.record, self.kinds = function, record, kinds
        self.sources = Sources((function, record, kinds))
        self._key = hashlib.sha256((self.sources.digest + _toolchain()).encode()).hexdigest()[:40]

    def is_built(self) -> bool:
        """Whether `load` can do without compiling."""
        return self._key in _loaded or self.path.is_file()

    def load(
        self,
        kinds: Callable[[], tuple[Kind, ...]] | None = None,
        verify: Callable[[Code], None] | None = None,
    ) -> Code:
        """The machine code. A new compile uses the `kinds` given, and is kept only if `verify` passes."""
        with _lock:
            if self._key not in _loaded:
                image = _read(self.path)
                if image is not None:
                    _loaded[self._key] = Code(image)
                else:
                    from mcts.native import compiler

                    chosen = kinds() if kinds else self.kinds
                    image = compiler.build(self.function, self.record, chosen, self.sources.classes)
                    code = Code(image)
                    if verify:
                        verify(code)
                    _loaded[self._key] = code
                    _write(self.path, image)
            return _loaded[self._key]

    @property
    def path(self) -> Path:
        """Where the kernel is kept."""
        folder = os.environ.get("MCTS_CACHE_DIR") or platformdirs.user_cache_dir("mcts-arena")
        return Path(folder) / f"{self._key}.kernel"


def _read(path: Path) -> Image | None:
    try:
        with zipfile.ZipFile(path) as archive:  # its checksums catch a damaged entry
            parts = {name: archive.read(name) for name in archive.namelist()}
        image = Image(parts.pop("code"), json.loads(parts.pop("imports")), parts)
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, EOFError, RuntimeError):
        return None
    with contextlib.suppress(OSError):
        path.touch()
    return image


def _write(path: Path, image: Image) -> None:
    with contextlib.suppress(OSError):  # with nowhere to write, each process compiles for itself
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            with zipfile.ZipFile(draft, "w") as archive:
                parts = {"code": image.object_code, "imports": json.dumps(image.imports).encode()}
                for name, content in (parts | image.tables).items():
                    archive.writestr(name, content)
            draft.replace(path)
        for unused in sorted(path.parent.glob("*.kernel"), key=os.path.getmtime)[:-_MOST_ENTRIES]:
            unused.unlink()


@cache
def _table(content: bytes) -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(len(content) + 64)


def table_address(content: bytes) -> int:
    """Where a constant array's bytes are kept, aligned to a cache line."""
    address = -(-ctypes.addressof(_table(content)) // 64) * 64
    ctypes.memmove(address, content, len(content))
    return address


@cache
def _processor() -> tuple[str, str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on some systems; the processor's name implies them
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def target_features() -> list[str]:
    """This processor's instruction sets, as LLVM names them."""
    return _processor()[2].split(",")


def target_machine() -> Any:
    """LLVM's description of this processor."""
    triple, name, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(
        cpu=name,
        features=features,
        opt=3,
        reloc="static" if triple.startswith("x86") else "default",
        codemodel="jitdefault",
        jit=True,
    )


@cache
def _toolchain() -> str:
    """The compiler, the libraries beneath it and the processor."""
    from importlib.util import find_spec

    files = sorted(Path(__file__).parent.glob("*.py"))
    for library, version_file in (("numba", "_version.py"), ("numpy", "version.py")):
        spec = find_spec(library)  # importing them would take longer than all the rest of a warm start
        assert spec is not None and spec.origin is not None
        files.append(Path(spec.origin).with_name(version_file))
    content = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return repr((content, sys.version, llvm.llvm_version_info, _processor()))
