"""Runs Numba over a kernel and all that it calls, and links them into one piece of object code."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir as llvm_ir
from numba.core import compiler, errors, registry, runtime, typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import FunctionPass, register_pass

from mcts.native import generators, names
from mcts.native.cache import Image, target_machine
from mcts.native.explain import describe, explain
from mcts.native.layout import Kind
from mcts.native.lowering import Lowering
from mcts.native.machine import FAILED
from mcts.native.program import Program
from mcts.native.records import RecordType
from mcts.native.typing_rules import TypingRules

_INLINE_THRESHOLD = 2000

# States never pass between threads, so their arrays need no atomic reference counts.
_REFERENCE_COUNTING = """
declare void @NRT_MemInfo_call_dtor(ptr)
define ptr @NRT_MemInfo_data_fast(ptr %info) alwaysinline {
  %field = getelementptr ptr, ptr %info, i64 3
  %data = load ptr, ptr %field
  ret ptr %data
}
define void @NRT_incref(ptr %info) alwaysinline {
  %constant = icmp eq ptr %info, null
  br i1 %constant, label %done, label %count
count:
  %before = load i64, ptr %info
  %after = add i64 %before, 1
  store i64 %after, ptr %info
  br label %done
done:
  ret void
}
define void @NRT_decref(ptr %info) alwaysinline {
  %constant = icmp eq ptr %info, null
  br i1 %constant, label %done, label %count
count:
  %before = load i64, ptr %info
  %after = sub i64 %before, 1
  store i64 %after, ptr %info
  %last = icmp eq i64 %after, 0
  br i1 %last, label %free, label %done
free:
  call void @NRT_MemInfo_call_dtor(ptr %info)
  br label %done
done:
  ret void
}
"""


def load_runtime() -> None:
    """Make Numba's allocator and helper functions available to kernels."""
    with global_compiler_lock:
        runtime.rtsys.initialize(registry.cpu_target.target_context)


def build(function: Callable[..., int], record: type, kinds: tuple[Kind, ...], classes: list[type]) -> Image:
    """Compile `function(record, integer)`."""
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", errors.NumbaWarning)
        program = Program(kinds, classes, _dispatcher)
        entry = program.dispatcher(function)
        signature = types.int64(RecordType(record), types.int64)
        try:
            entry.compile(signature)
        except Exception as error:
            raise explain([*program.failures, describe(error, function)]) from None
        module = _link(entry.overloads[signature.args])
        imports = [f.name for f in module.functions if f.is_declaration and not f.name.startswith("llvm.")]
        used = {variable.name for variable in module.global_variables}
        tables = {name: content for name, content in program.tables.items() if name in used}
        return Image(target_machine().emit_object(module), imports, tables)


def _dispatcher(program: Program, function: Callable[..., Any], filling: bool) -> Any:
    class Pipeline(_Pipeline):
        settings = (program, filling)

    is_ours = function.__globals__.get("__name__", "").startswith("mcts.core.")
    options = {
        "nopython": True,
        "boundscheck": not is_ours,
        "error_model": "numpy" if is_ours else "python",
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
    }
    return _Dispatcher(function, targetoptions=options, pipeline_class=Pipeline)


class _Dispatcher(registry.CPUDispatcher):
    """A function that only other compiled code calls."""

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result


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
        state.func_ir = generators.translate(state.func_id.func, state.func_id)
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


def _link(result: Any) -> Any:
    module = llvm.parse_assembly(str(_c_entry(result)))
    libraries = [result.library]
    for library in libraries:
        libraries += [more for more in dict.fromkeys(library._linking_libraries) if more not in libraries]
        if library is not runtime.rtsys.library:
            module.link_in(_weak_copy(library._final_module))
    _optimise(module)
    if any(function.name.startswith("NRT_") for function in module.functions):
        counting = llvm.parse_assembly(_REFERENCE_COUNTING)
        counting.triple, counting.data_layout = module.triple, module.data_layout
        module.link_in(counting)
        _optimise(module)
    return module


def _weak_copy(module: Any) -> Any:
    """Libraries may share a function; weak linkage lets the copies merge and keeps what is not yet used."""
    module = module.clone()
    for function in module.functions:
        if not function.is_declaration and function.linkage not in (
            llvm.Linkage.internal,
            llvm.Linkage.private,
        ):
            function.linkage = "weak_odr"
    return module


def _optimise(module: Any) -> None:
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != "mcts_kernel" and not symbol.name.startswith("llvm."):
            symbol.linkage = "internal"  # also keeps two kernels from ever sharing a function by its name
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.inlining_threshold = _INLINE_THRESHOLD
    options.loop_vectorization = options.slp_vectorization = True
    machine = target_machine()
    builder = llvm.create_pass_builder(machine, options)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()
    passes.run(module, builder)


def _c_entry(result: Any) -> Any:
    """`mcts_kernel`, which has C's calling convention and turns an exception into `FAILED`."""
    context, signature = result.target_context, result.signature
    module = context.create_module("entry")
    word = llvm_ir.IntType(64)
    parameters = [context.get_value_type(argument) for argument in signature.args]
    entry = llvm_ir.Function(module, llvm_ir.FunctionType(word, parameters), "mcts_kernel")
    builder = llvm_ir.IRBuilder(entry.append_basic_block())
    callee = context.declare_function(module, result.fndesc)
    status, value = context.call_conv.call_function(builder, callee, types.int64, signature.args, entry.args)
    builder.ret(builder.select(status.is_error, word(FAILED), value))
    return module
