"""Links a kernel's functions into one module, and optimises it as a whole."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, runtime, types

from mcts.native import allocator
from mcts.native.cache import ENTRY, target_machine
from mcts.native.machine import FAILED
from mcts.native.records import WORD

_LLVM_TYPES = {"ptr": cgutils.voidptr_t, "i64": WORD, "i32": cgutils.int32_t, "void": ir.VoidType()}


def link(kernel: Any, compile_on_words: Callable[[Any], Any], unrolls: bool) -> Any:
    """One optimised module, from Numba's result for the kernel."""
    module = llvm.parse_assembly(_c_function(kernel, ENTRY, ["i64", "ptr", "i64"]))
    _link_libraries(module, kernel)
    _prune_counting(module)
    _optimise(module, unrolls)
    # Only now, since Numba's pass that prunes reference counting knows these functions by their names.
    needed = [function for function in module.functions if function.name in allocator.REPLACEMENTS]
    for name, function_type in [(function.name, function.global_value_type) for function in needed]:
        result = compile_on_words(allocator.REPLACEMENTS[name])
        module.link_in(llvm.parse_assembly(_c_function(result, name, list(map(str, function_type.elements)))))
        _link_libraries(module, result)
    if needed:
        _optimise(module, unrolls)
    return module


def _link_libraries(module: Any, result: Any) -> None:
    libraries = [result.library]
    for library in libraries:
        libraries += [more for more in dict.fromkeys(library._linking_libraries) if more not in libraries]
        if library is runtime.rtsys.library:
            continue
        part = library._final_module.clone()
        for function in part.functions:
            if not function.is_declaration and function.linkage != llvm.Linkage.internal:
                # Weak linkage merges the copies that libraries have of one function, and keeps unused ones.
                replaced = function.name in allocator.REPLACEMENTS
                function.linkage = "available_externally" if replaced else "weak_odr"
        module.link_in(part)


def _prune_counting(module: Any) -> None:
    """Before inlining too, which hides from Numba's pass that a path only raises."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_refprune_pass()
    passes.run(module, llvm.create_pass_builder(target_machine(), llvm.create_pipeline_tuning_options()))


def _optimise(module: Any, unrolls: bool) -> None:
    for symbol in (*module.functions, *module.global_variables):
        is_defined = not symbol.is_declaration and symbol.linkage != llvm.Linkage.available_externally
        if is_defined and symbol.name != ENTRY and not symbol.name.startswith("llvm."):
            symbol.linkage = "internal"  # also keeps two kernels from ever sharing a function by its name
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_unrolling = options.loop_interleaving = unrolls
    options.loop_vectorization = options.slp_vectorization = unrolls
    machine = target_machine()
    builder = llvm.create_pass_builder(machine, options)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()
    passes.run(module, builder)


def _c_function(result: Any, name: str, type_names: list[str]) -> str:
    """A function with C's calling convention around one of Numba's; an exception becomes `FAILED`."""
    context, signature = result.target_context, result.signature
    module = context.create_module(name)
    returned, *parameters = (_LLVM_TYPES[type_name] for type_name in type_names)
    function = ir.Function(module, ir.FunctionType(returned, parameters), name)
    builder = ir.IRBuilder(function.append_basic_block())
    wanted = map(context.get_value_type, signature.args)
    arguments = [_convert(builder, *pair) for pair in zip(function.args, wanted, strict=True)]
    callee = context.declare_function(module, result.fndesc)
    status, value = context.call_conv.call_function(builder, callee, types.int64, signature.args, arguments)
    if returned == ir.VoidType():
        builder.ret_void()
    else:
        builder.ret(_convert(builder, builder.select(status.is_error, WORD(FAILED), value), returned))
    return str(module)


def _convert(builder: Any, value: Any, wanted: Any) -> Any:
    if value.type == wanted:
        return value
    if isinstance(wanted, ir.PointerType):
        return builder.inttoptr(value, wanted)
    return (
        builder.ptrtoint(value, wanted)
        if isinstance(value.type, ir.PointerType)
        else builder.zext(value, wanted)
    )
