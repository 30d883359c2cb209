"""Runs Numba over a kernel and all that it calls, and links them into one piece of object code."""

from __future__ import annotations

import contextlib
import copy
import gc
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from numba.core import compiler, errors, registry, runtime, typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import FunctionPass, register_pass

from mcts.native import bytecode, generators, linker, names
from mcts.native.cache import Image, target_machine
from mcts.native.explain import describe, explain
from mcts.native.layout import Kind
from mcts.native.lowering import Lowering
from mcts.native.program import Program
from mcts.native.records import RecordType
from mcts.native.typing_rules import TypingRules

# Their loops run over a node's few moves; unrolling those only adds branches that cannot be predicted.
_SHORT_LOOPS = ("mcts.core.root", "mcts.core.choice")


def load_runtime() -> None:
    """Make Numba's allocator and helper functions available to kernels."""
    with global_compiler_lock:
        runtime.rtsys.initialize(registry.cpu_target.target_context)


def build(function: Callable[..., int], record: type, kinds: tuple[Kind, ...], classes: list[type]) -> Image:
    """Compile `function(record, integer)`."""
    with global_compiler_lock, warnings.catch_warnings(), _without_collecting():
        warnings.simplefilter("ignore", errors.NumbaWarning)
        program = Program(kinds, classes, _dispatcher)

        def compile_for(function: Any, *arguments: Any) -> Any:
            dispatcher = program.dispatcher(function)
            dispatcher.compile(types.int64(*arguments))
            return dispatcher.overloads[arguments]

        def compile_on_words(function: Any) -> Any:
            return compile_for(function, *[types.int64] * function.__code__.co_argcount)

        try:
            kernel = compile_for(function, RecordType(record), types.int64)
        except Exception as error:
            raise explain([*program.failures, describe(error, function)]) from None
        module = linker.link(kernel, compile_on_words, unrolls=function.__module__ not in _SHORT_LOOPS)
        imports = [f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")]
        used = {variable.name for variable in module.global_variables}
        tables = {name: content for name, content in program.tables.items() if name in used}
        return Image(target_machine().emit_object(module), imports, tables)


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Nearly all that a compile makes lives to its end, and looking for garbage takes a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
            gc.collect()  # now, and not within the deadline of some later search


def _dispatcher(program: Program, function: Callable[..., Any], filling: bool) -> Any:
    class Pipeline(_Pipeline):
        settings = (program, filling)

    is_ours = function.__globals__.get("__name__", "").startswith(("mcts.core.", "mcts.policies."))
    options = {
        "nopython": True,
        "boundscheck": not is_ours,
        "error_model": "numpy" if is_ours else "python",
        "forceinline": function.__module__ in ("mcts.core.search", "mcts.core.choice"),
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
    }
    return _Dispatcher(function, targetoptions=options, pipeline_class=Pipeline)


class _Dispatcher(registry.CPUDispatcher):
    """A function that only other compiled code calls."""

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result

    def fold_argument_types(self, arguments: Any, keywords: Any) -> Any:
        """A recursive call that passes a constant must find the function that is being compiled."""
        parameters, folded = super().fold_argument_types(arguments, keywords)
        return parameters, tuple(map(types.unliteral, folded))


class _Pipeline(compiler.CompilerBase):
    settings: tuple[Program, bool]

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.program, state.filling = self.settings
        state.typingctx = copy.copy(state.typingctx)
        state.typingctx.__class__ = TypingRules
        state.typingctx.program = state.metadata["program"] = state.program
        state.flags.no_compile = True
        state.library = _UnlinkedLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(state)
        manager.add_pass_after(_ResolveNames, untyped_passes.InlineClosureLikes)
        ours = {untyped_passes.TranslateByteCode: _Translate, typed_passes.NativeLowering: _Lower}
        manager.passes = [(ours.get(step, step), text) for step, text in manager.passes]
        manager.finalize()
        return [manager]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        try:
            return super().compile_extra(function)
        except Exception as error:
            self.settings[0].failures.append(describe(error, function))
            raise


@register_pass(mutates_CFG=True, analysis_only=False)
class _Translate(FunctionPass):
    _name = "mcts_translate"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        state.func_ir = bytecode.translate(state.func_id.func, state.func_id)
        generators.remove(state.func_ir, state.filling)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _ResolveNames(FunctionPass):
    _name = "mcts_resolve_names"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        names.resolve(state.func_ir, state.program)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lower(typed_passes.NativeLowering):
    _name = "mcts_lowering"
    lowering_class = Lowering

    def run_pass(self, state: Any) -> bool:
        super().run_pass(state)

        entry_point = object()  # only a key, by which callers look the function up
        state.targetctx.insert_user_function(entry_point, state.cr.fndesc, [state.library])
        state.cr = state.cr._replace(cfunc=entry_point)
        return True


class _UnlinkedLibrary(JITCodeLibrary):
    """Numba would optimise each function again within each caller; we do so once, for the whole kernel."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True
